#pragma once

#include "core/state.hpp"

namespace inlay::detail {

/// Memory for one value of the column's type, and how it is given back with or without a value.
void* allocate_resource(const Column& column);
void free_resource(const Column& column, void* place) noexcept;
void destroy_resource(const Column& column, void* value) noexcept;

/// False if there is none left.
bool remove_latest_resource(State& state) noexcept;

}  // namespace inlay::detail
