#include "space/game.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/annotations.hpp"
#include "common/cast.hpp"
#include "embedded/space_xml.hpp"

namespace space {
namespace {

using inlay::Commands;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Query;
using inlay::Random;
using inlay::Res;
using inlay::With;
using inlay::Without;
using inlay::World;
namespace math = inlay::math;

constexpr float full_turn = 2 * std::numbers::pi_v<float>;
constexpr std::size_t asteroid_count = 140;

float bearing(const Body& from, const Body& to) {
  return math::atan2(to.y - from.y, to.x - from.x);
}

/// Whatever reaches the edge bounces.
void move(Body& body, Velocity& velocity) {
  body = {body.x + velocity.x, body.y + velocity.y,
          std::remainder(body.angle + velocity.spin, full_turn)};
  if (std::abs(body.x) > edge) velocity.x = -std::copysign(velocity.x, body.x);
  if (std::abs(body.y) > edge) velocity.y = -std::copysign(velocity.y, body.y);
}

/// The nearest of a query's matches within `range`, or null.
template <class Candidates>
Entity nearest(const Candidates& candidates, const Body& from, float range, auto accepts) {
  Entity found;
  candidates.each([&](Entity entity, const Body& body, const auto&... rest) {
    if (distance(from, body) >= range || !accepts(body, rest...)) return;
    range = distance(from, body);
    found = entity;
  });
  return found;
}

constexpr auto any = [](const auto&...) { return true; };

// Requests

inlay::Reply create(World& world, const inlay::Create& request, const inlay::Envelope& envelope) {
  if (ship_of(world, envelope.sender)) return inlay::refuse("you already have a ship");
  const float angle = world.edit_resource<Random>().between(0.F, full_turn);
  const Body start{230 * math::cos(angle), 230 * math::sin(angle), angle};
  const Entity ship = demo::spawn(world, request.what, start, Pilot{envelope.sender});
  demo::name_player(world, ship, envelope.sender);
  return inlay::grant(ship);
}

void see_off(EventReader<inlay::PeerLeft> leavers, Query<const Pilot> ships, Commands& commands) {
  for (const inlay::PeerLeft& leaver : leavers) {
    for (const auto [ship, pilot] : ships) {
      if (pilot.peer == leaver.peer) commands.destroy(ship);
    }
  }
}

// Flight

void fly_ships(World& world) {
  for (const Entity ship : world.query<With<Helm, Engine>>().entities()) fly(world, ship);
}

void drift(Query<Body, Velocity, Without<Helm>> things) { things.each(move); }

void dock(World& world) {
  const auto docks = world.query<const Body, const Dock, Without<Turret>>();
  for (auto [ship, body, hull] : world.query<const Body, Hull, With<Pilot>>()) {
    const Entity port =
        nearest(docks, body, edge, [&, &at = body](const Body& there, const Dock& each) {
          return distance(at, there) < each.range;
        });
    port ? inlay::link<DockedAt>(world, ship, port) : void(inlay::unlink<DockedAt>(world, ship));
    if (port) hull.points = std::min(hull.points + world.get<Dock>(port).repair, hull.most);
  }
}

void replenish(World& world) {
  Random& random = world.edit_resource<Random>();
  for (std::size_t count = world.query<With<Hull>>().count(); count < asteroid_count; ++count) {
    const Body body{random.between(-edge, edge), random.between(-edge, edge)};
    const Velocity velocity{random.between(-1.F, 1.F), random.between(-1.F, 1.F),
                            random.between(-0.03F, 0.03F)};
    demo::spawn(world, "asteroid", body, velocity,
                Look{Outline::asteroid, random.between(16.F, 44.F)});
  }
}

// Combat

void shoot(Query<Gun, const Body, const Velocity, const Helm*, const Turret*> guns,
           Query<const Body, With<Pilot>> ships, Commands& commands) {
  for (auto [shooter, gun, body, velocity, helm, turret] : guns) {
    if (gun.waiting > 0 && --gun.waiting > 0) continue;
    const Entity prey = turret ? nearest(ships, body, turret->range, any) : Entity{};
    if (!prey && !(helm && helm->fire)) continue;
    const float angle = prey ? bearing(body, ships.get<Body>(prey)) : body.angle;
    const Velocity speed{velocity.x + gun.speed * math::cos(angle),
                         velocity.y + gun.speed * math::sin(angle)};
    const Body start{body.x, body.y, angle};
    const Shot shot{shooter, gun.damage, 40};
    commands.run([=](World& world) {
      const inlay::EventId fired = demo::report(world, Fired{shot.shooter});
      demo::set_cause(world, demo::spawn(world, "shot", start, speed, shot), fired);
    });
    gun.waiting = gun.reload;
  }
}

void strike(Query<Shot, const Body, const demo::Cause*> shots,
            Query<const Body, const Look, With<Hull>> targets, EventWriter<TakeDamage> damage,
            Commands& commands) {
  for (auto [entity, shot, place, fired] : shots) {
    for (const auto [target, body, look] : targets) {
      if (target == shot.shooter || distance(place, body) > look.radius + 4) continue;
      damage.send({target, shot.shooter, shot.damage, place.x, place.y}, demo::event_of(fired));
      shot.ticks_left = 0;
      break;
    }
    if (--shot.ticks_left <= 0) commands.destroy(entity);
  }
}

void ram(Query<Velocity, const Body, const Look, With<Pilot>> ships,
         Query<const Body, const Look, With<Hull>, Without<Pilot>> obstacles,
         EventWriter<TakeDamage> damage) {
  for (auto [ship, velocity, body, look] : ships) {
    for (const auto [obstacle, there, size] : obstacles) {
      const float gap = distance(body, there);
      if (gap > look.radius + size.radius || gap == 0) continue;
      velocity = {4 * (body.x - there.x) / gap, 4 * (body.y - there.y) / gap};
      damage.send({ship, obstacle, 8, body.x, body.y});
    }
  }
}

void take_damage(EventReader<TakeDamage> damage, Query<Hull, Shield*> victims, Query<Pilot> pilots,
                 Commands& commands) {
  for (const auto& [hit, envelope] : damage.with_envelopes()) {
    Hull* const hull = victims.try_edit<Hull>(hit.target);
    if (!hull || hull->points <= 0) continue;
    Shield* const shield = victims.try_edit<Shield>(hit.target);
    const float absorbed = shield ? std::min(shield->points, hit.amount) : 0;
    if (shield) shield->points -= absorbed;
    if ((hull->points -= hit.amount - absorbed) > 0) continue;
    if (Pilot* const pilot = pilots.try_edit<Pilot>(hit.attacker)) pilot->score += hull->bounty;
    commands.run([victim = hit.target, cause = envelope.id](World& world) {
      demo::report(world, Wrecked{victim}, cause);
      world.destroy(victim);
    });
  }
}

void note_damage(EventReader<TakeDamage> damage, Res<BlackBox> box) {
  for (const TakeDamage& hit : damage) {
    ++box->hits;
    box->latest.push_back(hit);
    if (box->latest.size() > 16) box->latest.erase(box->latest.begin());
  }
}

void recharge(Query<Shield> shields) {
  shields.each([](Shield& shield) {
    shield.points = std::min(shield.points + shield.recharge, shield.most);
  });
}

}  // namespace

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    all.add<Body, Velocity, Look, Hull, Shield, Engine, Helm, Pilot, Gun, Turret, Shot, Dock,
            Habitat>();
    all.add<DockedAt, TakeDamage, BlackBox>();
    all.add<Fired>().usage(inlay::Usage::event);
    all.add<Wrecked>().usage(inlay::Usage::event);
    all.add<demo::Annotated, demo::Cause>();
    return all;
  }();
  return types;
}

