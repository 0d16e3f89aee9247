#pragma once

#include <inlay/schedule/detail/context.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace inlay {

/// A system's parameter for a value that is its own, and lasts from one run to the next. A run_if
/// condition may take one too.
///
///     void wave(inlay::Local<int> count, inlay::Commands& commands) {
///       for (int i = 0; i <= *count; ++i) commands.spawn(Enemy{});
///       ++*count;
///     }
///
/// The value starts as `T{}`. The world keeps it under the schedule's name, the system's, and its
/// position among the system's Locals, so snapshots, hashes and saves hold it. A number, a bool, a
/// string, an Entity, or a vector of one of those needs nothing in the schema. Any other T must be
/// added to it. The value is transient if T is, or if the schedule counts no ticks.
template <class T>
class Local {
 public:
  /// For calling a system by hand.
  explicit Local(T& value) noexcept : value_(&value) {}

  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }

 private:
  T* value_;
};

namespace detail {

template <class T>
inline constexpr bool is_never_component<Local<T>> = true;

/// The type that a world knows a Local by. A save knows an integer only by its size and sign, so
/// `long` and `long long` must not be told apart, and `char` is unsigned everywhere.
template <class T>
constexpr const TypeInfo* stored_local_type() noexcept {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) {
    using Unsigned =
        std::conditional_t<sizeof(T) <= 2,
                           std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                           std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
    constexpr bool is_signed =
        std::is_signed_v<T> && !std::is_same_v<T, char> && !std::is_same_v<T, wchar_t>;
    return &type_info<std::conditional_t<is_signed, std::make_signed_t<Unsigned>, Unsigned>>;
  } else {
    return &type_info<T>;
  }
}

template <class T>
struct Parameter<Local<T>> {
  /// What it writes is its own.
  static constexpr bool only_reads = true;

  void declare(Requirements& requirements) {
    constexpr bool fits = is_storable<T> && std::is_default_constructible_v<T>;
    static_assert(fits,
                  "inlay: a Local's type has a default constructor, and no const, * or &. Wrap it "
                  "in a struct or a std::optional.");
    if constexpr (fits) {
      position = requirements.add_local({stored_local_type<T>(), nullptr, &build_default<T>});
    }
  }

  Local<T> fetch(const SystemContext& context) const noexcept {
    return Local<T>(*edit_resource_in<T>(*context.locals[position].column));
  }

  std::size_t position = 0;
};

}  // namespace detail
}  // namespace inlay
