#include "core/entries.hpp"
#include "core/inlay_world.hpp"
#include "core/snapshots.hpp"

namespace bench {
namespace {

const Registration core_inlay([](Catalog& catalog) {
  Side<InlayWorld>(catalog, "inlay").add_all();
  add_snapshot_entries<InlayWorld>(catalog, "inlay");
});

}  // namespace
}  // namespace bench
