// The tables that cover many types: components, entity_components and resources. In each, a row's
// `part` is the position of its type in the table's list.

#include "reflect/internal/scalars.hpp"
#include "sql/live_table.hpp"

namespace inlay::detail {
namespace {

class TypeTable final : public LiveTable {
 public:
  TypeTable(World& world, std::vector<CatalogEntry> types)
      : LiveTable(world, "components"), types_(std::move(types)) {
    columns = {{"id", "INTEGER"}, {"name", "TEXT"}, {"description", "TEXT"}, {"table", "TEXT"}};
  }

  std::size_t refresh() override { return types_.size(); }

  void scan(std::uint32_t, std::vector<Row>& rows) const override {
    for (std::uint32_t i = 0; i < types_.size(); ++i) rows.push_back({{}, i});
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    const CatalogEntry& entry = types_[row.part];
    if (column == 0) return row.part + 1;
    return column == 1 ? entry.shape->own_name : column == 2 ? entry.shape->about : entry.table;
  }

  Outcome stage(RowChange, StagedChanges&) override {
    return Problem{"components can only be read. The schema makes it."};
  }

 private:
  std::vector<CatalogEntry> types_;
};

class MembershipTable final : public LiveTable {
 public:
  MembershipTable(World& world, std::vector<CatalogEntry> types)
      : LiveTable(world, "entity_components"), types_(std::move(types)) {
    columns = {{"entity", "INTEGER"}, {"component", "INTEGER"}};
    keys = {0, 1};
    primary_key_size = 2;
  }

  std::size_t refresh() override {
    storage_.clear();
    for (const CatalogEntry& entry : types_) {
      const Shape& shape = *entry.shape;
      const auto role =
          shape.binding.relation != nullptr ? StorageRole::links : StorageRole::values;
      storage_.push_back(find_column(world(), *auxiliary_of(shape, role)->binding.info));
    }
    return 4 * world().size();
  }

  void scan(std::uint32_t block, std::vector<Row>& rows) const override {
    for (std::uint32_t i = 0; i < storage_.size(); ++i)
      add_rows(block, storage_[i].present(block), rows, i);
    std::ranges::sort(rows, {}, [](Row row) { return std::pair(row.entity, row.part); });
  }

  void find(std::size_t column, Entity key, std::vector<Row>& rows) override {
    for (std::uint32_t i = 0; i < storage_.size(); ++i) {
      if (column == 0 && storage_[i].contains(key)) rows.push_back({key, i});
      if (column == 1 && key.bits() == i + 1) {
        for (const std::uint32_t block : storage_[i].blocks())
          add_rows(block, storage_[i].present(block), rows, i);
      }
    }
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    return column == 0 ? cell_of(row.entity) : Value(row.part + 1);
  }

  [[nodiscard]] std::optional<Row> find_written(std::span<const Value> key) override {
    const Row row{
        entity_in(key[0]).value_or(Entity{}),
        static_cast<std::uint32_t>(integer_in(key[1], 1, storage_.size()).value_or(1) - 1)};
    return storage_[row.part].contains(row.entity) ? std::optional(row) : std::nullopt;
  }

  Outcome stage(RowChange change, StagedChanges& staged) override {
    if (change.row && !change.cells.empty())
      return Problem{name + " takes INSERT and DELETE only."};
    Row row = change.row.value_or(Row{});
    if (!change.row) {
      if (Outcome problem = read_entity(change, 0, row.entity)) return problem;
      const auto id = integer_in(change.cells[1].value_or(Value()), 1, types_.size());
      if (!id) return Problem{name + ".component: expected an id from the table components."};
      row.part = static_cast<std::uint32_t>(*id - 1);
    }
    const Shape& shape = *types_[row.part].shape;
    if (shape.binding.relation != nullptr) {
      return Problem{shape.name() + " is a relation. Change its links in its own table."};
    }
    if (change.row)
      return staged.add(
          [=, this, &shape] { remove_value(world(), row.entity, *shape.binding.info); });
    if (!staged.inserted.emplace(row.entity, row.part).second ||
        storage_[row.part].contains(row.entity)) {
      if (change.replaces) return {};
      return duplicate(describe_entity(world(), row.entity) + " already has " + shape.name() + '.');
    }
    if (ZeroFilled::applies_to(shape) && !shape.binding.info->tag) {
      return Problem{shape.name() + " has no default constructor. Insert into its own table."};
    }
    return stage_addition(world(), row.entity, shape, staged,
                          [](void*, ZeroFilled*) { return Outcome(); });
  }

