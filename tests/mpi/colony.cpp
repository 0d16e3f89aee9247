#include "mpi/colony.hpp"

namespace colony {
namespace {

using inlay::Entity, inlay::GlobalId, inlay::Query, inlay::Res, inlay::Time, inlay::World;
using inlay::mpi::Inbox, inlay::mpi::Message;

constexpr float sight = 4;

void hatch(World& world, GlobalId id, Place place, GlobalId pen_friend) {
  const Entity sack = world.spawn(Sack{});
  const Entity ant = world.spawn(id, place, Ant{1, pen_friend, sack});
  inlay::set_parent(world, sack, ant);
  world.set_name(sack, "sack of " + to_string(id));
}

/// Its sums of floats show any difference in what a search finds, or in the order.
void sense(inlay::Neighbours<Place, GlobalId, const Scent*> others,
           Query<const GlobalId, const Place, Ant> ants, inlay::EventWriter<Message<Letter>> post) {
  others.par_each(ants, [&](GlobalId id, const Place& own, Ant& ant) {
    const auto take = [&](const Place& place, GlobalId, const Scent* scent) {
      ant.food =
          ant.food * 0.9 + (place.x - own.x) * 0.01 + (scent != nullptr ? scent->strength : 0);
    };
    others.within(own, sight, take);
    others.in_box({own.x - sight, own.y - sight, own.z - 1}, {own.x + sight, own.y, own.z + 1},
                  take);
    others.nearest(own, 2, sight, [&](const Place&, GlobalId other, const Scent*) {
      if (other != id) post.send({other, id, {"hello"}});
    });
  });
  others.pairs(1.5, [&](Entity, const Place&, GlobalId first, const Scent*, Entity, const Place&,
                        GlobalId second, const Scent*) { post.send({second, first, {"pardon"}}); });
}

void write(Query<const GlobalId, const Ant> ants, inlay::EventWriter<Message<Letter>> post,
           inlay::Local<int> round) {
  ++*round;
  ants.each([&](GlobalId id, const Ant& ant) {
    for (const char* page : {"dear ", "yours "})
      post.send({ant.pen_friend, id, {page + std::to_string(*round)}});
  });
}

void read(Query<Ant, const Inbox<Letter>> ants, Query<Sack> sacks) {
  ants.each([&](Ant& ant, const Inbox<Letter>& inbox) {
    std::vector<std::string>& notes = sacks.edit<Sack>(ant.sack).notes;
    if (notes.size() > 6) notes.clear();
    for (const Message<Letter>& letter : inbox.messages) notes.push_back(letter.body.text);
    ant.pen_friend = inbox.messages.back().from;
  });
}

void welcome(Query<Ant, inlay::Added<Ant>> newborn) {
  newborn.each([](Ant& ant) { ant.food += 10; });
}

void live(Query<const GlobalId, Place, Ant, const inlay::Disabled*> ants, Res<const Room> room,
          Res<const Time> time, Res<const Totals> totals, Res<const Season> season,
          inlay::Commands& commands) {
  ants.par_each([&](Entity self, GlobalId id, Place& place, Ant& ant,
                    const inlay::Disabled* asleep) {
    inlay::Random random = inlay::Random{3}.stream(id, time->tick);
    const float stride = random.chance(0.02) ? 30 : 2;
    // The drift crowds them to one side.
    const Place moved{place.x + random.between(-stride, stride) + 0.6F,
                      place.y + random.between(-stride, stride),
                      room->origin[2] == 0 ? place.z + random.between(-1.F, 1.F) : place.z};
    // A periodic space takes positions that have not been wrapped too.
    place = room->periodic && random.chance(0.5) ? moved : room->confine(moved);
    ant.food += totals->food / 1e4;
    if (random.chance(0.1))
      asleep != nullptr ? commands.remove<inlay::Disabled>(self)
                        : commands.set(self, inlay::Disabled{});
    if (random.chance(0.3))
      random.chance(0.5) ? commands.remove<Scent>(self) : commands.set(self, Scent{ant.food / 7});
    if (random.chance(*season == Season::winter ? 0.04 : 0.02)) {
      commands.destroy(self);
    } else if (random.chance(0.03)) {
      commands.run(
          [=, tick = time->tick](World& world) { hatch(world, id.child(tick), place, id); });
    }
  });
}

void turn_season(Res<const Season> season, inlay::EventWriter<Season> next) {
  next.send(*season == Season::summer ? Season::winter : Season::summer);
}

}  // namespace

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Place, Ant, Sack, Scent, Totals, Follows, Season>();
  schema.add<Room>("Room");
  inlay::mpi::add_message<Letter>(schema, "Letter");
  return schema;
}

Colony::Colony(MPI_Comm ranks, const Settings& given, inlay::Schema types)
    : settings(given),
      schema(std::move(types)),
      rules({.threads = given.threads, .min_saving = 0}),
      domain(world, schema, ranks, {sight, given.max_imbalance}) {
  rules.add_state(Season::summer);
  if (settings.layout == Layout::by_id) {
    domain.place_by_id([](GlobalId id) { return id.low / 3; });
  } else {
    domain.place_by<Place>().share<Scent>();
    rules.add("sense", sense);
  }
  domain.deliver<Letter>();
  rules.add("write", write).every(3);
  rules.add("read", read);
  rules.add("welcome", welcome);
  rules.add("live", live);
  rules.add("turn season", turn_season).every(4);
}

void Colony::populate() {
  const Layout layout = settings.layout;
  world.set_resource(Totals{});
  world.set_resource(layout == Layout::endless ? Room{}
                     : layout == Layout::flat
                         ? Room{2.5, {40.1, 25, 0}, true, {-7, 3, 1}}
                         : Room{sight, {30, 20, 16}, layout == Layout::periodic});
  for (auto [n, end] = domain.slice(settings.ants); n < end; ++n) {
    inlay::Random random{n};
    const Place place{random.between(0.F, 30.F), random.between(3.F, 20.F),
                      layout == Layout::flat ? 0 : random.between(0.F, 16.F)};
    hatch(world, {0, n + 1}, place, {0, 1 + random.below(settings.ants)});
  }
  domain.exchange();
}

void Colony::run(int ticks) {
  for (int tick = 0; tick < ticks; ++tick) {
    rules.run(world, 1);
    domain.exchange();
    const auto ants = world.query<const Ant>();
    world.set_resource(
        Totals{domain.sum(ants, [](const Ant& ant) { return ant.food; }), domain.count(ants)});
  }
}

}  // namespace colony
