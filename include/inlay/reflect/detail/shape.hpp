// The inside of a Type, and the calls through which Schema's templates describe one.
#pragma once

#include <inlay/reflect/detail/operations.hpp>
#include <inlay/reflect/detail/world_binding.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inlay::detail {

class Registry;

/// Bytes of a plain value that are no padding.
struct ByteRun {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// What follows from a type's description and those of its parts.
struct Facts {
  /// Every value is numbers and handles at fixed places, which `runs` lists in the order of a walk.
  bool plain = false;
  bool has_entities = false;
  /// Among the parts that lie in place.
  bool has_bools = false;
  /// The fewest bytes that a value takes in a save. For a plain type, the sum of its runs.
  std::size_t packed = 0;
  std::vector<ByteRun> runs;
};

/// The description of one type: its form, its fields or parts, and their names. Shapes form a graph
/// that a Registry owns. Code that builds and changes values is in `operations`, how a world stores
/// the type is in `binding`, and what is worked out from the whole graph is cached in `facts`.
struct Shape : Type {
  Shape() = default;

  Registry* registry = nullptr;
  /// Its position among the registry's shapes, from 1.
  std::uint32_t serial = 0;
  /// Empty for a type that is named after its parts.
  std::string own_name;
  /// The compiler's full name for it. Empty for a type made at run time.
  std::string spelling;
  std::string about;
  /// For a duration or a time point: what its number counts, as in "milliseconds".
  std::string unit;
  Usage meant_as = Usage::unspecified;
  Form kind = Form::record;
  std::size_t bytes = 0;
  std::size_t align = 1;
  std::vector<Field> members;
  /// What TypeBuilder::skip has taken out of `members`.
  std::vector<Field> skipped;
  /// One for each value that has a name.
  std::vector<Enumerator> names;
  /// Further names, which are read and never written.
  std::vector<Enumerator> aliases;
  std::vector<const Type*> inner;
  /// For a variant made at run time: what its alternatives are called.
  std::vector<std::string> labels;
  std::size_t extent = 0;
  /// For the string that a char array is read as: that array's length.
  std::size_t capacity = 0;
  /// A set or map whose own order means nothing.
  bool unordered = false;
  bool repeats_keys = false;
  /// A list whose elements are neighbours.
  bool contiguous = false;
  /// A list in which `item` takes linear time.
  bool linked = false;
  /// A record whose fields are unknown until they are described by hand, or a pointer.
  bool opaque = false;
  /// An opaque type that can only be skipped: see is_field_type.
  bool unusable = false;
  /// memcpy copies it, and it needs no destructor.
  bool bitwise = false;
  /// Its default constructor leaves its numbers unset.
  bool starts_unset = false;
  bool described_by_hand = false;
  /// A record with fields that are members of one union.
  bool has_union = false;
  /// An enum with an `operator|` of its own.
  bool declares_flags = false;
  bool declares_quaternion = false;
  /// A custom type whose `to` and `from` are the user's, and not the library's.
  bool has_user_converter = false;
  /// A custom type that is read as a string of binary digits.
  bool is_bitset = false;
  /// A vector or a matrix, whose fields a protocol may also choose by position.
  bool indexed = false;
  /// It has no default constructor, and members that only a constructor can set.
  bool needs_constructor = false;
  /// For a record made at run time: a Record of what its fields start as.
  Value defaults;

  Operations operations;
  WorldBinding binding;
  /// Use facts_of, which brings it up to date.
  mutable Facts facts;
};

inline const Shape& shape_of(const Type& type) noexcept { return static_cast<const Shape&>(type); }

/// The shape that a C++ type has in a registry, and whether it has only just been made. `identity`
/// must outlive the registry.
std::pair<Shape*, bool> intern_shape(Registry& registry, const TypeInfo& identity);

Shape& new_shape(Registry& registry);

/// Lists a type under a name, or under its own if that is empty. Throws if another has the name.
/// True the first time.
bool register_type(Shape& shape, const TypeInfo& info, std::string_view name);

/// Names a pointer type, which is not listed because it cannot be a component.
void name_pointer(Shape& shape, std::string_view name);

void add_found_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset);
/// `list` has the name of each candidate value, or nothing, and a comma after each.
void add_found_names(Shape& shape, std::string_view list);
/// The same for neighbouring values. A value that has a name keeps it, and gains an alias.
void add_found_range(Shape& shape, std::string_view list, std::uint64_t first);

inline constexpr std::size_t unknown_offset = SIZE_MAX;

// Descriptions by hand. The first replaces what was found.
void add_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset);
void add_enumerator(Shape& shape, std::string_view name, std::int64_t value);
void make_custom(Shape& shape, const Shape& proxy);

/// The field that TypeBuilder's `call` names. Throws if there is none.
Field& field_for(Shape& shape, const char* call, std::string_view name);
void set_range(Shape& shape, std::string_view field, FieldRange range);
void skip_field(Shape& shape, std::string_view field);
void make_text(Shape& shape, std::string_view field);

/// The name of the unit that is `numerator / denominator` seconds.
std::string time_unit(std::intmax_t numerator, std::intmax_t denominator);

/// Whether it is the digits of a bitset of this size. It drops leading zeros that do not fit.
bool fit_bits(std::string& digits, std::size_t size);

}  // namespace inlay::detail
