#pragma once

#include "reflect/internal/auxiliary.hpp"
#include "schedule/internal/systems.hpp"

namespace inlay::detail {

/// The shape of a type that can be an event. Otherwise it throws, in the name of `call`.
const Shape& event_shape(const Type& type, const char* call);

/// How the schedule handles the queue of such a type.
QueueKind queue_kind_of(const Shape& event) noexcept;
EventCopier event_copier_of(const Shape& event);

}  // namespace inlay::detail
