#include "sql/live_table.hpp"

namespace inlay::detail {
namespace {

/// A row for each entity that has the component, and a column for each field.
class ComponentTable final : public LiveTable {
 public:
  ComponentTable(World& world, const CatalogEntry& entry)
      : LiveTable(world, entry.table), shape_(*entry.shape) {
    columns = {{"entity", "INTEGER"}};
    add_field_columns(shape_, columns);
    keys = {0};
  }

  std::size_t refresh() override {
    column_ = find_column(world(), *shape_.binding.info);
    return column_.count();
  }

  void scan(std::uint32_t block, std::vector<Row>& rows) const override {
    add_rows(block, column_.present(block), rows);
  }

  void find(std::size_t, Entity key, std::vector<Row>& rows) override {
    if (column_.contains(key)) rows.push_back({key});
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    if (column == 0) return cell_of(row.entity);
    return cell_of(columns[column], column_.value(row.entity.index()), json_handles);
  }

  Outcome stage(RowChange change, StagedChanges& staged) override {
    Entity entity = change.row.value_or(Row{}).entity;
    if (change.cells.empty()) {
      return staged.add([this, entity] { remove_value(world(), entity, *shape_.binding.info); });
    }
    if (Outcome problem = change.row ? keep_fixed(change, 0) : read_entity(change, 0, entity)) {
      return problem;
    }
    const void* const current = change.row ? column_.value(entity.index()) : nullptr;
    if (Outcome problem = check_fields(shape_, current, change, staged.budget)) return problem;
    if (change.row) {
      return staged.add([this, &staged, entity, change = std::move(change)] {
        if (!column_.contains(entity)) return;
        staged.note(write_fields(change, column_.value(entity.index())));
        find_column(world(), *shape_.binding.info).touch(entity);
      });
    }

    const bool fresh = staged.inserted.emplace(entity, 0).second && !column_.contains(entity);
    if (!fresh && !change.replaces) {
      return duplicate(describe_entity(world(), entity) + " already has " + shape_.name() + '.');
    }
    return stage_addition(world(), entity, shape_, staged,
                          [this, change = std::move(change)](void* value, ZeroFilled* parts) {
                            return write_fields(change, value, parts);
                          });
  }

 private:
  const Shape& shape_;
  ColumnView column_;
};

}  // namespace

std::unique_ptr<LiveTable> component_table(World& world, const CatalogEntry& entry) {
  return std::make_unique<ComponentTable>(world, entry);
}

}  // namespace inlay::detail
