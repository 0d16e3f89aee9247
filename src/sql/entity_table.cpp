#include <inlay/relation/hierarchy.hpp>

#include "sql/live_table.hpp"

namespace inlay::detail {
namespace {

/// A row for each living entity. INSERT spawns, and DELETE destroys.
class EntityTable final : public LiveTable {
 public:
  explicit EntityTable(World& world) : LiveTable(world, "entities") {
    columns = {{"id", "INTEGER"},
               {"name", "TEXT"},
               {"parent", "INTEGER"},
               {"next_sibling", "INTEGER"},
               {"disabled", "INTEGER"}};
    keys = {id_column, parent_column};
  }

  std::size_t refresh() override { return world().size(); }

  void scan(std::uint32_t block, std::vector<Row>& rows) const override {
    add_rows(block, entity_block(world(), block).alive, rows);
  }

  void find(std::size_t column, Entity key, std::vector<Row>& rows) override {
    if (!world().alive(key)) return;
    if (column == id_column) return rows.push_back({key});
    for (const Entity child : children(world(), key)) rows.push_back({child});
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    const Entity entity = row.entity;
    switch (column) {
      case id_column:
        return cell_of(entity);
      case name_column:
        return world().name(entity).empty() ? Value() : Value(world().name(entity));
      case parent_column:
        return cell_of(parent(world(), entity));
      case disabled_column:
        return world().has<Disabled>(entity) ? 1 : 0;
      default:
        break;
    }
    const auto* const siblings = world().try_get<Siblings>(entity);
    return siblings != nullptr ? cell_of(siblings->next) : Value();
  }

  Outcome stage(RowChange change, StagedChanges& staged) override {
    const Entity entity = change.row.value_or(Row{}).entity;
    if (change.cells.empty()) return staged.add([this, entity] { world().destroy(entity); });
    for (const std::size_t fixed : {id_column, sibling_column}) {
      if (Outcome problem = keep_fixed(change, fixed)) return problem;
    }
    const std::optional<Value>& disabled = change.cells[disabled_column];
    if (disabled && *disabled != 0 && *disabled != 1)
      return Problem{"entities.disabled is 0 or 1."};
    Entity new_parent;
    if (const std::optional<Value>& given = change.cells[parent_column]) {
      if (Outcome problem =
              given->is_null() ? Outcome() : read_entity(change, parent_column, new_parent)) {
        return problem;
      }
      if (entity && new_parent != parent(world(), entity)) staged.parents[entity] = new_parent;
    }
    return staged.add([this, entity, new_parent, &staged, change = std::move(change)] {
      if (entity) return apply(entity, change);
      const Entity spawned = staged.spawned.emplace_back(world().spawn());
      if (world().alive(spawned) && world().alive(new_parent))
        set_parent(world(), spawned, new_parent);
      apply(spawned, change);
    });
  }

 private:
  enum : std::size_t { id_column, name_column, parent_column, sibling_column, disabled_column };

  /// An observer may have destroyed the entity.
  void apply(Entity entity, const RowChange& change) const {
    if (const std::optional<Value>& given = change.cells[name_column];
        given && world().alive(entity)) {
      const auto* const text = given->get_if<std::string>();
      world().set_name(entity, text != nullptr ? *text : given->is_null() ? "" : to_string(*given));
    }
    if (const std::optional<Value>& given = change.cells[disabled_column];
        given && world().alive(entity)) {
      *given == 1 ? world().disable(entity) : world().enable(entity);
    }
  }
};

}  // namespace

std::unique_ptr<LiveTable> entity_table(World& world) {
  return std::make_unique<EntityTable>(world);
}

}  // namespace inlay::detail
