// The inside of a Type: enough to walk, build and change its values without the C++ type.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace inlay {
struct Envelope;
}

namespace inlay::detail {

class Registry;
struct Source;

/// An element of a set, which has no value, or of a map.
struct MapEntry {
  const void* key = nullptr;
  const void* value = nullptr;
};

/// Each is null where it does not apply, or would need a default constructor that is missing.
struct Operations {
  void (*construct)(const Shape& shape, void* place) = nullptr;
  void (*destroy)(const Shape& shape, void* value) noexcept = nullptr;

  /// How many elements there are, or which alternative a variant holds.
  std::size_t (*count)(const void* value) = nullptr;
  /// An element of a list or an optional, or what a variant holds.
  void* (*item)(const Shape& shape, const void* value, std::size_t position) = nullptr;
  /// Replaces the contents with this many default elements, or with this alternative. A set or a
  /// map takes only zero.
  void (*reset)(const Shape& shape, void* value, std::size_t count) = nullptr;

  void (*list_entries)(const void* value, std::vector<MapEntry>& entries) = nullptr;
  /// Moves from both. False if the key is taken.
  bool (*insert)(const Shape& shape, void* value, void* key, void* mapped) = nullptr;
  /// Lets `change(context, key, mapped)` alter each entry, keys too. False if keys became equal, so
  /// that entries were lost.
  bool (*rekey)(void* value, void (*change)(void*, void*, void*), void* context) = nullptr;
};

/// Changes a relation's links, for code that does not know its type.
struct RelationOperations {
  bool to_many = false;
  /// Null, as `sources` is, for a relation that is known only from a save.
  const TypeInfo* target_end = nullptr;
  /// Moves from `data`.
  void (*add)(World& world, Entity source, Entity target, void* data) = nullptr;
  /// `place` is among the source's links.
  void (*remove)(World& world, Entity source, std::uint32_t place) = nullptr;
  /// The list at a target's end, made if need be.
  std::vector<Source>& (*sources)(World& world, Entity target) = nullptr;
};

/// What a column holds on behalf of a type: its components and resource, its links, a queue of it
/// or of one of its notices, or a mark that tracks its changes.
enum class Keeping : unsigned char { values, links, events, added, changed, removed, mark };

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

struct Shape : Type {
  Shape() = default;

  Registry* registry = nullptr;
  /// Its position among the registry's shapes, from 1.
  std::uint32_t serial = 0;
  /// Empty for a type that is named after its parts.
  std::string own_name;
  std::string about;
  Form kind = Form::record;
  std::size_t bytes = 0;
  std::size_t align = 1;
  std::vector<Field> members;
  /// One for each value that has a name.
  std::vector<Enumerator> names;
  /// Further names, which are read and never written.
  std::vector<Enumerator> aliases;
  std::vector<const Type*> inner;
  /// For a variant made at run time: what its alternatives are called.
  std::vector<std::string> labels;
  std::size_t extent = 0;
  /// A set or map whose own order means nothing.
  bool unordered = false;
  bool repeats_keys = false;
  /// A list whose elements are neighbours.
  bool contiguous = false;
  /// A record whose fields are unknown until they are described by hand.
  bool opaque = false;
  bool described_by_hand = false;
  /// A record with fields that are members of one union.
  bool has_union = false;
  /// An enum with an `operator|` of its own.
  bool declares_flags = false;
  /// It has no default constructor, and members that only a constructor can set.
  bool needs_constructor = false;
  Operations operations;

  /// For a custom type. Both arguments are live values. `from_proxy` is false if it refuses one.
  Function<void(const void* value, void* proxy)> to_proxy;
  Function<bool(void* value, void* proxy)> from_proxy;

  /// Set for what can be a component, or a field of a type made at run time.
  const TypeInfo* info = nullptr;
  const RelationOperations* relation = nullptr;
  /// For a type that can be an event. It moves from `event`.
  void (*deliver)(World& world, void* event, const Envelope& envelope) = nullptr;
  /// By Keeping, where it applies: see companion_of.
  const Shape* kept[static_cast<std::size_t>(Keeping::mark) + 1] = {};
  /// For a record made at run time: a Record of what its fields start as.
  Value defaults;
  /// Use facts_of, which brings it up to date.
  mutable Facts facts;
};

inline const Shape& shape_of(const Type& type) noexcept { return static_cast<const Shape&>(type); }

/// The shape that a C++ type has in a registry, and whether it has only just been made.
std::pair<Shape*, bool> intern_shape(Registry& registry, const void* anchor,
                                     std::string_view spelling);

Shape& new_shape(Registry& registry);

/// Lists a type under a name, or under its own if that is empty. Throws if another has the name.
/// True the first time.
bool enrol(Shape& shape, const TypeInfo& info, std::string_view name);

void add_found_field(Shape& shape, std::string_view signature, const Shape& type,
                     std::size_t offset);
/// `list` has the name of each candidate value, or nothing, and a comma after each.
void add_found_names(Shape& shape, std::string_view list);
/// The same for neighbouring values. A value that has a name keeps it, and gains an alias.
void add_found_range(Shape& shape, std::string_view list, std::uint64_t first);

inline constexpr std::size_t unknown_offset = SIZE_MAX;

// Descriptions by hand. The first replaces what was found.
void add_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset);
void add_enumerator(Shape& shape, std::string_view name, std::int64_t value);
void make_custom(Shape& shape, const Shape& proxy);

}  // namespace inlay::detail
