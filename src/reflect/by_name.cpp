#include <inlay/reflect/by_name.hpp>

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>

#include "core/internal/changes.hpp"
#include "reflect/internal/assign.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "reflect/internal/by_name.hpp"
#include "support/attempt.hpp"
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

Result<QueryTerm> parse_any_of(const Schema& schema, std::string_view text) {
  std::vector<QueryTerm> alternatives;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('|', start), text.size());
    const std::string_view name = trimmed(text.substr(start, end - start));
    const bool excluded = name.starts_with('!');
    const Result<const Shape*> shape =
        find_component(schema, trimmed(name.substr(excluded ? 1 : 0)));
    if (!shape) return shape.error();
    alternatives.push_back(excluded ? QueryTerm::without(**shape) : QueryTerm::with(**shape));
    start = end + 1;
  }
  return QueryTerm::any_of(std::move(alternatives));
}

Result<std::vector<QueryTerm>> parse_terms(const Schema& schema,
                                           const std::vector<std::string>& texts) {
  std::vector<QueryTerm> terms;
  for (const std::string& text : texts) {
    if (text.find('|') != std::string::npos) {
      const Result<QueryTerm> either = parse_any_of(schema, text);
      if (!either) return either.error();
      terms.push_back(*either);
      continue;
    }
    std::string_view name = trimmed(text);
    const bool excluded = name.starts_with('!');
    const auto take_suffix = [&](char sign) {
      const bool has = !excluded && name.ends_with(sign);
      name.remove_suffix(has ? 1 : 0);
      return has;
    };
    name.remove_prefix(excluded ? 1 : 0);
    const bool optional = take_suffix('?');
    const auto make = take_suffix('&') ? QueryTerm::write
                      : excluded       ? QueryTerm::without
                                       : QueryTerm::read;
    const Result<const Shape*> shape = find_component(schema, trimmed(name));
    if (!shape) return shape.error();
    terms.push_back(optional ? make(**shape).optional() : make(**shape));
  }
  return terms;
}

/// The component that a link's source has. A null relation stands for the hierarchy.
const TypeInfo* source_end_of(const Type* relation) noexcept {
  if (relation == nullptr) return &type_info<Child>;
  return auxiliary_of(shape_of(*relation), StorageRole::links)->binding.info;
}

bool name_the_same(const RuntimeTerm& left, const RuntimeTerm& right) {
  const auto same = [](const TypeInfo* one, const TypeInfo* other) {
    return one == other || (one != nullptr && other != nullptr && same_type(*one, *other));
  };
  return left.alternatives.empty() && right.alternatives.empty() && left.since == right.since &&
         same(left.type, right.type) && std::ranges::equal(left.links, right.links, same);
}

}  // namespace

Outcome detail::check_component(const Shape& shape) {
  if (shape.binding.relation != nullptr) {
    return Problem{shape.name() + " is a relation, and not a component."};
  }
  const Registry& registry = *shape.registry;
  if (shape.binding.info != nullptr && (registry.identify(*shape.binding.info).subject == &shape ||
                                        registry.find_exactly(shape.own_name) != nullptr)) {
    return {};
  }
  return Problem{shape.name() +
                 " is only a part of other types. Add it to the schema, or define a " +
                 "type that has it as a field."};
}

Result<RuntimeTerm> NamedQueryAccess::resolve(const QueryTerm& given, bool in_system) {
  using Use = QueryTerm::Use;
  const Use use = given.use_;
  RuntimeTerm term;
  term.handed = use <= Use::target;
  term.writes = use == Use::write;
  if (use == Use::without) term.role = Role::excluded;
  if (given.optional_) term.role = Role::optional;
  if (given.optional_ && !term.handed) {
    return Error("only a term that has a value can be optional. Use read or write.");
  }
  for (const Type* link : given.links_) {
    const RelationOperations* const relation =
        link != nullptr ? shape_of(*link).binding.relation : nullptr;
    if (link != nullptr && (relation == nullptr || relation->to_many)) {
      return Error("via follows a ToOne relation, which " + link->name() + " is not.");
    }
    term.links.push_back(source_end_of(link));
  }
  if (use == Use::any_of) {
    const auto is_plain_filter = [](const QueryTerm& each) {
      return each.use_ >= Use::with && each.use_ != Use::any_of && each.links_.empty();
    };
    if (given.alternatives_.empty() || !term.links.empty() ||
        !std::ranges::all_of(given.alternatives_, is_plain_filter)) {
      return Error(
          "any_of takes one or more of with, without, added and changed, and does not work through "
          "a link.");
    }
    for (const QueryTerm& each : given.alternatives_) {
      Result<RuntimeTerm> alternative = resolve(each, in_system);
      if (!alternative) return alternative;
      term.alternatives.push_back(std::move(*alternative));
    }
    term.type = term.alternatives.front().type;
    term.role = Role::optional;
    return term;
  }
  if (use == Use::target) {
    if (term.links.empty()) return Error("target needs a link to follow. Add via or via_parent.");
    return term;
  }
  if (use >= Use::added) {
    term.since = use == Use::added ? RuntimeTerm::Since::added : RuntimeTerm::Since::changed;
    if (!term.links.empty()) return Error("added and changed do not work through a link.");
    if (!in_system) {
      return Error(
          "added and changed mean \"since this system last ran\", so they belong in a system's "
          "query. Elsewhere, use a Tracker.");
    }
  } else if (!term.handed &&
             (given.type_ == nullptr || shape_of(*given.type_).binding.relation != nullptr)) {
    term.type = source_end_of(given.type_);
    return term;
  }
  if (const Outcome problem = check_component(shape_of(*given.type_))) return Error(problem->what);
  term.type = shape_of(*given.type_).binding.info;
  return term;
}

