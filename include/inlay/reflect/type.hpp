#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace inlay {
namespace detail {
struct Shape;
}

class Type;

enum class Form : unsigned char {
  boolean,
  signed_integer,
  unsigned_integer,
  real,
  enumeration,
  string,
  entity,
  /// A struct, a pair or a tuple.
  record,
  /// A C array or a std::array.
  array,
  /// A vector, a deque or a list.
  list,
  optional,
  variant,
  set,
  map,
  /// It is read and written as another type: see TypeBuilder::as.
  custom,
};

/// What a type is meant as, so that an editor offers it in the right places. Nothing enforces it,
/// though inlay::mpi looks for its messages among the events.
enum class Usage : unsigned char {
  unspecified,
  component,
  resource,
  event,
  /// It only occurs inside other types.
  part,
};

/// Both ends are included.
struct FieldRange {
  double low = 0;
  double high = 0;
};

struct Field {
  std::string name;
  const Type* type = nullptr;
  std::size_t offset = 0;

  // Hints for editors and tools. Properties, blueprints, SQL and loads do not enforce them.
  std::optional<FieldRange> range = {};
  std::string description = {};
  bool hidden = false;
  bool read_only = false;
};

struct Enumerator {
  std::string name;
  /// An unsigned value above the highest signed one wraps.
  std::int64_t value = 0;
};

/// What a Schema knows of one type. It lasts as long as that schema.
class Type {
 public:
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;

  /// Such as "Position", "f32" or "vector<string>".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const std::string& description() const noexcept;
  [[nodiscard]] Form form() const noexcept;
  [[nodiscard]] Usage usage() const noexcept;
  /// Whether it is a rotation: it is read as four floating-point numbers, and either
  /// TypeBuilder::quaternion or its name says so, as `glm::quat` and `Quaternion` do.
  [[nodiscard]] bool is_quaternion() const;
  /// Its sizeof.
  [[nodiscard]] std::size_t bytes() const noexcept;

  /// A record's, in order.
  [[nodiscard]] std::span<const Field> fields() const noexcept;

  /// Letter case is ignored where that is unambiguous. Null if there is none.
  [[nodiscard]] const Field* find_field(std::string_view name) const noexcept;

  /// An enumeration's, in order of value.
  [[nodiscard]] std::span<const Enumerator> enumerators() const noexcept;

  /// The types that it is made of: the element of an array, list, optional or set; a map's key and
  /// value; a variant's alternatives; an enumeration's integer; what a custom type is read as.
  [[nodiscard]] std::span<const Type* const> parts() const noexcept;

  /// An array's.
  [[nodiscard]] std::size_t length() const noexcept;

 private:
  friend struct detail::Shape;
  Type() = default;
  ~Type() = default;
};

}  // namespace inlay
