// The one way to read a value whose C++ type is not known. The order never depends on addresses or
// on the standard library, and padding is never seen.
#pragma once

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// A custom type is visited as the type that it is read as.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// The fast path: `count` neighbouring values of a type whose Facts are plain. Returning true
  /// says that they have been dealt with, through Facts::runs, and need not be taken apart.
  virtual bool plain(const Shape& /*shape*/, const void* /*values*/, std::size_t /*count*/) {
    return false;
  }

  virtual void scalar(const Shape& shape, const void* value) = 0;

  /// Any other value is a call to `open`, then `next` before each part, then `close`. `count` is
  /// how many fields, elements or entries it has, or which alternative a variant holds. Each entry
  /// of a map is two parts, and a variant is one.
  virtual void open(const Shape& shape, std::size_t count) = 0;
  virtual void next(const Shape& /*shape*/, std::size_t /*position*/) {}
  virtual void close(const Shape& /*shape*/) {}
};

/// Throws on a type that has not been described.
void walk(const Shape& shape, const void* value, Visitor& visitor);

Value value_of(const Shape& shape, const void* value);

/// The same for a value of a save's own types. Each part remembers its type: see Upgrade.
Value saved_value_of(const Shape& shape, const void* value);

/// Whether an optional holds another directly. Null would then stand for two states, so the Value
/// of one that is not empty goes in a List if it is null, or is such a List already.
inline bool holds_optional(const Shape& optional) noexcept {
  return written_as(inner_of(optional)).kind == Form::optional;
}
bool is_wrapped_null(const Value& value) noexcept;

using EntityChange = Function<void(Entity&)>;

/// Calls `change_key` on every handle that is part of a set's or a map's key, and `change` on every
/// other. False if that made keys equal, so that entries were lost.
bool change_entities(const Shape& shape, void* value, const EntityChange& change,
                     const EntityChange& change_key);
inline bool change_entities(const Shape& shape, void* value, const EntityChange& change) {
  return change_entities(shape, value, change, change);
}

// One level of a value, for code that goes only part of the way down.

/// Says how to describe a type whose fields are unknown.
std::string why_opaque(const Shape& shape);
void require_described(const Shape& shape);

/// How many elements an array, a list or an optional has, and where one is.
std::size_t length_of(const Shape& shape, const void* value);
void* element_of(const Shape& shape, const void* value, std::size_t position);

/// Which alternative a variant holds. Throws if an exception has left it with none.
std::size_t alternative_of(const Shape& shape, const void* value);

/// What a variant's alternative is called: its type's name if that tells it apart, else its number.
std::string alternative_name(const Shape& shape, std::size_t alternative);

/// The entries of a set or a map, in its own order if it has one, and otherwise sorted.
std::vector<MapEntry> entries_of(const Shape& shape, const void* value);

inline void* field_of(const Field& field, const void* record) noexcept {
  return const_cast<char*>(static_cast<const char*>(record)) + field.offset;
}

/// Whether build_default can make one: it has a default constructor, or is only bytes, and
/// none of those are const members or references that reading it would leave as zero.
bool has_default(const Shape& shape) noexcept;
/// Without a constructor, every byte is zero: see ZeroFilled.
void build_default(const Shape& shape, void* place);
/// The type has a TypeInfo. One that cannot be copied starts as its default, and takes each field.
void build_copy(const Shape& shape, void* place, const void* original);
void destroy_default(const Shape& shape, void* value) noexcept;

/// A value on the heap.
class Scratch {
 public:
  /// The default value. The type has one.
  explicit Scratch(const Shape& shape);
  /// A copy, as build_copy makes it.
  Scratch(const Shape& shape, const void* original);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] void* get() const noexcept { return place_; }

 private:
  const Shape& shape_;
  void* place_;
  bool copied_;
};

/// What a custom value is read as.
class Proxy : public Scratch {
 public:
  /// A null `value` gives the default of the other type.
  Proxy(const Shape& custom, const void* value) : Scratch(inner_of(custom)) {
    if (value != nullptr) custom.operations.to_proxy(value, get());
  }
};

}  // namespace inlay::detail
