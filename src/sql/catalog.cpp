// Which tables a world has, and what they share.

#include "core/internal/changes.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/open_proxies.hpp"
#include "sql/database.hpp"
#include "sql/live_table.hpp"
#include "support/text.hpp"

namespace inlay::detail {

std::string LiveTable::declaration(bool for_file) const {
  std::string text;
  std::string key;
  for (std::size_t i = 0; i < (for_file ? shown_columns() : columns.size()); ++i) {
    const std::string separated = (i != 0 ? ", " : "") + quote_name(columns[i].name);
    text.append(separated)
        .append(columns[i].declared.empty() ? "" : " ")
        .append(columns[i].declared)
        .append(columns[i].is_part() ? " HIDDEN" : "");
    if (i < primary_key_size) key += separated;
  }
  return quote_name(name) + '(' + text + (for_file ? ", PRIMARY KEY(" + key + "))" : ")");
}

std::optional<Row> LiveTable::find_written(std::span<const Value> key) {
  std::vector<Row> rows;
  find(0, entity_in(key[0]).value_or(Entity{}), rows);
  return rows.empty() ? std::nullopt : std::optional(rows[0]);
}

void LiveTable::add_rows(std::uint32_t block, Word slots, std::vector<Row>& rows,
                         std::uint32_t part) const {
  for (const std::uint32_t slot : SetBits(slots))
    rows.push_back({entity_at(world(), index_at(block, slot)), part});
}

Outcome LiveTable::read_entity(const RowChange& change, std::size_t column, Entity& entity) const {
  const std::string place = name + '.' + columns[column].name + ": ";
  const Value given = change.cells[column].value_or(Value());
  entity = entity_in(given).value_or(Entity{});
  if (!entity) {
    return Problem{place + "expected an entity, not " + valid_utf8(to_string(given).substr(0, 60)) +
                   '.'};
  }
  if (!world().alive(entity)) return Problem{place + why_dead(world(), entity) + '.'};
  return {};
}

Outcome LiveTable::keep_fixed(const RowChange& change, std::size_t column) const {
  const std::optional<Value>& given = change.cells[column];
  if (!given || (change.row && *given == cell(*change.row, column))) return {};
  return Problem{name + '.' + columns[column].name + " cannot be set."};
}

Outcome LiveTable::check_fields(const Shape& type, const void* current, const RowChange& change,
                                Budget& budget) const {
  const bool needs_all = current == nullptr && ZeroFilled::applies_to(type);
  if (const Outcome problem = needs_all ? why_unbuildable(type) : Outcome()) {
    return Problem{problem->text(name)};
  }
  bool sets_parts = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const SqlColumn& column = columns[i];
    if (column.shape == nullptr) continue;
    if (!change.cells[i]) {
      // A custom value may be given whole, or as all of its parts.
      const auto is_its_part = [&](const SqlColumn& each) {
        return each.is_part() && each.whole == i;
      };
      if (!needs_all || (column.is_part() ? change.cells[column.whole].has_value()
                                          : std::ranges::any_of(columns, is_its_part))) {
        continue;
      }
      return Problem{name + '.' + column.name + " needs a value, because " + type.name() +
                     " has no default constructor."};
    }
    sets_parts = sets_parts || column.is_part();
    Outcome problem = why_unbuildable(*column.shape);
    if (!problem) {
      Draft trial(*column.shape);
      problem = write_cell(*column.shape, trial.get(), *change.cells[i], budget, trial.parts());
    }
    if (problem) return Problem{problem->text(name + '.' + column.name)};
  }
  if (!sets_parts) return {};
  // A custom type judges its parts together, and with those that stay.
  if (current != nullptr) return write_fields(change, TemporaryValue(type, current).get());
  Draft trial(type);
  return write_fields(change, trial.get(), trial.parts());
}

Outcome LiveTable::write_fields(const RowChange& change, void* value, ZeroFilled* parts) const {
  Budget unlimited(UINT64_MAX);
  OpenProxies proxies;
  Outcome refusal;
  const SqlColumn* previous = nullptr;
  const auto note_refusal = [&] {
    const Outcome problem = proxies.take_refusal();
    if (problem && !refusal) refusal = Problem{problem->text(name + '.' + previous->name)};
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const SqlColumn& column = columns[i];
    if (column.shape == nullptr || !change.cells[i]) continue;
    void* base = value;
    ZeroFilled* unbuilt = parts;
    for (const auto& [custom, offset] : column.inside) {
      base = proxies.enter(*custom, static_cast<char*>(base) + offset,
                           std::exchange(unbuilt, nullptr));
    }
    proxies.arrive();
    note_refusal();
    const Outcome problem = write_cell(*column.shape, static_cast<char*>(base) + column.offset,
                                       *change.cells[i], unlimited, unbuilt);
    if (problem && !refusal) refusal = Problem{problem->text(name + '.' + column.name)};
    previous = &column;
  }
  proxies.close();
  note_refusal();
  return refusal;
}

std::vector<const Shape*> types_with_tables(const World& world, const Registry& registry) {
  std::vector<const Shape*> types;
  for (const auto& [name, shape] : registry.listed()) {
    if (same_type(*shape->binding.info, type_info<Disabled>)) continue;
    if (name.starts_with(own_prefix) && find_column(world, *shape->binding.info).count() == 0)
      continue;
    types.push_back(shape);
  }
  return types;
}

Catalog make_catalog(World& world, const std::vector<const Shape*>& types,
                     std::vector<const Shape*> resource_types) {
  UniqueNames names;
  for (const char* own : {"entities", "components", "entity_components", "resources", "inlay_state",
                          "inlay_columns", "inlay_slots", "inlay_marks", "inlay_nans"}) {
    names.take(own);
  }
  Catalog catalog;
  for (const Shape* shape : types) {
    const bool reserved = equal_ignoring_case(shape->own_name.substr(0, 7), "sqlite_");
    catalog.types.push_back({shape, names.take((reserved ? "_" : "") + shape->own_name)});
  }
  catalog.tables.push_back(entity_table(world));
  add_listing_tables(world, std::move(resource_types), catalog);
  for (const CatalogEntry& entry : catalog.types) {
    const auto make = entry.shape->binding.relation != nullptr ? link_table : component_table;
    catalog.tables.push_back(make(world, entry));
  }
  return catalog;
}

}  // namespace inlay::detail
