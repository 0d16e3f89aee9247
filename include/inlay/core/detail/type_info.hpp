// What the library knows about a component or resource type.
#pragma once

#include <inlay/core/detail/config.hpp>
#include <inlay/core/detail/heap_bytes.hpp>
#include <inlay/core/detail/spelling.hpp>
#include <inlay/core/traits.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <type_traits>
#include <typeinfo>

namespace inlay {
class Entity;
class World;
}  // namespace inlay

namespace inlay::detail {

struct LifecycleEvent;

/// Counts the users of something that a type made at run time depends on.
struct TypeOwner {
  void (*retain)(TypeOwner& self) noexcept = nullptr;
  void (*release)(TypeOwner& self) noexcept = nullptr;
};

/// What a type is to the library. Modules go by this, and never by a type's name.
enum class TypeRole : unsigned char {
  /// A component or a resource like any other.
  user,
  /// The component behind World::name.
  name,
  /// The source's end of a relation.
  link,
  /// The library's own state on an entity: a child's place in the hierarchy, a change mark, or a
  /// client's mark on a copy.
  bookkeeping,
  /// The same, but it can be worked out from other columns, so saves and hashes leave it out.
  derived,
  /// A queue of a user's events, or of notices about a component.
  event_queue,
  notice_queue,
  /// A resource that belongs to one system. Its `subject` says which.
  system_local,
};

/// All that the kernel knows of a component or resource type. `type_info<T>` is one for a C++ type,
/// and Schema::define makes them at run time. A world keeps its own copy in the type's column.
///
/// Each trait is read here, in describe_type, and becomes a field. One that a host and its plugins
/// must agree on also goes into hash_layout, so that a disagreement is refused.
struct TypeInfo {
  std::string_view name;
  std::uint64_t name_hash = 0;
  /// Covers the name, the size, the alignment and the traits.
  std::uint64_t layout_hash = 0;
  /// An address that no other type in the same binary has.
  const void* anchor = nullptr;
  /// Tells the executable or shared library that holds `copy` and `destroy`.
  const void* binary = nullptr;
  /// Set where a type's name leaves out the function that it was declared in.
  const std::type_info* rtti = nullptr;
  /// See `wants_arrays`. A world's own copy keeps the value that it had then.
  const bool* wants_arrays = nullptr;
  std::size_t size = 0;
  std::size_t align = 1;
  bool tag = false;
  bool indirect = false;
  bool transient = false;
  bool aliased = false;
  bool copyable = false;
  /// memcpy copies it, and it needs no destructor.
  bool bitwise = false;
  /// Another source file may have a different type of this name. From `Traits<T>::local`, or
  /// worked out from the name for a world's own copy.
  bool local = false;
  /// See `follows`.
  bool lost_on_write = false;
  /// From `Traits<T>::role`.
  TypeRole role = TypeRole::user;
  /// For a link or a queue, the name of its relation or event, from `Traits<T>::Subject`.
  std::string_view subject;
  /// Null if bitwise or not copyable.
  void (*copy)(const TypeInfo& type, void* to, const void* from) = nullptr;
  /// Null if there is nothing to do.
  void (*destroy)(const TypeInfo& type, void* value) noexcept = nullptr;
  /// How a module keeps its own components consistent, from `Traits<T>::on_leave`. It runs after
  /// every observer, just before the value goes. It runs no observer itself, and those of different
  /// types run in no set order.
  void (*on_leave)(World& world, const Entity& entity) = nullptr;
  /// The lifecycle hook of a module's own resource, from `Traits<T>::on_lifecycle`.
  void (*on_lifecycle)(World& world, const LifecycleEvent& event) = nullptr;
  /// For a tag that tracks changes to another type, from `Traits<T>::Follows`: an entity loses the
  /// tag when it loses that type or, if `lost_on_write`, when that is handed out mutable. Its name
  /// need only be unique among the tags that follow that type.
  const TypeInfo* follows = nullptr;
  /// For a type made at run time: held by every world and snapshot that knows the type, and the way
  /// from `copy` and `destroy`, which get a copy of this TypeInfo, to their context.
  TypeOwner* owner = nullptr;
  /// Estimates the heap that a value owns. Null where `copy` is.
  std::size_t (*heap_bytes)(const TypeInfo& type, const void* value) noexcept = nullptr;
};

constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) noexcept {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

constexpr std::uint64_t hash_text(std::string_view text) noexcept {
  std::uint64_t hash = text.size();
  for (const char letter : text) hash = mix_hash(hash, static_cast<unsigned char>(letter));
  return hash;
}

constexpr std::uint64_t hash_layout(const TypeInfo& type) noexcept {
  std::uint64_t hash = mix_hash(mix_hash(type.name_hash, type.size), type.align);
  const bool flags[] = {type.tag,     type.indirect, type.transient,
                        type.aliased, type.copyable, type.bitwise};
  for (const bool flag : flags) hash = mix_hash(hash, flag ? 2 : 1);
  return hash;
}

inline constexpr std::size_t largest_direct_size = 128;

template <class T>
constexpr bool is_storable =
    std::is_object_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> && !std::is_const_v<T> &&
    !std::is_volatile_v<T> && std::is_destructible_v<T>;

template <class T>
constexpr bool is_bitwise = std::is_trivially_copyable_v<T> && std::is_trivially_destructible_v<T>;

/// An empty type whose constructor or destructor does something needs a value to do it on.
template <class T>
constexpr bool is_tag = std::is_empty_v<T> && is_bitwise<T>;

template <class T>
constexpr bool is_indirect = [] {
  if constexpr (requires { Traits<T>::indirect; }) {
    return Traits<T>::indirect && !is_tag<T>;
  } else {
    return sizeof(T) > largest_direct_size && !is_tag<T>;
  }
}();

template <class T>
constexpr bool is_transient = requires { requires Traits<T>::transient; };

template <class T>
constexpr bool is_aliased = requires { requires Traits<T>::aliased; };

template <class T>
constexpr bool is_copyable =
    std::is_copy_constructible_v<T> && !requires { requires !Traits<T>::copyable; };

/// Set, as the program starts, for a type that each_block must not copy (see BlockArray).
template <class T>
inline bool wants_arrays = false;

/// Whether the inline paths may add and remove T without calling any of its code.
template <class T>
constexpr bool is_simple = is_bitwise<T> && !is_indirect<T>;

INLAY_PER_BINARY inline char binary_anchor;

/// Not const, so that no linker folds two of them into one.
template <class... Types>
inline char type_anchor;

template <class T>
constexpr const TypeInfo* type_info_address() noexcept;

template <class T>
void copy_construct(const TypeInfo&, void* to, const void* from) {
  // An error from this line means that T only claims to be copyable: see Traits::copyable.
  ::new (to) T(*static_cast<const T*>(from));
}

template <class T>
void move_construct(void* to, void* from) {
  ::new (to) T(static_cast<T&&>(*static_cast<T*>(from)));
}

template <class T>
std::size_t heap_bytes_at(const TypeInfo&, const void* value) noexcept {
  return detail::heap_bytes_of(*static_cast<const T*>(value));
}

/// Only what `same_type` compares, and the size. T need not be storable.
template <class T>
constexpr TypeInfo identify_type() noexcept {
  TypeInfo type;
  type.name = type_name<T>();
  type.name_hash = hash_text(type.name);
  type.anchor = &type_anchor<T>;
  type.binary = &binary_anchor;
#if !INLAY_NAMES_SHOW_FUNCTIONS && defined(__cpp_rtti)
  type.rtti = &typeid(T);
#endif
  type.size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  return type;
}

template <class T>
constexpr TypeInfo describe_type() noexcept {
  static_assert(is_storable<T>,
                "inlay: a component or resource is an object type, and not a pointer, a reference "
                "or a C array. Wrap it in a struct.");
  TypeInfo type;
  if constexpr (is_storable<T>) {
    type = identify_type<T>();
    type.align = alignof(T);
    type.tag = is_tag<T>;
    type.indirect = is_indirect<T>;
    type.transient = is_transient<T>;
    type.aliased = is_aliased<T>;
    type.copyable = is_copyable<T> && !is_transient<T>;
    type.bitwise = is_bitwise<T>;
    type.wants_arrays = &wants_arrays<T>;
    type.local = requires { requires Traits<T>::local; };
    type.layout_hash = hash_layout(type);
    if constexpr (requires { TypeRole{Traits<T>::role}; }) type.role = Traits<T>::role;
    if constexpr (requires { typename Traits<T>::Subject; }) {
      type.subject = type_name<typename Traits<T>::Subject>();
    }
    if constexpr (requires { &Traits<T>::on_leave; }) type.on_leave = &Traits<T>::on_leave;
    if constexpr (requires { &Traits<T>::on_lifecycle; })
      type.on_lifecycle = &Traits<T>::on_lifecycle;
    if constexpr (requires { typename Traits<T>::Follows; }) {
      type.follows = type_info_address<typename Traits<T>::Follows>();
      type.role = TypeRole::bookkeeping;
      type.lost_on_write = Traits<T>::lost_on_write;
    }
    if constexpr (is_copyable<T> && !is_transient<T> && !is_bitwise<T>) {
      type.copy = &copy_construct<T>;
      type.heap_bytes = &heap_bytes_at<T>;
    }
    if constexpr (!std::is_trivially_destructible_v<T>) {
      type.destroy = [](const TypeInfo&, void* value) noexcept { static_cast<T*>(value)->~T(); };
    }
  }
  return type;
}

template <class T>
inline constexpr TypeInfo type_info = describe_type<T>();

template <class T>
constexpr const TypeInfo* type_info_address() noexcept {
  return &type_info<T>;
}

/// What a world's caches know a type, or a list of types, by. The hash is added to the address so
/// that a plugin reloaded at the same address with another layout has another key.
INLAY_INLINE std::uint64_t cache_key(const void* anchor, std::uint64_t layout_hash) noexcept {
  return reinterpret_cast<std::uintptr_t>(anchor) + layout_hash;
}

/// Builds a T from `args` as a constructor call would, or else as an aggregate.
template <class T, class... Args>
INLAY_INLINE T* construct(void* place, Args&&... args) {
  if constexpr (std::is_constructible_v<T, Args...>) {
    return ::new (place) T(static_cast<Args&&>(args)...);
  } else if constexpr (requires { T{static_cast<Args&&>(args)...}; }) {
    return ::new (place) T{static_cast<Args&&>(args)...};
  } else {
    static_assert(sizeof(T) == 0,
                  "inlay: the component cannot be built from these arguments. Pass a move-only "
                  "value with std::move, and build one that cannot move with emplace or with<T>.");
    return nullptr;
  }
}

template <class... Types>
constexpr bool are_distinct = true;

template <class First, class... Rest>
constexpr bool are_distinct<First, Rest...> =
    (!std::is_same_v<First, Rest> && ...) && are_distinct<Rest...>;

}  // namespace inlay::detail
