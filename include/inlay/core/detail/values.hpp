// Reading and writing one entity's components. The common cases are inline, and the rest call src/.
#pragma once

#include <inlay/core/detail/atomic.hpp>
#include <inlay/core/detail/function.hpp>
#include <inlay/core/detail/poison.hpp>
#include <inlay/core/detail/storage.hpp>

#include <utility>

namespace inlay::detail {

/// How to build values of one type, for the calls that do not know it in C++.
struct Part {
  const TypeInfo* type = nullptr;
  void* source = nullptr;
  /// Builds `count` neighbouring values. `count` is 1 unless the type is bitwise.
  void (*build)(void* place, std::size_t count, void* source) = nullptr;
};

/// A part that calls `build(place)`, which must outlive it.
template <class T, class Build>
Part part_from(Build& build) noexcept {
  return {&type_info<T>, &build, [](void* place, std::size_t count, void* source) {
            // A local copy lets the compiler see that building does not change the builder.
            const Build local = *static_cast<Build*>(source);
            for (std::size_t i = 0; i < count; ++i) local(static_cast<T*>(place) + i);
          }};
}

/// Builds a value on `entity` and runs observers. Returns it, or null if one of them removed it.
/// Throws, in the name of `call`, if the entity is dead or has the type already.
void* add_value(Storage& storage, Entity entity, const Part& part, const char* call);

/// World::set for a bitwise value. Returns false, and does nothing, in any case but a usual one.
bool try_set_bytes(Storage& storage, Entity entity, const TypeInfo& type, const void* value);

/// Runs observers and removes the value. False if there is none, or it is already on its way out.
bool remove_value(Storage& storage, Entity entity, const TypeInfo& type);
std::size_t remove_all_values(Storage& storage, const TypeInfo& type);

/// Removes a value, if there is one, with no observer or on_leave.
void discard_value(Storage& storage, Entity entity, ColumnHead& column) noexcept;

/// For an on_leave, in a destroy: has `entity` destroyed before that call returns.
void queue_destruction(Storage& storage, Entity entity);

/// Removes a value whose destructor has already run.
void abandon_value(Storage& storage, Entity entity, const TypeInfo& type) noexcept;

/// Runs the on_add observers of a value that has just been added.
void announce_add(Storage& storage, Entity entity, ColumnHead& column);

/// remove_value, for a value that is in `page`, and that only observers keep off the fast path.
bool remove_observed(Storage& storage, Entity entity, Page& page);

/// Runs the on_change observers of a value that exists.
void announce_change(Storage& storage, Entity entity, ColumnHead& column);

/// Tells a watched column's watchers that these slots were handed out mutable. Thread-safe.
void note_writes(ColumnHead& column, std::uint32_t block, Word mask) noexcept;

[[noreturn]] void fail_absent(const Storage& storage, Entity entity, const TypeInfo& type,
                              const char* call, const char* alternative);
[[noreturn]] void fail_removed_by_observer(const Storage& storage, Entity entity,
                                           const TypeInfo& type);
[[noreturn]] void fail_locked(const Storage& storage, const char* call,
                              const TypeInfo* type = nullptr);

/// Tags have no storage, so every reference to one refers here.
template <class T>
alignas(T) inline unsigned char tag_value[sizeof(T)];

/// The value in `slot` of an array.
template <class T>
INLAY_INLINE T* array_element([[maybe_unused]] void* values,
                              [[maybe_unused]] std::size_t slot) noexcept {
  if constexpr (is_tag<std::remove_const_t<T>>) {
    return reinterpret_cast<T*>(tag_value<std::remove_const_t<T>>);
  } else {
    return static_cast<T*>(values) + slot;
  }
}

/// The value in `slot` of a segment that has it.
template <class T>
INLAY_INLINE T* value_in(void* values, Word present, std::uint32_t slot) noexcept {
  using Bare = std::remove_const_t<T>;
  if (is_tag<Bare> || (!is_indirect<Bare> && INLAY_LIKELY(!is_pooled(values)))) {
    return array_element<T>(values, slot);
  }
  return static_cast<T*>(*pointer_for(values, present, slot));
}

/// Where an array would start that had `value` in `slot`. Its other slots must not be used.
INLAY_INLINE void* array_around(void* value, std::size_t slot, std::size_t size) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(value) - slot * size);
}

/// The place for a value that inline code adds to an array.
template <class T>
INLAY_INLINE T* claim_element(void* values, std::uint32_t slot) noexcept {
  T* const place = array_element<T>(values, slot);
  if constexpr (INLAY_POISONS && !is_tag<T>) unpoison(place, sizeof(T));
  return place;
}

INLAY_INLINE Word presence(const ColumnHead& column, std::uint32_t block) noexcept {
  return column.pages[block >> 6]->present[block & 63];
}

INLAY_INLINE bool has_value(const ColumnHead& column, std::uint32_t index) noexcept {
  return has_bit(column.pages[page_of(index)]->present[segment_of(index)], index);
}

template <class T>
INLAY_INLINE T& value_at(const ColumnHead& column, std::uint32_t index) noexcept {
  const Page& page = *column.pages[page_of(index)];
  return *value_in<T>(page.values[segment_of(index)], page.present[segment_of(index)], index & 63);
}

