// Reading, comparing and creating values whose C++ type is not known.
//
// `walk` shows a whole value to a Visitor, and is how every encoder, printer and hash reads one. It
// is built on ValueView, which opens one level of a value. Use that directly only to stop part of
// the way down, or to follow two values at once. The order of parts never depends on addresses or
// on the standard library, and padding is never seen. fill.hpp is the counterpart for writing.
#pragma once

#include <memory>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// Receives the parts of a value from `walk`, depth first. A custom type (see TypeBuilder::as) is
/// visited as the type that it is read as.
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

/// Whether JSON and SQL may show the value as null. An optional around such a value is shown as a
/// list of one, so that an empty optional looks different.
inline bool may_be_null(const Shape& shape) noexcept {
  return written_as(shape).kind == Form::optional || written_as(shape).kind == Form::entity;
}

using EntityChange = Function<void(Entity&)>;

/// Calls `change_key` on every handle that is part of a set's or a map's key, and `change` on every
/// other. False if that made keys equal, so that entries were lost.
bool change_entities(const Shape& shape, void* value, const EntityChange& change,
                     const EntityChange& change_key);
inline bool change_entities(const Shape& shape, void* value, const EntityChange& change) {
  return change_entities(shape, value, change, change);
}

/// Says that a record lacks a field, and suggests another.
std::string no_such_field(const Shape& record, std::string_view name);

/// Says where the schema has a type that has not been described, and how to describe it.
std::string why_opaque(const Shape& shape);
/// The first such type among a type's parts at any depth, or itself, or null.
const Shape* find_opaque(const Shape& shape);
inline void require_described(const Shape& shape) {
  if (shape.opaque) fail(why_opaque(shape));
}

/// How many elements an array, a list or an optional has, and where one is.
inline std::size_t length_of(const Shape& shape, const void* value) {
  return shape.kind == Form::array ? shape.extent : shape.operations.count(value);
}
inline void* element_of(const Shape& shape, const void* value, std::size_t position) {
  if (shape.kind != Form::array) return shape.operations.item(shape, value, position);
  return const_cast<char*>(static_cast<const char*>(value)) + position * inner_of(shape).bytes;
}

/// The same for a loop over all elements, which in a linked list would take quadratic time.
class Elements {
 public:
  Elements(const Shape& shape, const void* value) : shape_(shape), value_(value) {
    if (shape.linked) shape.operations.list_entries(value, linked_);
  }

  void* operator[](std::size_t position) const {
    return shape_.linked ? const_cast<void*>(linked_[position].key)
                         : element_of(shape_, value_, position);
  }

 private:
  const Shape& shape_;
  const void* value_;
  std::vector<MapEntry> linked_;
};

/// Which alternative a variant holds. Throws if an exception has left it with none.
std::size_t alternative_of(const Shape& shape, const void* value);

/// What a variant's alternative is called: its type's name if that tells it apart, else its number.
std::string alternative_name(const Shape& shape, std::size_t alternative);

inline bool has_entries(const Shape& shape) noexcept {
  return shape.kind == Form::set || shape.kind == Form::map;
}

/// Whether the elements are neighbours in memory.
inline bool is_contiguous(const Shape& shape) noexcept {
  return shape.kind == Form::array || (shape.kind == Form::list && shape.contiguous);
}

/// "[2]", as in a path.
inline std::string index_step(std::size_t position) { return '[' + std::to_string(position) + ']'; }

inline void* field_of(const Field& field, const void* record) noexcept {
  return const_cast<char*>(static_cast<const char*>(record)) + field.offset;
}

/// Whether build_default can make one: it has a default constructor, or is only bytes, and
/// none of those are const members or references that reading it would leave as zero.
bool has_default(const Shape& shape) noexcept;
/// Without a constructor, every byte is zero: see ZeroFilled.
void build_default(const Shape& shape, void* place);
/// The type has a TypeInfo. One that cannot be copied is built anew, and takes each field.
void build_copy(const Shape& shape, void* place, const void* original);
void destroy_default(const Shape& shape, void* value) noexcept;

