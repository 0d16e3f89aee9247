#include "core/entries.hpp"
#include "core/flecs_world.hpp"

namespace bench {
namespace {

const Registration core_flecs([](Catalog& catalog) {
  Side<FlecsWorld<>>(catalog, "flecs").add_all();
});

}  // namespace
}  // namespace bench