/// Records that present values are being handed out mutable. Thread-safe.
INLAY_INLINE void mark_written(Page& page, ColumnHead& column, std::uint32_t block,
                               Word mask) noexcept {
  const bool watched = column.watched;
  raise_flag(page.versions.dirty[block & 63]);
  if (!INLAY_LIKELY(!watched)) note_writes(column, block, mask);
}

INLAY_INLINE void mark_written(ColumnHead& column, std::uint32_t block, Word mask) noexcept {
  mark_written(*column.pages[block >> 6], column, block, mask);
}

template <class T>
INLAY_INLINE T& edit_at(ColumnHead& column, std::uint32_t index) noexcept {
  T& value = value_at<T>(column, index);
  mark_written(column, block_of(index), bit_at(index));
  return value;
}

INLAY_INLINE bool holds(const Storage& storage, const ColumnHead& column, Entity entity) noexcept {
  return storage.is_current(entity, storage.slot_count) && has_value(column, entity.index());
}

/// The page in which inline code may write the entity's T, present or not, or else null. With
/// `Observed`, it is for a caller that runs the observers, and only for a type that has some.
template <class T, bool Observed = false>
INLAY_INLINE Page* fast_path_page(Storage& storage, Entity entity) noexcept {
  const ColumnEntry& entry = cache_entry<T>(storage);
  if (!INLAY_LIKELY(entry.fast_path_key == path_key(column_key<T>(), INLAY_POISONS, Observed) &&
                    storage.is_current(entity, storage.writable_slots))) {
    return nullptr;
  }
  Page* const page = entry.pages[page_of(entity.index())];
  INLAY_ASSUME(page != nullptr);
  return page;
}

/// The entity's T, or null if it has none or its index is not below `limit`.
template <class T, bool Peek = false>
INLAY_INLINE T* find_value(const Storage& storage, Entity entity, std::uint32_t limit) {
  Page* const* const pages = pages_of<std::remove_const_t<T>, Peek>(storage);
  if (!INLAY_LIKELY(storage.is_current(entity, limit))) return nullptr;
  const std::uint32_t index = entity.index();
  const Page& page = *pages[page_of(index)];
  const Word present = page.present[segment_of(index)];
  if (!has_bit(present, index)) return nullptr;
  T* const value = value_in<T>(page.values[segment_of(index)], present, index & 63);
  INLAY_ASSUME(value != nullptr);
  return value;
}

template <class T>
INLAY_INLINE T* edit_in_any_column(Storage& storage, Entity entity, const char* call) {
  T* const value = find_value<T>(storage, entity, storage.writable_slots);
  if (value != nullptr) {
    mark_written(column_of<T>(storage), block_of(entity.index()), bit_at(entity.index()));
  } else if (storage.locked) {
    fail_locked(storage, call, &type_info<T>);
  }
  return value;
}

template <class T>
INLAY_NOINLINE T* edit_slowly(Storage& storage, Entity entity, const char* call) {
  return edit_in_any_column<T>(storage, entity, call);
}

template <class T>
INLAY_INLINE T* try_edit_value(Storage& storage, Entity entity, const char* call) {
  if constexpr (is_bitwise<T> && !requires { &Traits<T>::on_leave; }) {
    Page* const page = fast_path_page<T>(storage, entity);
    if (page == nullptr) return edit_slowly<T>(storage, entity, call);
    const std::uint32_t segment = segment_of(entity.index());
    const Word present = page->present[segment];
    if (!has_bit(present, entity.index())) return nullptr;
    T* const value = value_in<T>(page->values[segment], present, slot_of(entity.index()));
    INLAY_ASSUME(value != nullptr);
    page->versions.dirty[segment] = true;
    return value;
  } else {
    return edit_in_any_column<T>(storage, entity, call);
  }
}

template <class T, class... Args>
T* add_built(Storage& storage, Entity entity, const char* call, Args&&... args) {
  auto build = [&](void* place) { construct<T>(place, std::forward<Args>(args)...); };
  return static_cast<T*>(add_value(storage, entity, part_from<T>(build), call));
}

template <class T, class Value>
void replace_value(Storage& storage, Entity entity, T& old, Value&& value) {
  if constexpr (std::is_assignable_v<T&, Value>) {
    old = std::forward<Value>(value);
  } else {
    T fresh(std::forward<Value>(value));
    old.~T();
    OnExit abandon([&] { abandon_value(storage, entity, type_info<T>); });
    construct<T>(&old, std::move(fresh));
    abandon.cancel();
  }
}

/// Sets a simple value, if its entity is alive and its segment is an array that has others.
template <class T>
INLAY_INLINE bool set_in_array(Storage& storage, Page& page, std::uint32_t index, T& value) {
  const std::uint32_t segment = segment_of(index);
  const Word present = page.present[segment];
  void* const values = is_tag<T> ? nullptr : page.values[segment];
  if (!INLAY_LIKELY(present != 0 && !is_pooled(values) &&
                    has_bit(storage.alive[block_of(index)], index))) {
    return false;
  }
  [[maybe_unused]] T* const place = claim_element<T>(values, slot_of(index));
  storage.restructure(*cache_entry<T>(storage).column, reach_of(index), !has_bit(present, index));
  page.present[segment] = present | bit_at(index);
  page.versions.dirty[segment] = true;
  if constexpr (!is_tag<T>) construct<T>(place, static_cast<T&&>(value));
  return true;
}

