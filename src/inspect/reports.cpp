// The reports on memory and systems. A snapshot cannot give them, so for a running game they are
// made on its own thread.

#include <algorithm>

#include "inspect/calls.hpp"
#include "io/internal/tables.hpp"
#include "schedule/internal/report.hpp"

namespace inlay::detail {

JsonDoc report_memory(const World& world, const Schema& schema) {
  std::vector<JsonDoc> rows;
  for (const ColumnView column : all_columns(world)) {
    const std::size_t blocks = column.blocks().size();
    const std::size_t count = column.count();
    if (count == 0 && column.memory() == 0) continue;
    const TypeInfo& type = column.type();
    const std::optional<Table> table = table_of(registry_of(schema), column).value_or(std::nullopt);
    // A transient resource, such as the library's own, holds no pool to speak of.
    if (count == 0 && column.resource() != nullptr && !table) continue;
    const ColumnView::Forms forms = column.forms();
    const std::size_t as_arrays = 64 * forms.arrays * type.size;
    // A pooled value also takes a pointer, and a share of its block's pointer list.
    const std::size_t as_indirect = forms.values_in_arrays * (type.size + 16) + 16 * forms.arrays;
    const bool is_wasteful = as_arrays > 3 * as_indirect && as_arrays - as_indirect > 32'768;
    rows.push_back({{"name", table ? table->name : type.name},
                    {"count", count},
                    {"resource", column.resource() != nullptr},
                    {"size", type.tag ? 0 : type.size},
                    {"bytes", column.memory()},
                    {"blocks", blocks},
                    {"pooled_blocks", forms.pooled_blocks},
                    {"indirect", type.indirect},
                    {"indirect_would_save", is_wasteful ? as_arrays - as_indirect : 0}});
  }
  std::ranges::sort(rows, std::greater(),
                    [](const JsonDoc& row) { return std::tie(row["bytes"], row["name"]); });
  return {{"columns", rows}};
}

JsonDoc report_systems(const Schedule& schedule) {
  JsonDoc systems = JsonDoc::array();
  for (const SystemReport& system : report_on(schedule)) {
    JsonDoc waits = JsonDoc::array();
    for (const SystemReport::Dependency& wait : system.waits_for)
      waits.push_back({{"system", wait.system}, {"reasons", wait.reasons}});
    systems.push_back({{"name", system.name},
                       {"stage", system.stage},
                       {"wave", system.wave},
                       {"on", !system.paused},
                       {"runs", system.runs},
                       {"last", system.last_seconds},
                       {"total", system.total_seconds},
                       {"waits", waits}});
  }
  return {{"systems", systems}};
}

}  // namespace inlay::detail
