#include "net/online.hpp"

namespace town {
namespace {

using inlay::Entity;

bool is_visible(const inlay::World& world, Entity entity) {
  return world.has<Citizen>(entity) ? world.get<Citizen>(entity).street != 3
                                    : world.has<Health>(entity);
}

inlay::Schedule rollback_rules() {
  inlay::Schedule rules = make_rules();
  rules.add("take inputs", [](inlay::EventReader<Gate> inputs,
                              inlay::EventReader<inlay::PeerJoined> joins,
                              inlay::EventReader<inlay::PeerLeft> leaves, inlay::Res<Gate> gate,
                              inlay::Res<Chronicle> chronicle, inlay::Commands& commands) {
    gate->arrivals = 0;
    for (const auto& [input, envelope] : inputs.with_envelopes()) {
      chronicle->digest =
          3 * chronicle->digest + envelope.sender * static_cast<std::uint64_t>(input.arrivals);
      gate->arrivals ^= input.arrivals & 1;
    }
    for (const inlay::PeerJoined& join : joins) commands.spawn(Health{static_cast<int>(join.peer)});
    for (const inlay::PeerLeft& leave : leaves)
      commands.spawn(Health{-static_cast<int>(leave.peer)});
  });
  return rules;
}

}  // namespace

inlay::Protocol make_protocol(const inlay::Schema& types, const char* name) {
  inlay::Protocol protocol(types, name);
  protocol.component<Position>()
      .quantise("x", -100, 100, 0.25)
      .quantise("y", -100, 100, 0.25)
      .interpolate();
  protocol.component<Citizen>();
  protocol.component<Health>();
  protocol.component<game::Tree>();
  protocol.component<game::Everything>();
  protocol.component<inlay::Disabled>();
  protocol.component<Likes>();
  protocol.component<Targets>();
  protocol.names();
  protocol.hierarchy();
  protocol.event<Rumour>();
  protocol.request<Rumour>();
  protocol.request<inlay::Create>();
  protocol.request<inlay::Kill>();
  protocol.input<Gate>();
  return protocol;
}

void show_all_but_a_street(const inlay::World& world, inlay::PeerId, inlay::View& view) {
  for (const Entity entity : world.query<const inlay::Disabled*>().entities()) {
    if (is_visible(world, entity)) view.show(entity);
  }
}

std::string view_of(const inlay::World& world, const inlay::Client* client) {
  const auto name = [&](Entity entity) {
    return to_string(client != nullptr           ? client->on_server(entity)
                     : is_visible(world, entity) ? entity
                                                 : Entity{}) +
           ' ';
  };
  std::set<std::string> lines;
  for (const Entity entity : world.query<const inlay::Disabled*>().entities()) {
    if (client == nullptr && !is_visible(world, entity)) continue;
    std::string line = name(entity) + std::string(world.name(entity)) + " below " +
                       name(inlay::parent(world, entity)) + "targets " +
                       name(inlay::target<Targets>(world, entity));
    for (const char* type :
         {"Citizen", "Position", "Life", "inlay::Disabled", "Everything.items", "Everything.low"}) {
      if (const auto found = inlay::property(world, schema(), entity, type)) line += *found->text();
    }
    for (const Entity liked : inlay::targets<Likes>(world, entity)) {
      if (name(liked) != "null ")
        line += " likes " + name(liked) + inlay::find_link<Likes>(world, entity, liked)->why;
    }
    if (const auto* tree = world.try_get<game::Tree>(entity))
      line += name(tree->owner) + name(tree->branches.at(0).owner);
    lines.insert(line + '\n');
  }
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

Peer::Peer(bool hosts, std::unique_ptr<inlay::Transport> transport, inlay::RollbackOptions options)
    : world(hosts ? make_world(0) : inlay::World()),
      rules(rollback_rules()),
      session((hosts ? &inlay::RollbackSession<Gate>::host : &inlay::RollbackSession<Gate>::join)(
          world, schema(), step, std::move(transport), std::move(options))) {}

}  // namespace town
