// What the modules above the kernel do with a TypeInfo.
//
// One that is made at run time must have its own anchor, and must either outlive every world and
// snapshot that holds a value of it, or set `owner`.
#pragma once

#include <inlay/core/snapshot.hpp>
#include <inlay/core/world.hpp>

#include <cstring>
#include <string>

namespace inlay::detail {

/// The component behind World::name.
struct Name {
  std::string text;
};

/// Whether two descriptions, perhaps from different binaries, are of one type.
bool same_type(const TypeInfo& left, const TypeInfo& right) noexcept;

inline bool is_queue(const TypeInfo& type) noexcept {
  return type.role == TypeRole::event_queue || type.role == TypeRole::notice_queue;
}

/// The C++ name that a user knows a type by: for a link or a queue, that of its relation or event.
inline std::string user_name_of(const TypeInfo& type) {
  return std::string(type.subject.empty() ? type.name : type.subject);
}

/// Has `check` see each type that the world has met, and from then on each before the world meets
/// it. It refuses a type by throwing. It replaces any earlier check.
void set_type_check(World& world, Function<void(const TypeInfo&)> check);

/// The memory resource of the world's options, for a world that is built to be adopted by it.
std::pmr::memory_resource* memory_of(const World& world) noexcept;

/// Builds a copy at `to`. The type is copyable.
inline void copy_value(const TypeInfo& type, void* to, const void* from) {
  if (type.bitwise) {
    std::memcpy(to, from, type.size);
  } else {
    type.copy(type, to, from);
  }
}

/// A resource this small is copied every time, so a write through a kept reference needs no touch.
inline bool is_always_copied(const TypeInfo& type) noexcept {
  return type.bitwise && type.size <= 256;
}

/// Bytes that a snapshot holds and `base`, which may be empty, does not, with what its values own.
std::size_t memory_beyond(const Snapshot& snapshot, const Snapshot& base) noexcept;

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::Name> {
  static constexpr bool indirect = true;
  static constexpr detail::TypeRole role = detail::TypeRole::name;
};