/// Value is a reference or, for a simple type that has been copied, T.
template <class T, class Value>
INLAY_NOINLINE void set_value_slowly(Storage& storage, Entity entity, Value value) {
  if constexpr (std::is_same_v<Value, T>) {
    if (Page* const page = fast_path_page<T, true>(storage, entity)) {
      ColumnHead& column = *cache_entry<T>(storage).column;
      const bool replaces = has_bit(page->present[segment_of(entity.index())], entity.index());
      if (set_in_array(storage, *page, entity.index(), value)) {
        return replaces ? announce_change(storage, entity, column)
                        : announce_add(storage, entity, column);
      }
    }
    if (try_set_bytes(storage, entity, type_info<T>, __builtin_addressof(value))) return;
  }
  if (T* old = edit_in_any_column<T>(storage, entity, "set")) {
    if constexpr (!is_tag<T> && std::is_constructible_v<T, Value>) {
      replace_value(storage, entity, *old, std::forward<Value>(value));
    }
    ColumnHead& column = column_of<T>(storage);
    if (!column.fast_path) announce_change(storage, entity, column);
  } else {
    add_built<T>(storage, entity, "set", std::forward<Value>(value));
  }
}

template <class T, class Value>
INLAY_INLINE void set_value(Storage& storage, Entity entity, Value&& value) {
  if constexpr (is_simple<T> && std::is_trivially_constructible_v<T, Value> &&
                std::is_trivially_move_constructible_v<T>) {
    // A copy, because `value` may be the very component that it replaces.
    T copy(static_cast<Value&&>(value));
    Page* const page = fast_path_page<T>(storage, entity);
    if (page != nullptr && set_in_array(storage, *page, entity.index(), copy)) return;
    set_value_slowly<T, T>(storage, entity, static_cast<T&&>(copy));
  } else {
    set_value_slowly<T, Value&&>(storage, entity, static_cast<Value&&>(value));
  }
}

template <class T, class... Args>
INLAY_INLINE T& emplace_value(Storage& storage, Entity entity, Args&&... args) {
  // Only where the constructor is sure to run none of the user's code.
  if constexpr (is_simple<T> && std::is_aggregate_v<T> &&
                (std::is_scalar_v<std::remove_reference_t<Args>> && ...) &&
                std::is_trivially_default_constructible_v<T>) {
    const std::uint32_t index = entity.index();
    if (Page* page = fast_path_page<T>(storage, entity)) {
      const std::uint32_t segment = segment_of(index);
      const Word present = page->present[segment];
      void* const values = is_tag<T> ? nullptr : page->values[segment];
      if (INLAY_LIKELY(present != 0 && !is_pooled(values) &&
                       has_bit(storage.alive[block_of(index)] & ~present, index))) {
        T* value = claim_element<T>(values, index & 63);
        if constexpr (!is_tag<T>) construct<T>(value, static_cast<Args&&>(args)...);
        page->present[segment] = present | bit_at(index);
        page->versions.dirty[segment] = true;
        storage.restructure(*cache_entry<T>(storage).column, reach_of(index));
        return *value;
      }
    }
  }
  T* value = add_built<T>(storage, entity, "emplace", static_cast<Args&&>(args)...);
  if (value == nullptr) fail_removed_by_observer(storage, entity, type_info<T>);
  return is_tag<T> ? *array_element<T>(nullptr, 0) : *value;
}

template <class T>
INLAY_NOINLINE bool remove_value_slowly(Storage& storage, Entity entity) {
  if (Page* const page = is_simple<T> ? fast_path_page<T, true>(storage, entity) : nullptr) {
    return has_bit(page->present[segment_of(entity.index())], entity.index()) &&
           remove_observed(storage, entity, *page);
  }
  return remove_value(storage, entity, type_info<T>);
}

template <class T>
INLAY_INLINE bool remove_value(Storage& storage, Entity entity) {
  if constexpr (is_simple<T>) {
    if (Page* page = fast_path_page<T>(storage, entity)) {
      const std::uint32_t segment = segment_of(entity.index());
      const Word present = page->present[segment];
      const Word rest = present & ~bit_at(entity.index());
      if (rest == present) return false;
      if (INLAY_LIKELY(rest != 0 && (is_tag<T> || !has_bit(page->pooled, segment)))) {
        if constexpr (INLAY_POISONS && !is_tag<T>) {
          poison(array_element<T>(page->values[segment], slot_of(entity.index())), sizeof(T));
        }
        storage.restructure(*cache_entry<T>(storage).column, reach_of(entity.index()));
        page->present[segment] = rest;
        page->versions.dirty[segment] = true;
        return true;
      }
    }
  }
  return remove_value_slowly<T>(storage, entity);
}

}  // namespace inlay::detail
