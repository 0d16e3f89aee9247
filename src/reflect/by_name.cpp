#include <inlay/reflect/by_name.hpp>

#include <algorithm>

#include "core/internal/changes.hpp"
#include "reflect/internal/assign.hpp"
#include "support/text.hpp"

namespace inlay {

using namespace detail;

namespace {

/// The component's shape, if the entity is alive, and has it or lacks it as `present` says.
Result<const Shape*> component_to_change(const World& world, const Schema& schema, Entity entity,
                                         std::string_view name, bool present) {
  Result<const Shape*> shape = find_component(schema, name);
  if (!shape) return shape;
  if (!world.alive(entity)) return Error(why_dead(world, entity) + '.');
  if (find_column(world, *(*shape)->binding.info).contains(entity) == present) return shape;
  return Error(describe_entity(world, entity) + (present ? " has no " : " already has ") +
               (*shape)->name() + '.');
}

Result<TermInfo> parse_term(const Schema& schema, std::string_view text) {
  TermInfo term;
  std::string_view name = trimmed(text);
  if (name.starts_with('!')) {
    term.role = Role::excluded;
    name.remove_prefix(1);
  } else {
    term.handed = true;
    if (name.ends_with('?')) term.role = Role::optional;
    name.remove_suffix(name.ends_with('?') ? 1 : 0);
    term.writes = name.ends_with('&');
    name.remove_suffix(term.writes ? 1 : 0);
  }
  const Result<const Shape*> shape = find_component(schema, trimmed(name));
  if (!shape) return shape.error();
  term.type = (*shape)->binding.info;
  return term;
}

}  // namespace

std::vector<const Type*> components(const World& world, const Schema& schema, Entity entity) {
  std::vector<const Type*> types;
  for (const ColumnView column : columns_on(world, entity)) {
    const Shape* const shape = registry_of(schema).find(column.type());
    if (shape != nullptr && shape->binding.relation == nullptr) types.push_back(shape);
  }
  std::ranges::sort(types, {}, [](const Type* type) { return shape_of(*type).own_name; });
  return types;
}

Result<void> add_component(World& world, const Schema& schema, Entity entity, std::string_view name,
                           const Value& initial) {
  require_unlocked(world, "add_component");
  const Result<const Shape*> found = component_to_change(world, schema, entity, name, false);
  if (!found) return found.error();
  const Shape& shape = **found;
  if (shape.operations.construct == nullptr) {
    return Error(shape.name() + " has no default constructor, so it cannot be added by name.");
  }
  if (!initial.is_null()) {
    const auto problem = assign(shape, Scratch(shape).get(), initial, false);
    if (problem) return problem->error(shape.name());
  }
  auto build = [&](void* place) {
    shape.operations.construct(shape, place);
    OnExit undo([&] { shape.operations.destroy(shape, place); });
    if (!initial.is_null()) assign(shape, place, initial, false);
    undo.cancel();
  };
  add_value(world, entity, part_calling(*shape.binding.info, build), "add_component");
  return {};
}

Result<void> remove_component(World& world, const Schema& schema, Entity entity,
                              std::string_view name) {
  require_unlocked(world, "remove_component");
  const Result<const Shape*> shape = component_to_change(world, schema, entity, name, true);
  if (!shape) return shape.error();
  remove_value(world, entity, *(*shape)->binding.info);
  return {};
}

Result<NamedQuery> NamedQuery::make(World& world, const Schema& schema,
                                    const std::vector<std::string>& terms) {
  NamedQuery query;
  query.storage_ = StorageRef(Internals::storage(world));
  const auto names = [&](const TypeInfo& type) {
    return std::ranges::any_of(query.terms_,
                               [&](const TermInfo& term) { return same_type(*term.type, type); });
  };
  for (const std::string& text : terms) {
    const Result<TermInfo> term = parse_term(schema, text);
    if (!term) return term.error();
    if (names(*term->type)) {
      return Error("a query may name " + registry_of(schema).find(*term->type)->name() +
                   " only once.");
    }
    query.terms_.push_back(*term);
  }
  query.named_ = terms.size();
  if (!names(type_info<Disabled>)) query.terms_.push_back({&type_info<Disabled>, Role::excluded});
  return query;
}

Result<NamedQuery> NamedQuery::make(const World& world, const Schema& schema,
                                    const std::vector<std::string>& terms) {
  Result<NamedQuery> query = make(const_cast<World&>(world), schema, terms);
  if (query && std::ranges::any_of(query->terms_, &TermInfo::writes)) {
    return Error("a query of a const World cannot write. Leave out the &.");
  }
  return query;
}

std::size_t NamedQuery::count() const {
  std::vector<ColumnHead*> columns(terms_.size());
  return count_matches({&*storage_, terms_}, columns.data());
}

std::vector<Entity> NamedQuery::entities() const {
  std::vector<ColumnHead*> columns(terms_.size());
  return list_matches({&*storage_, terms_}, columns.data());
}

void NamedQuery::each_erased(void* self,
                             void (*visit)(void*, Entity, std::span<void* const>)) const {
  std::vector<ColumnHead*> columns(terms_.size());
  std::vector<void*> values(named_);
  const Loop loop({&*storage_, terms_}, columns.data());
  std::uint32_t block = 0;
  Word mask = 0;
  for (MatchCursor cursor = loop.cursor(); cursor.next(block, mask);) {
    for (const std::uint32_t slot : SetBits(mask)) {
      if (loop.still_matching(block, bit_at(slot), columns.data()) == 0) continue;
      const std::uint32_t index = block << 6 | slot;
      for (std::size_t i = 0; i < named_; ++i) {
        values[i] = has_value(*columns[i], index) ? ColumnView(*columns[i]).value(index) : nullptr;
        if (values[i] != nullptr && terms_[i].writes) {
          mark_written(*columns[i], block, bit_at(slot));
        }
      }
      visit(self, storage_->entity_at(index), values);
    }
  }
}

}  // namespace inlay
