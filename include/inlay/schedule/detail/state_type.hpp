// An enum that serves as a game state, for code that does not know its type.
#pragma once

#include <inlay/schedule/detail/context.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace inlay::detail {

/// One state: the enum's type, and the bytes of its value.
struct StateValue {
  const TypeInfo* type = nullptr;
  std::uint64_t bytes = 0;
};

template <class Enum>
StateValue state_value(Enum state) noexcept {
  constexpr bool fits = std::is_enum_v<Enum> && sizeof(Enum) <= sizeof(std::uint64_t);
  static_assert(fits, "inlay: a game state is a value of an enum.");
  StateValue value;
  if constexpr (fits) {
    value.type = &type_info<Enum>;
    std::memcpy(&value.bytes, &state, sizeof state);
  }
  return value;
}

/// How a schedule reads the events that ask for the next state.
struct StateRequests {
  const QueueKind* kind = nullptr;
  EventCopier copier;
  /// The last event of a queue that has any.
  StateValue (*newest)(const void* queue) = nullptr;
};

template <class Enum>
StateRequests state_requests() {
  return {&queue_kind<Enum>, {&copy_event<Enum>, nullptr}, [](const void* queue) {
            return state_value(static_cast<const Queue<Enum>*>(queue)->values.back());
          }};
}

}  // namespace inlay::detail
