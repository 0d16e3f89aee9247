#include <inlay/relation.hpp>

#include "core/inlay_world.hpp"
#include "everyday/chase.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {
struct Chases {};
}  // namespace bench::everyday

template <>
struct inlay::Traits<bench::everyday::Chases> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};

namespace bench::everyday {
namespace {

void chase_by_link(Trial& trial) {
  InlayWorld world;
  const auto query = world.query<Velocity, inlay::Via<Chases, const Position>>();
  time_chase(
      trial, world,
      [&](inlay::Entity source, inlay::Entity target) {
        inlay::link<Chases>(world.inner(), source, target);
      },
      [&] { query.each(steer); });
}

const Registration everyday_via([](Catalog& catalog) {
  catalog.entries.push_back({"via", "inlay", chase_by_link});
  catalog.entries.push_back({"via", "inlay-get", chase_by_handle<InlayWorld>});
});

}  // namespace
}  // namespace bench::everyday
