#include "core/types.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "support/type_names.hpp"

namespace inlay::detail {
namespace {

/// Whether another source file could have a different type of the same name.
bool is_local(const TypeInfo& type) noexcept {
  if (type.local || (type.rtti != nullptr && is_local_rtti_name(type.rtti->name()))) return true;
  return type.binary != nullptr && is_local_name(type.name);
}

void enter(std::vector<Column*>& buckets, Column& column) noexcept {
  if (column.followed != nullptr) return;
  const std::size_t mask = buckets.size() - 1;
  std::size_t place = column.type.name_hash & mask;
  while (buckets[place] != nullptr) place = (place + 1) & mask;
  buckets[place] = &column;
}

bool holds_nothing(const Column& column) noexcept {
  return column.open_segments == 0 && column.resource == nullptr;
}

/// A reloaded plugin may bring a new layout, once nothing is left of the old one.
void require_replaceable(const State& state, const Column& column, const TypeInfo& type) {
  if (column.make_converter != nullptr) {
    fail("the type " + std::string(type.name) + " has been redefined, and this is not the " +
         "definition that the world has. Look it up in the schema again, and remake whatever was " +
         "made from the old one. If another world redefined it, call redefine for this one too.");
  }
  if (holds_nothing(column) && !column.observers.any() && column.type.binary != state.home_binary)
    return;
  fail_layout(column.type, type);
}

Column& add_column(State& state, const TypeInfo& type) {
  Column* const followed = type.follows != nullptr ? &column_named(state, *type.follows) : nullptr;
  if (state.type_check) state.type_check(type);
  auto column = std::make_unique<Column>(state, type);
  column->followed = followed;
  column->type.follows = followed != nullptr ? &followed->type : nullptr;
  make_room(state.columns, 1);
  if (followed != nullptr) make_room(followed->followers, 1);
  if (2 * state.columns.size() + 2 > state.by_name.size()) {
    std::vector<Column*> larger(2 * state.by_name.size());
    for (const auto& old : state.columns) enter(larger, *old);
    state.by_name.swap(larger);
  }
  if (type.on_lifecycle != nullptr) state.hooks.add(*column);
  enter(state.by_name, *column);
  column->position = state.columns.size();
  column->update_cache();
  if (followed != nullptr) followed->followers.push_back(column.get());
  return *state.columns.emplace_back(std::move(column));
}

}  // namespace

OwnedType::~OwnedType() { set_owner(nullptr); }

void OwnedType::assign(const TypeInfo& type) {
  text_.assign(type.name).append(type.subject);
  set_owner(type.owner);
  static_cast<TypeInfo&>(*this) = type;
  name = std::string_view(text_).substr(0, name.size());
  subject = std::string_view(text_).substr(name.size());
  local = is_local(type);
  rtti = nullptr;
  wanted_arrays_ = type.wants_arrays != nullptr && *type.wants_arrays;
  wants_arrays = &wanted_arrays_;
}

void OwnedType::use_code_of(const TypeInfo& type) noexcept {
  set_owner(type.owner);
  anchor = type.anchor;
  binary = type.binary;
  copy = type.copy;
  destroy = type.destroy;
  heap_bytes = type.heap_bytes;
  on_leave = type.on_leave;
  on_lifecycle = type.on_lifecycle;
}

void OwnedType::set_owner(TypeOwner* next) noexcept {
  if (next != nullptr) next->retain(*next);
  if (TypeOwner* const old = std::exchange(owner, next)) old->release(*old);
}

bool same_type(const TypeInfo& left, const TypeInfo& right) noexcept {
  if (left.name_hash != right.name_hash) return false;
  if (left.anchor == right.anchor) return true;
#if !INLAY_NAMES_SHOW_FUNCTIONS && !defined(__cpp_rtti)
  // Names hide that a type is local to a function, but one binary has one anchor for a type.
  if (left.binary == right.binary && left.binary != nullptr) return false;
#endif
  return (left.binary == nullptr) == (right.binary == nullptr) && left.name == right.name &&
         !is_local(left) && !is_local(right);
}

void set_type_check(World& world, Function<void(const TypeInfo&)> check) {
  State& state = state_of(world);
  for (const auto& column : state.columns) check(column->type);
  state.type_check = std::move(check);
}

Column* look_up(const State& state, const TypeInfo& type) noexcept {
  if (type.follows != nullptr) {
    const Column* const followed = look_up(state, *type.follows);
    if (followed == nullptr) return nullptr;
    const auto found = std::ranges::find(followed->followers, type.name,
                                         [](const Column* tag) { return tag->type.name; });
    return found != followed->followers.end() ? *found : nullptr;
  }
  const std::size_t mask = state.by_name.size() - 1;
  for (std::size_t place = type.name_hash & mask;; place = (place + 1) & mask) {
    Column* const column = state.by_name[place];
    if (column == nullptr || same_type(column->type, type)) return column;
  }
}

ColumnHead& find_column(const Storage& storage, const TypeInfo& type) {
  if (ColumnHead* const cached = cached_column(storage, type)) return *cached;
  const State& state = state_of(storage);
  Column* const column = look_up(state, type);
  if (column == nullptr) return *state.empty_column;
  if (column->type.layout_hash == type.layout_hash) return *column;
  require_replaceable(state, *column, type);
  return *state.empty_column;
}

ColumnHead& peek_column(const Storage& storage, const TypeInfo& type) noexcept {
  const State& state = state_of(storage);
  Column* const column = look_up(state, type);
  const bool fits = column != nullptr && column->type.layout_hash == type.layout_hash;
  return fits ? *column : *state.empty_column;
}

Column& column_for(State& state, const TypeInfo& type) {
  ColumnHead* const cached = cached_column(state, type);
  Column* const column = cached != nullptr ? &column_of(*cached) : look_up(state, type);
  if (column == nullptr) return add_column(state, type);
  if (column->type.layout_hash != type.layout_hash) {
    require_replaceable(state, *column, type);
    ValueStore store(type, state);
    column->change_layout(store);
  }
  refresh_code(state, *column, type);
  return *column;
}

Column& column_named(State& state, const TypeInfo& type) {
  Column* const column = look_up(state, type);
  return column != nullptr ? *column : add_column(state, type);
}

void refresh_code(State& state, Column& column, const TypeInfo& type) noexcept {
  if (column.type.has_code_of(type)) return;
  const bool vacant = column.type.binary != state.home_binary && holds_nothing(column);
  if (!vacant && type.binary != state.home_binary) return;
  column.type.use_code_of(type);
  state.has_on_leave |= type.on_leave != nullptr;
  column.update_cache();
}

}  // namespace inlay::detail
