// Finds what a value from an older save means in the game's own types.
//
// A Value holds a combination of flags as a number, and some alternatives of a variant by position.
// Both mean something only in the type that they were saved with. So each part of a saved value
// remembers that type, wherever a migration moves it, and is matched to the game's type by name.
#pragma once

#include <map>
#include <vector>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// The serial of the saved shape that a Value was read from, or zero for one that the game made.
struct ValueOrigin {
  static std::uint32_t of(const Value& value) noexcept { return value.origin_; }
  static void set(Value& value, const Shape& shape) noexcept { value.origin_ = shape.serial; }
};

/// Matches the enumerators and alternatives of one save's types to the game's.
class Upgrade {
 public:
  Upgrade(const Registry& saved, const Evolution& evolution) noexcept
      : saved_(saved), evolution_(evolution) {}

  [[nodiscard]] const Evolution& evolution() const noexcept { return evolution_; }

  /// The type that a value was saved with. Null if a migration made it.
  [[nodiscard]] const Shape* origin_of(const Value& value) const noexcept {
    return saved_.find_serial(ValueOrigin::of(value));
  }

  /// What a saved name of an enum is now. Null if it has been dropped, and an error if it is lost.
  [[nodiscard]] Result<const Enumerator*> enumerator(const Shape& now,
                                                     const std::string& name) const;

  /// The number in `now` for one that has no name in `old`, such as a combination of flags.
  [[nodiscard]] Result<Value> unnamed_number(const Shape& old, const Shape& now,
                                             const Value& number) const;

  /// The position in the variant `now` of the alternative that `old` calls `label`.
  Result<std::size_t> alternative(const Shape& old, const Shape& now, const std::string& label);

  /// The one alternative of `now` that is the type `old`, for a field that has become a variant.
  [[nodiscard]] std::optional<std::size_t> alternative_holding(const Shape& old,
                                                               const Shape& now) const;

 private:
  [[nodiscard]] Result<Value> combination(const Shape& old, const Shape& now,
                                          const Value& number) const;

  const Registry& saved_;
  const Evolution& evolution_;
  /// By old and new variant: the new position of each old alternative.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::optional<std::size_t>>>
      positions_;
};

}  // namespace inlay::detail