Result<NamedQuery> NamedQueryAccess::compile(const std::vector<QueryTerm>& terms, bool in_system) {
  std::vector<RuntimeTerm> resolved;
  for (const QueryTerm& given : terms) {
    Result<RuntimeTerm> term = resolve(given, in_system);
    if (!term) return term.error();
    for (const RuntimeTerm& earlier : resolved) {
      if (!name_the_same(earlier, *term)) continue;
      return Error("a query may name " +
                   (given.type_ != nullptr ? given.type_->name() : "a parent or a target") +
                   " only once.");
    }
    resolved.push_back(std::move(*term));
  }
  return NamedQuery(std::make_shared<RuntimeQuery>(std::move(resolved)));
}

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
  if (ZeroFilled::applies_to(shape)) {
    if (initial.is_null()) {
      return Error(shape.name() + " has no default constructor, so give a value for every field.");
    }
    if (const Outcome problem = why_unbuildable(shape)) return problem->error(shape.name());
    Draft draft(shape);
    const Outcome problem = assign_new(shape, draft.get(), initial, {.zero_filled = draft.parts()});
    if (problem) return problem->error(shape.name());
    auto move = [&](void* place) { draft.move_to(place); };
    add_value(world, entity, part_calling(*shape.binding.info, move), "add_component");
    return {};
  }
  if (!initial.is_null()) {
    const auto problem = assign(shape, TemporaryValue(shape).get(), initial, false);
    if (problem) return problem->error(shape.name());
  }
  // A `from` may refuse what it took a moment ago, and only an exception can stop the addition.
  Outcome refusal;
  auto build = [&](void* place) {
    build_default(shape, place);
    OnExit undo([&] { shape.operations.destroy(shape, place); });
    if (!initial.is_null()) refusal = assign(shape, place, initial, false);
    if (refusal) fail(refusal->text(shape.name()));
    undo.cancel();
  };
  const std::exception_ptr thrown = attempt(
      [&] { add_value(world, entity, part_calling(*shape.binding.info, build), "add_component"); });
  if (refusal) return refusal->error(shape.name());
  if (thrown) std::rethrow_exception(thrown);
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

QueryTerm QueryTerm::any_of(std::vector<QueryTerm> alternatives) {
  QueryTerm term(Use::any_of, nullptr);
  term.alternatives_ = std::move(alternatives);
  return term;
}

QueryTerm QueryTerm::optional() const {
  QueryTerm term = *this;
  term.optional_ = true;
  return term;
}

QueryTerm QueryTerm::through(const Type* relation) const {
  QueryTerm term = *this;
  term.links_.push_back(relation);
  return term;
}

void QueryBlock::fail(const char* call, std::size_t count, std::size_t term) {
  fail_term(call, term, count);
}

Result<NamedQuery> NamedQuery::make(World& world, const Schema& schema,
                                    const std::vector<std::string>& terms) {
  const Result<std::vector<QueryTerm>> parsed = parse_terms(schema, terms);
  return parsed ? make(world, *parsed) : parsed.error();
}

Result<NamedQuery> NamedQuery::make(const World& world, const Schema& schema,
                                    const std::vector<std::string>& terms) {
  const Result<std::vector<QueryTerm>> parsed = parse_terms(schema, terms);
  return parsed ? make(world, *parsed) : parsed.error();
}

Result<NamedQuery> NamedQuery::make(World& world, const std::vector<QueryTerm>& terms) {
  Result<NamedQuery> query = NamedQueryAccess::compile(terms, false);
  if (query) query->query_->attach(world, nullptr);
  return query;
}

Result<NamedQuery> NamedQuery::make(const World& world, const std::vector<QueryTerm>& terms) {
  Result<NamedQuery> query = make(const_cast<World&>(world), terms);
  if (query && std::ranges::any_of(terms, NamedQueryAccess::writes)) {
    return Error("a query of a const World cannot write. Leave out the &, or use QueryTerm::read.");
  }
  return query;
}

std::size_t NamedQuery::count() const { return query_->count(); }

std::vector<Entity> NamedQuery::entities() const { return query_->entities(); }

bool NamedQuery::contains(Entity entity) const { return query_->contains(entity); }

const void* NamedQuery::try_get(Entity entity, std::size_t term) const {
  return query_->find(entity, term, false);
}

void* NamedQuery::try_edit(Entity entity, std::size_t term) const {
  return query_->find(entity, term, true);
}

// A callback may destroy the NamedQuery, so each loop shares in what it points to.

void NamedQuery::each_erased(void* self,
                             void (*visit)(void*, Entity, std::span<void* const>)) const {
  NamedQuery(*this).query_->each(self, visit);
}

void NamedQuery::each_block_erased(void* self, void (*visit)(void*, const MatchedBlock&)) const {
  NamedQuery(*this).query_->each_block(self, visit);
}

}  // namespace inlay
