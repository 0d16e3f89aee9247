#pragma once

namespace inlay {

/// Specialise this, before a type's first use, to change how Inlay treats it:
///
///     template <> struct inlay::Traits<GpuMesh> { static constexpr bool transient = true; };
///
/// Each member is an optional `static constexpr bool`:
///
/// - `transient`: local to this process, like a GPU handle. It is left out of kinds and snapshots.
///   restore keeps it on a handle that is alive on both sides, and keeps such a resource. A
///   load drops such components unless asked not to, and keeps such resources.
/// - `indirect`: whether values always sit in a pool, and never in arrays of 64. The default is
///   true above 128 bytes. Any other type is pooled where it is scattered, so few need it.
/// - `copyable`: set it false for a type that only claims to be copyable, such as one that holds
///   a `std::vector<std::unique_ptr<T>>`. snapshot refuses such a value unless it is transient.
/// - `aliased`: outside code writes through pointers that it kept, so every snapshot copies it.
///
/// It may also have `static std::size_t heap_bytes(const T&)`, which must not throw. That tells a
/// Timeline how much heap a copy owns, where it cannot see for itself, as with private members. It
/// is also used where T is part of another value.
///
/// For a position that Neighbours or Grid cannot read unaided, `coordinates(auto& position)`
/// returns its vector, or a `std::tie` of two or three numbers.
///
/// A relation's Traits derive from ToOne or ToMany. All other member names are reserved for Inlay.
template <class T>
struct Traits {};

}  // namespace inlay
