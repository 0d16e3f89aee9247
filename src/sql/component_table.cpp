#include "sql/live_table.hpp"

namespace inlay::detail {
namespace {

class ComponentTable final : public LiveTable {
 public:
  ComponentTable(Storage& storage, const SqlSubject& subject)
      : LiveTable(storage, subject.table), shape_(*subject.shape) {
    columns = {{"entity", "INTEGER"}};
    add_field_columns(shape_, columns);
    keys = {0};
  }

  std::size_t refresh() override {
    column_ = &find_column(storage_, *shape_.info);
    return count_values(*column_);
  }

  void scan(std::uint32_t block, std::vector<Row>& rows) const override {
    add_rows(block, slots_with(storage_, *column_, block), rows);
  }

  void find(std::size_t, Entity key, std::vector<Row>& rows) override {
    if (holds(storage_, *column_, key)) rows.push_back({key});
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    if (column == 0) return cell_of(row.entity);
    const auto* const value = static_cast<const char*>(erased_value(*column_, row.entity.index()));
    return cell_of(*columns[column].shape, value + columns[column].offset);
  }

  Verdict stage(RowChange change, PendingChanges& pending) override {
    Entity entity = change.row.value_or(Row{}).entity;
    if (change.cells.empty()) {
      return pending.add([this, entity] { remove_value(storage_, entity, *shape_.info); });
    }
    if (Verdict refusal = change.row ? keep_fixed(change, 0) : read_entity(change, 0, entity)) {
      return refusal;
    }
    if (Verdict refusal = check_fields(shape_, change, pending.budget)) return refusal;
    if (change.row) {
      return pending.add([this, entity, change = std::move(change)] {
        if (!holds(storage_, *column_, entity)) return;
        write_fields(change, erased_value(*column_, entity.index()));
        announce_write(storage_, entity, find_column(storage_, *shape_.info));
      });
    }

    const bool fresh =
        pending.inserted.emplace(entity, 0).second && !holds(storage_, *column_, entity);
    if (!fresh && !change.replaces) {
      return Refusal{describe_entity(storage_, entity) + " already has " + shape_.name() + '.',
                     true};
    }
    return stage_addition(
        storage_, entity, shape_, pending,
        [this, change = std::move(change)](void* value) { write_fields(change, value); });
  }

 private:
  const Shape& shape_;
  const ColumnHead* column_ = nullptr;
};

}  // namespace

std::unique_ptr<LiveTable> component_table(Storage& storage, const SqlSubject& subject) {
  return std::make_unique<ComponentTable>(storage, subject);
}

}  // namespace inlay::detail
