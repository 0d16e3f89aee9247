// How to build and change the values of a type without knowing it in C++.
#pragma once

#include <inlay/core/detail/function.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace inlay::detail {

struct Shape;

/// An element of a set, which has no value, or of a map.
struct MapEntry {
  const void* key = nullptr;
  const void* value = nullptr;
};

/// Whether a custom type has accepted a proxy. A value that refuses one stays as it was.
struct Acceptance {
  bool accepted = false;
  /// The message of the exception by which `from` refused, if it did so that way.
  std::string reason = {};

  explicit operator bool() const noexcept { return accepted; }
};

/// Each is null where it does not apply, or would need a default constructor that is missing.
struct Operations {
  void (*construct)(const Shape& shape, void* place) = nullptr;
  void (*destroy)(const Shape& shape, void* value) noexcept = nullptr;
  /// The move constructor, only for a type that lacks `construct`.
  void (*move)(void* place, void* value) = nullptr;

  /// How many elements there are, or which alternative a variant holds.
  std::size_t (*count)(const void* value) = nullptr;
  /// An element of a list or an optional, or what a variant holds.
  void* (*item)(const Shape& shape, const void* value, std::size_t position) = nullptr;
  /// Replaces the contents with this many default elements, or with this alternative. A set or a
  /// map takes only zero, and so does any container that has `insert`.
  void (*reset)(const Shape& shape, void* value, std::size_t count) = nullptr;
  /// For a variant that lacks `reset`: moves `held` in. Unless `built`, it constructs the variant.
  void (*emplace)(void* value, std::size_t alternative, void* held, bool built) = nullptr;

  /// For a set, a map or a linked list.
  void (*list_entries)(const void* value, std::vector<MapEntry>& entries) = nullptr;
  /// Moves from both. False if the key is taken. A list or an optional has it only if its element
  /// has no default constructor, and takes that as the key.
  bool (*insert)(const Shape& shape, void* value, void* key, void* mapped) = nullptr;
  /// Lets `change(context, key, mapped)` alter each entry, keys too. False if keys became equal, so
  /// that entries were lost.
  bool (*rekey)(void* value, void (*change)(void*, void*, void*), void* context) = nullptr;

  /// For a custom type. Both arguments are live values.
  Function<void(const void* value, void* proxy)> to_proxy;
  Function<Acceptance(void* value, void* proxy)> from_proxy;
  /// The same into raw memory, for a custom type that lacks `construct`.
  Function<Acceptance(void* place, void* proxy)> construct_from_proxy;
};

}  // namespace inlay::detail
