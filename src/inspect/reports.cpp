// What only the game's own world and schedule can tell.

#include <algorithm>

#include "inspect/source.hpp"
#include "io/tables.hpp"
#include "reflect/scalars.hpp"
#include "schedule/runner.hpp"

namespace inlay::detail {

std::string report_memory(const World& world, const Schema& schema) {
  const Storage& storage = Internals::storage(world);
  std::vector<std::pair<std::size_t, std::string>> rows;
  for (const ColumnHead* column : all_columns(storage)) {
    std::size_t blocks = 0;
    std::size_t count = 0;
    blocks_of(*column).each([&](std::uint32_t block) {
      ++blocks;
      count += count_bits(presence(*column, block));
    });
    if (count == 0) continue;
    const TypeInfo& type = type_of(*column);
    const std::optional<Table> table =
        table_of(registry_of(schema), *column).value_or(std::nullopt);
    // Stored indirectly, a value also takes a pointer, and a share of its block's table.
    const std::size_t as_arrays = 64 * blocks * type.size;
    const std::size_t as_indirect = count * (type.size + 16) + 16 * blocks;
    const bool is_wasteful = !type.indirect && !type.tag && as_arrays > 3 * as_indirect &&
                             as_arrays - as_indirect > 32'768;
    const std::size_t bytes = memory_of(storage, *column);
    rows.emplace_back(bytes,
                      json_object({{"name", json_string(table ? table->name : type.name)},
                                   {"count", std::to_string(count)},
                                   {"size", std::to_string(type.tag ? 0 : type.size)},
                                   {"bytes", std::to_string(bytes)},
                                   {"blocks", std::to_string(blocks)},
                                   {"indirect", json_flag(type.indirect)},
                                   {"indirect_would_save",
                                    std::to_string(is_wasteful ? as_arrays - as_indirect : 0)}}));
  }
  std::ranges::sort(rows, std::greater());
  return json_object({{"columns", json_list(rows, [](const auto& row) { return row.second; })}});
}

std::string report_systems(const Schedule* schedule) {
  if (schedule == nullptr) return json_object({{"systems", "[]"}});
  Runner& runner = runner_of(*schedule);
  const auto wait_json = [](const Wait& wait) {
    return json_object({{"system", json_string(wait.earlier->name)},
                        {"reasons", json_list(wait.reasons, json_string)}});
  };
  std::vector<std::string> rows;
  std::map<const SystemRecord*, std::size_t> waves;
  std::size_t wave_count = 0;
  for (const Stage& stage : runner.stages()) {
    for (const Batch& batch : stage.batches) {
      for (const Systems& wave : batch.waves) {
        for (const SystemRecord* system : wave) waves[system] = wave_count;
        ++wave_count;
      }
    }
    const std::vector<std::vector<Wait>> waits = direct_waits(stage.systems);
    for (std::size_t i = 0; i < stage.systems.size(); ++i) {
      const SystemRecord& system = *stage.systems[i];
      rows.push_back(json_object({{"name", json_string(system.name)},
                                  {"stage", json_string(runner.roster().stages[system.stage])},
                                  {"wave", std::to_string(waves[&system])},
                                  {"on", json_flag(!system.paused)},
                                  {"runs", std::to_string(system.runs)},
                                  {"last", number_text(system.last)},
                                  {"total", number_text(system.total)},
                                  {"waits", json_list(waits[i], wait_json)}}));
    }
  }
  return json_object({{"systems", json_list(rows)}});
}

}  // namespace inlay::detail
