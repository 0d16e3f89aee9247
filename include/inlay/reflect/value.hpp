#pragma once

#include <inlay/core/entity.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace inlay {
namespace detail {

/// A template, so that Value can name it before it is complete itself.
template <class T>
struct Named {
  std::string name;
  T value;

  bool operator==(const Named&) const = default;
};

struct ValueOrigin;

}  // namespace detail

/// A value of any reflected type, without its C++ type.
///
/// | Type                      | Value                                              |
/// |---------------------------|----------------------------------------------------|
/// | bool, string, Entity      | the same                                           |
/// | integer, real             | `int64_t`, or `uint64_t` if it needs it; `double`  |
/// | enum                      | its name, or its number if it has none             |
/// | struct, pair              | Record. One that is set may leave fields out.      |
/// | array, vector, set        | List                                               |
/// | map                       | List of Lists, each a key and a value              |
/// | optional                  | null, or the value                                 |
/// | variant                   | Record of one member, named for the alternative    |
///
/// A combination of flags is its number, and may also be set as "fire|frost". An optional that
/// holds an empty optional is a List of one null, and each further optional around it adds a List.
class Value {
 public:
  /// Has a `name` and a `value`.
  using Member = detail::Named<Value>;
  using List = std::vector<Value>;
  using Record = std::vector<Member>;

  /// Null.
  Value() noexcept;
  template <std::same_as<bool> T>
  Value(T truth) noexcept : held_(truth) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) noexcept : held_(static_cast<std::int64_t>(number)) {
    if (number > 0 && static_cast<std::int64_t>(number) < 0) {
      held_ = static_cast<std::uint64_t>(number);
    }
  }
  template <std::floating_point T>
  Value(T number) noexcept : held_(static_cast<double>(number)) {}
  Value(std::string text) noexcept;
  Value(std::string_view text);
  Value(const char* text);
  Value(Entity entity) noexcept;
  Value(List items) noexcept;
  Value(Record members) noexcept;

  [[nodiscard]] bool is_null() const noexcept { return held_.index() == 0; }

  /// What it holds, if that is exactly a T from the table above. Otherwise null.
  template <class T>
  [[nodiscard]] const T* get_if() const noexcept {
    return std::get_if<T>(&held_);
  }

  /// The same, but T may be any arithmetic type that the number fits. Throws if it is not a T.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(as_real());
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      using Limits = std::numeric_limits<T>;
      return static_cast<T>(as_integer((Limits::min)(), (Limits::max)()));
    } else {
      if (const T* value = get_if<T>()) return *value;
      fail_as();
    }
  }

  /// The member of a Record that has exactly this name. The const one throws if there is none, and
  /// the other adds it. Both throw on anything but a Record, which the other makes of null.
  const Value& operator[](std::string_view name) const;
  Value& operator[](std::string_view name);

  /// Takes a member out of a Record, and returns it. Throws if there is none.
  Value take(std::string_view name);

  bool operator==(const Value& other) const;

  /// For messages and debugging.
  friend std::string to_string(const Value& value);

 private:
  friend struct detail::ValueOrigin;

  [[nodiscard]] double as_real() const;
  [[nodiscard]] std::uint64_t as_integer(std::int64_t lowest, std::uint64_t highest) const;
  [[noreturn]] void fail_as() const;

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Entity, List,
               Record>
      held_;
  /// See ValueOrigin. It takes no part in comparisons.
  std::uint32_t origin_ = 0;
};

std::string to_string(const Value& value);

}  // namespace inlay
