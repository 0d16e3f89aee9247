#include "core/array_world.hpp"
#include "core/entries.hpp"
#include "core/snapshots.hpp"

namespace bench {
namespace {

const Registration core_arrays([](Catalog& catalog) {
  Side<ArrayWorld<>>(catalog, "arrays").add_all();
#ifndef BENCH_AVX2  // The C library picks its own memcpy for the CPU.
  add_snapshot_entries<ArrayWorld<>>(catalog, "memcpy");
#endif
});

}  // namespace
}  // namespace bench
