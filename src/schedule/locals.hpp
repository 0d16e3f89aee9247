// How a world stores a Local: as a resource, in a column of its own. The column's TypeInfo is a
// copy of the value's, with another hash, so snapshots need no special case, and a load can make
// the column from a schema's type without knowing the system.
#pragma once

#include <string_view>

#include "core/state.hpp"
#include "schedule/internal/state.hpp"
#include "schedule/system_record.hpp"

namespace inlay::detail {

/// The column of a Local, made if need be. See ensure_local for `owner`.
Column& local_column(State& state, const TypeInfo& type, std::string_view owner, bool transient);

/// The key of the system whose Local this column is. Empty for any other column.
std::string_view system_of_local(const Column& column) noexcept;

/// Finds the columns of a system's Locals.
void bind_locals(State& state, SystemRecord& system);
/// Gives each of them its first value, unless it has one.
void open_locals(State& state, const SystemRecord& system);

/// Throws if the column holds state for one of the system's Locals, but as another type.
void require_same_type(const SystemRecord& system, const Column& column);

/// For a system that runs once, whose Locals are open: whether it has, and a note that it has.
bool has_run_once(const SystemRecord& system) noexcept;
void note_run_once(const SystemRecord& system) noexcept;

}  // namespace inlay::detail