 private:
  std::vector<CatalogEntry> types_;
  /// For each type, the column of its values, or of a relation's links.
  std::vector<ColumnView> storage_;
};

class ResourceTable final : public LiveTable {
 public:
  ResourceTable(World& world, std::vector<const Shape*> types)
      : LiveTable(world, "resources"), types_(std::move(types)) {
    columns = {{"name", "TEXT"}, {"value", "TEXT"}};
  }

  std::size_t refresh() override { return types_.size(); }

  void scan(std::uint32_t, std::vector<Row>& rows) const override {
    for (std::uint32_t i = 0; i < types_.size(); ++i) {
      if (column_for(*types_[i]).resource() != nullptr) rows.push_back({{}, i});
    }
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    const Shape& shape = *types_[row.part];
    return column == 0 ? shape.own_name
                       : json_cell_of(shape, column_for(shape).resource(), json_handles);
  }

  [[nodiscard]] std::optional<Row> find_written(std::span<const Value> key) override {
    std::vector<Row> rows;
    scan(0, rows);
    const auto found = std::ranges::find(rows, key[0], [&](Row row) { return cell(row, 0); });
    return found != rows.end() ? std::optional(*found) : std::nullopt;
  }

  Outcome stage(RowChange change, StagedChanges& staged) override {
    if (change.cells.empty()) {
      return staged.add([this, type = types_[change.row->part]] {
        remove_resource(world(), *type->binding.info);
      });
    }
    if (Outcome problem = change.row ? keep_fixed(change, 0) : Outcome()) return problem;
    const Value given = change.row ? cell(*change.row, 0) : change.cells[0].value_or(Value());
    const auto found =
        std::ranges::find(types_, given, [](const Shape* type) { return Value(type->own_name); });
    if (found == types_.end()) return Problem{"the schema has no type " + to_string(given) + '.'};
    const Shape& shape = **found;
    if (const Outcome problem = why_unbuildable(shape)) return Problem{problem->text(shape.name())};
    if (!change.row && !change.cells[1] && ZeroFilled::applies_to(shape) &&
        !shape.binding.info->tag) {
      return Problem{shape.name() + " needs a value, because it has no default constructor."};
    }
    if (!change.row && !change.replaces &&
        (column_for(shape).resource() != nullptr ||
         !staged.inserted.emplace(Entity{}, found - types_.begin()).second)) {
      return duplicate("the world already has a " + shape.name() + " resource.");
    }
    if (change.cells[1]) {
      Draft trial(shape);
      const Outcome problem =
          write_json_cell(shape, trial.get(), *change.cells[1], staged.budget, trial.parts());
      if (problem) return Problem{problem->text(shape.name())};
    }
    return staged.add(
        [this, &shape, &staged, value = change.cells[1]] { put(shape, value, staged); });
  }

 private:
  [[nodiscard]] ColumnView column_for(const Shape& shape) const {
    return find_column(world(), *shape.binding.info);
  }

  void put(const Shape& shape, const std::optional<Value>& value, StagedChanges& staged) const {
    Budget unlimited(UINT64_MAX);
    const auto fill = [&](void* place, ZeroFilled* parts) {
      Outcome problem = value ? write_json_cell(shape, place, *value, unlimited, parts) : Outcome();
      if (problem) staged.note(Problem{problem->text(shape.name())});
      return problem;
    };
    auto build = [&](void* place) { build_filled(shape, place, fill); };
    if (column_for(shape).resource() != nullptr) {
      fill(column_for(shape).resource(), nullptr);
    } else if (value || has_default(shape)) {
      put_resource(world(), part_calling(*shape.binding.info, build), "INSERT");
    }
    column_for(shape).edit_resource();
  }

  std::vector<const Shape*> types_;
};

}  // namespace

void add_listing_tables(World& world, std::vector<const Shape*> resource_types, Catalog& catalog) {
  std::erase_if(resource_types,
                [](const Shape* type) { return type->binding.relation != nullptr; });
  catalog.tables.push_back(std::make_unique<TypeTable>(world, catalog.types));
  catalog.tables.push_back(std::make_unique<MembershipTable>(world, catalog.types));
  catalog.tables.push_back(std::make_unique<ResourceTable>(world, std::move(resource_types)));
}

}  // namespace inlay::detail