/// Owns one temporary value of any type, on the heap.
class TemporaryValue {
 public:
  /// A copy of `original`, as build_copy makes it, or else the default value, which the type has.
  explicit TemporaryValue(const Shape& shape, const void* original = nullptr);
  TemporaryValue(const TemporaryValue&) = delete;
  TemporaryValue& operator=(const TemporaryValue&) = delete;
  ~TemporaryValue();

  [[nodiscard]] void* get() const noexcept { return place_; }

 private:
  const Shape& shape_;
  void* place_;
  bool copied_;
};

/// Has this thread call `hook` before it runs any converter that was given to TypeBuilder::as. The
/// hook may prevent that by throwing. Null removes it.
void set_converter_hook(void (*hook)()) noexcept;
void run_converter_hook();

/// A temporary value of the type that a custom type is read as.
class Proxy : public TemporaryValue {
 public:
  /// A null `value` gives the default of the other type.
  Proxy(const Shape& custom, const void* value) : TemporaryValue(proxy_shape(custom)) {
    if (value != nullptr) custom.operations.to_proxy(value, get());
  }

 private:
  static const Shape& proxy_shape(const Shape& custom) {
    if (custom.has_user_converter) run_converter_hook();
    return inner_of(custom);
  }
};

/// Where a value is, and its type.
struct ValueRef {
  const Shape* shape = nullptr;
  const void* value = nullptr;
};

/// One level of a value: its parts by position, numbered as for Visitor::next. A scalar has none. A
/// set or a map is in its own order if it has one, and is otherwise sorted. The view of a custom
/// value is the view of its Proxy, so such parts live only as long as the view.
class ValueView {
 public:
  /// Throws on a type that has not been described.
  explicit ValueView(ValueRef whole) : whole_(whole) {
    if (shape().kind == Form::custom || shape().opaque) resolve();
    count_ = shape().kind <= Form::record    ? shape().members.size()
             : shape().kind == Form::variant ? alternative_of(shape(), value())
                                             : length_of(shape(), value());
  }

  [[nodiscard]] const Shape& shape() const noexcept { return *whole_.shape; }
  [[nodiscard]] const void* value() const noexcept { return whole_.value; }
  /// As for Visitor::open.
  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  /// How many parts there are.
  [[nodiscard]] std::size_t size() const noexcept {
    return shape().kind == Form::variant ? 1 : shape().kind == Form::map ? 2 * count_ : count_;
  }

  ValueRef operator[](std::size_t position) const {
    if (has_entries(shape()) || shape().linked) return entry_part(position);
    if (shape().kind != Form::record) {
      return {&inner_of(shape(), shape().kind == Form::variant ? count_ : 0),
              element_of(shape(), value(), position)};
    }
    const Field& field = shape().members[position];
    return {&shape_of(*field.type), field_of(field, value())};
  }

  /// How a path names a field, the alternative, an element or an entry: ".x" or "[2]".
  [[nodiscard]] std::string step(std::size_t position) const;

 private:
  /// Replaces a custom value by its Proxy.
  void resolve();
  [[nodiscard]] ValueRef entry_part(std::size_t position) const;

  ValueRef whole_;
  std::size_t count_ = 0;
  /// Only the last one of a chain of custom types is needed.
  std::unique_ptr<Proxy> proxy_;
  /// Listed when the first one is asked for.
  mutable std::vector<MapEntry> entries_;
};

/// One side of a difference: a value, or nothing (no shape) if that side lacks the part. An entry
/// of a map has its key here and its value in `mapped`.
struct Operand : ValueRef {
  ValueRef mapped = {};
};

/// Told of each difference, with a path such as ".items[2]". It returns false to hear of no more.
using DifferenceHandler = Function<bool(const std::string& path, Operand left, Operand right)>;

/// Reports the innermost parts in which two values differ, in the order of a walk, and returns
/// false if it was told to stop. The types may differ and be of different registries: fields,
/// alternatives and enumerators are matched by name, and elements by position. Numbers are equal if
/// they have the same type and bits. `path` is put before each path.
bool compare_values(Operand left, Operand right, const std::string& path,
                    const DifferenceHandler& report);

}  // namespace inlay::detail
