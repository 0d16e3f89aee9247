// Giving a type that was made at run time another layout, while a world holds its values.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>

#include <span>

#include "support/problem.hpp"

namespace inlay::detail {

/// Builds a value of the new layout from an old one. After a problem, it has built nothing.
using Converter = Function<Outcome(void* place, const void* old)>;
using ConverterFactory = Converter (*)(const TypeInfo& from, const TypeInfo& to);

/// Converts the components and resources of each type that the world holds with another layout, or
/// fails and changes nothing. Like a restore, that discards pending commands and runs on_reset.
/// From then on the world refuses the old layouts, and `restore` converts snapshots that have them.
Result<void> change_layouts(World& world, std::span<const TypeInfo* const> types,
                            ConverterFactory make_converter);

}  // namespace inlay::detail