World new_game(std::uint64_t seed) {
  inlay::Blueprints blueprints(schema());
  blueprints.add_text(embedded::space_xml, "space.xml").value();
  World world;
  world.set_resource(demo::Cast{blueprints});
  world.set_resource(demo::Annotated{});
  world.set_resource(Random{seed});
  world.set_resource(inlay::Time{});
  world.set_resource(BlackBox{});
  demo::spawn(world, "station");
  demo::spawn(world, "war station", Body{850, -450});
  demo::spawn(world, "war station", Body{-900, 800});
  demo::spawn(world, "habitable asteroid", Body{-430, -190}, Habitat{"Tranquility", 2400});
  demo::spawn(world, "habitable asteroid", Body{600, 900});
  replenish(world);
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  rules.add("create", inlay::answer<inlay::Create>(create));
  rules.add("kill", inlay::answer_kills());
  rules.add("see off", see_off);
  rules.add("fly", fly_ships);
  rules.add("drift", drift);
  rules.add("dock", dock);
  rules.add("shoot", shoot);
  rules.add("strike", strike);
  rules.add("ram", ram);
  rules.add("take damage", take_damage);
  rules.add("note damage", note_damage);
  rules.add("recharge", recharge);
  rules.add("replenish", replenish).every(90);
  return rules;
}

void fly(World& world, Entity ship) {
  constexpr float drag = 0.965F;
  if (!world.has<Helm, Engine, Body, Velocity>(ship)) return;
  const Helm helm = world.get<Helm>(ship);
  const Engine engine = world.get<Engine>(ship);
  auto& body = world.edit<Body>(ship);
  auto& velocity = world.edit<Velocity>(ship);
  // A client may send any value at all.
  const float push = engine.thrust * std::clamp<float>(helm.thrust, -0.5F, 1);
  velocity = {drag * velocity.x + push * math::cos(body.angle),
              drag * velocity.y + push * math::sin(body.angle),
              engine.turn * std::clamp<float>(helm.turn, -1, 1)};
  move(body, velocity);
}

Entity ship_of(const World& world, inlay::PeerId peer) {
  for (const auto [ship, pilot] : world.query<const Pilot>()) {
    if (pilot.peer == peer) return ship;
  }
  return {};
}

Helm autopilot(const World& world, Entity ship) {
  const Body* const body = world.try_get<Body>(ship);
  const auto rocks = world.query<const Body, With<Hull>, Without<Dock, Pilot>>();
  const Entity prey = body ? nearest(rocks, *body, 2 * edge, any) : Entity{};
  if (!prey) return {};
  const float off = std::remainder(bearing(*body, rocks.get<Body>(prey)) - body->angle, full_turn);
  const bool is_near = distance(*body, rocks.get<Body>(prey)) < 260;
  const int turn = std::abs(off) < 0.08F ? 0 : off > 0 ? 1 : -1;
  return {static_cast<std::int8_t>(turn),
          static_cast<std::int8_t>(is_near || std::abs(off) > 0.6F ? 0 : 1), std::abs(off) < 0.2F};
}

float distance(const Body& from, const Body& to) {
  return std::sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

}  // namespace space
