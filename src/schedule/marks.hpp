// Change tracking for Added, Changed, ComponentChanged and Tracker.
//
// Values carry no timestamps. Instead, each watcher of a type has a *mark*: a hidden tag, made at
// run time, that says "this watcher has seen this entity's value". The core removes the mark when
// the value is removed. If the mark is `lost_on_write`, it also does so when the value is set,
// touched or handed out mutable. So `Added<T>` and `Changed<T>` are simply "has a T, and lacks this
// system's mark", which a query matches 64 entities at a time like any Without. After the system
// has run, its mark is set on every value.
//
// A mark is a column, so it costs one bit for each entity, and snapshots and saves hold it with no
// further work. A type that nothing watches has no marks, and pays nothing.
#pragma once

#include <string_view>

#include "core/state.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {

/// A system's mark is named by this prefix and then the system's key. A frame schedule's marks are
/// transient, so they need other names than those that a save may bring.
constexpr std::string_view system_mark_prefix(bool lost_on_write, bool of_frame = false) noexcept {
  if (of_frame) return lost_on_write ? "changed in frame: " : "added in frame: ";
  return lost_on_write ? "changed: " : "added: ";
}

/// The column of the mark with this name that follows this type. It is created if need be.
Column& ensure_mark(State& state, const TypeInfo& followed, const MarkType& mark);

/// Opens a segment of the mark in each block where the followed type has one. It allocates, so no
/// other thread may be using the world.
void open_marks(Column& mark);

/// Marks every value as seen, after open_marks. It writes only the mark's own column, so other
/// systems may be running.
void set_marks(Column& mark) noexcept;

/// Takes every mark away, after which the followed type pays nothing for them.
void clear_marks(Column& mark) noexcept;

/// Calls `notify`, in index order, for each entity whose value has changed since the last call. A
/// value that was added since then does not count. Each reader of a frame schedule gives its key,
/// and gets transient marks of its own. All other readers share those of the empty key.
void gather_changes(World& world, const TypeInfo& type, std::string_view frame_reader,
                    const Function<void(Entity)>& notify);
/// Stops the tracking that gather_changes began.
void forget_changes(World& world, const TypeInfo& type, std::string_view frame_reader);

}  // namespace inlay::detail
