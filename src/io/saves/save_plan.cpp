// Works out what a save will hold, and refuses what no reader could open.

#include <atomic>

#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"
#include "io/internal/save.hpp"
#include "io/saves/stages.hpp"

namespace inlay::detail {
namespace {

/// Puts a manifest through the checks of a reader that lacks the game's types, so that writers and
/// readers cannot disagree about a limit.
Result<void> check_manifest(std::string_view text) {
  // The check costs as much as saving thousands of entities, and a game's manifest seldom changes.
  static std::atomic<std::uint64_t> last_accepted{0};
  const std::uint64_t hash = hash_bytes(text);
  if (hash == last_accepted.load(std::memory_order_relaxed)) return {};
  const Result<Manifest> manifest = parse_manifest(text);
  if (!manifest) return manifest.error();
  if (const Result<Schema> schema = stored_schema(*manifest); !schema) return schema.error();
  last_accepted.store(hash, std::memory_order_relaxed);
  return {};
}

Result<SavePlan> plan_tables(const World& world, const Registry& registry, bool whole_schema) {
  Result<Contents> contents = contents_of(world, registry, whole_schema);
  if (!contents) return contents.error();
  for (const Table& table : contents->tables) {
    const Outcome problem = why_unloadable(table);
    if (problem && !table.column.empty()) return Error(problem->what);
  }
  Manifest manifest = describe_tables(registry, contents->tables);
  manifest.kinds = contents->kinds;
  std::string text = manifest_text(manifest);
  if (const Result<void> checked = check_manifest(text); !checked) return checked.error();
  return SavePlan{std::move(*contents), std::move(manifest), std::move(text)};
}

}  // namespace

Result<SavePlan> plan_manifest(const World& world, const Registry& registry) {
  Result<SavePlan> plan = plan_tables(world, registry, true);
  if (plan) return plan;
  // The schema's unused types are listed only for tools, so they must not stand in the way.
  return plan_tables(world, registry, false);
}

Result<SavePlan> plan_save(const World& world, const Registry& registry) {
  Result<SavePlan> plan = plan_manifest(world, registry);
  if (!plan) return plan;
  std::string bytes;
  for (const Table& table : plan->contents.tables) {
    if (table.shape == nullptr || facts_of(*table.shape).plain) continue;
    for (const std::uint32_t block : table.column.blocks()) {
      bytes.clear();
      const Outcome problem =
          encode_block(*table.shape, table.column, block, table.column.present(block), bytes);
      if (problem) return problem->error(table.name);
    }
  }
  return plan;
}

}  // namespace inlay::detail
