// Change tracking, by the marks that MarkType describes.
#pragma once

#include <string_view>

#include "core/state.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {

/// What the name of a system's mark starts with, before the system's key.
constexpr std::string_view system_mark_prefix(bool lost_on_write) noexcept {
  return lost_on_write ? "changed: " : "added: ";
}

Column& ensure_mark(State& state, const TypeInfo& followed, const MarkType& mark);

/// Opens a segment wherever the followed type has one. The world is not shared.
void open_marks(Column& mark);

/// Marks every value as seen, touching no other column. The segments are open.
void set_marks(Column& mark) noexcept;

/// Takes every mark away, after which the followed type pays nothing for them.
void clear_marks(Column& mark) noexcept;

/// Calls `notify` for each entity whose value has changed since the last call.
void gather_changes(World& world, const TypeInfo& type, const Function<void(Entity)>& notify);
/// Stops the tracking that gather_changes began.
void forget_changes(World& world, const TypeInfo& type);

}  // namespace inlay::detail
