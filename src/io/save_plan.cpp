// Works out what a save will hold, and refuses what no reader could open.

#include <atomic>

#include "io/binary_values.hpp"
#include "io/loader.hpp"
#include "io/packing.hpp"
#include "io/stored_schema.hpp"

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

Result<SavePlan> plan_tables(const Storage& storage, const Registry& registry, bool whole_schema) {
  Result<Contents> contents = contents_of(storage, registry, whole_schema);
  if (!contents) return contents.error();
  for (const Table& table : contents->tables) {
    const std::string problem = why_unloadable(table);
    if (!problem.empty() && holds_any(*table.column)) return Error(problem);
  }
  Manifest manifest = describe_contents(registry, *contents);
  std::string text = manifest_text(manifest);
  if (const Result<void> checked = check_manifest(text); !checked) return checked.error();
  return SavePlan{std::move(*contents), std::move(manifest), std::move(text)};
}

}  // namespace

Result<SavePlan> plan_manifest(const Storage& storage, const Registry& registry) {
  Result<SavePlan> plan = plan_tables(storage, registry, true);
  if (plan) return plan;
  // The schema's unused types are listed only for tools, so they must not stand in the way.
  return plan_tables(storage, registry, false);
}

Result<SavePlan> plan_save(const Storage& storage, const Registry& registry) {
  Result<SavePlan> plan = plan_manifest(storage, registry);
  if (!plan) return plan;
  std::string bytes;
  std::string problem;
  for (const Table& table : plan->contents.tables) {
    if (table.shape == nullptr || facts_of(*table.shape).plain) continue;
    blocks_of(*table.column).each([&](std::uint32_t block) {
      bytes.clear();
      if (!problem.empty()) return;
      problem =
          encode_block(*table.shape, *table.column, block, presence(*table.column, block), bytes);
    });
    if (!problem.empty()) return Error(table.name + ": " + problem);
  }
  return plan;
}

}  // namespace inlay::detail
