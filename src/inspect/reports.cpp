// What only the game's own world and schedule can tell.

#include <algorithm>

#include "inspect/source.hpp"
#include "io/internal/tables.hpp"
#include "reflect/internal/scalars.hpp"
#include "schedule/internal/report.hpp"

namespace inlay::detail {

std::string report_memory(const World& world, const Schema& schema) {
  std::vector<std::pair<std::size_t, std::string>> rows;
  for (const ColumnView column : all_columns(world)) {
    const std::size_t blocks = column.blocks().size();
    const std::size_t count = column.count();
    if (count == 0) continue;
    const TypeInfo& type = column.type();
    const std::optional<Table> table = table_of(registry_of(schema), column).value_or(std::nullopt);
    // Stored indirectly, a value also takes a pointer, and a share of its block's table.
    const std::size_t as_arrays = 64 * blocks * type.size;
    const std::size_t as_indirect = count * (type.size + 16) + 16 * blocks;
    const bool is_wasteful = !type.indirect && !type.tag && as_arrays > 3 * as_indirect &&
                             as_arrays - as_indirect > 32'768;
    const std::size_t bytes = column.memory();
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
  const auto wait_json = [](const SystemReport::Dependency& wait) {
    return json_object(
        {{"system", json_string(wait.system)}, {"reasons", json_list(wait.reasons, json_string)}});
  };
  const auto system_json = [&](const SystemReport& system) {
    return json_object({{"name", json_string(system.name)},
                        {"stage", json_string(system.stage)},
                        {"wave", std::to_string(system.wave)},
                        {"on", json_flag(!system.paused)},
                        {"runs", std::to_string(system.runs)},
                        {"last", number_text(system.last_seconds)},
                        {"total", number_text(system.total_seconds)},
                        {"waits", json_list(system.waits_for, wait_json)}});
  };
  return json_object({{"systems", json_list(report_on(*schedule), system_json)}});
}

}  // namespace inlay::detail
