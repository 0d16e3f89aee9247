// Compiles only if <inlay/fwd.hpp> is enough for declarations, and agrees with the definitions.

#include <inlay/fwd.hpp>

struct Place {
  inlay::Entity near;
};

inlay::Result<void> set_up(inlay::World& world, inlay::Schedule& schedule);
void steer(inlay::Query<Place, inlay::Without<inlay::ChildOf>> roots,
           inlay::Res<const inlay::Time> time, inlay::Local<int> count,
           inlay::EventWriter<Place> moves, inlay::Commands& commands);

#include <inlay/inlay.hpp>
#include <inlay/io/blueprints.hpp>

inlay::Result<void> set_up(inlay::World&, inlay::Schedule& schedule) {
  schedule.add("steer", steer);
  return {};
}
