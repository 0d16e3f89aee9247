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

}  // namespace inlay::detail
