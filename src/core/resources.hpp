#pragma once

#include <inlay/core/detail/type_info.hpp>

#include <cstdint>

namespace inlay::detail {

struct ValuesImage;
struct State;

/// What a column knows of its resource, beside the pointer in ColumnHead. The versions and the weak
/// reference work as those of BlockVersions do.
struct ResourceRecord {
  /// Later resources have higher numbers, and are destroyed first.
  std::uint64_t order = 0;
  std::uint64_t version = 0;
  ValuesImage* base = nullptr;
  std::uint64_t base_serial = 0;
  std::uint64_t base_version = 0;
};

/// Memory for one value, and how it is given back without a value in it, or with one. It remembers
/// its memory resource, since a load moves it to another world.
void* allocate_resource(const State& state, const TypeInfo& type);
void free_resource(const TypeInfo& type, void* place) noexcept;
void destroy_resource(const TypeInfo& type, void* value) noexcept;

/// False if there is none left.
bool remove_latest_resource(State& state) noexcept;

}  // namespace inlay::detail
