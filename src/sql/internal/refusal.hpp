#pragma once

#include <string_view>

namespace inlay::detail {

/// The error of a statement that writes, from an Sql on a const World. No part of it has run.
inline constexpr std::string_view write_refusal = "this world can only be read.";

}  // namespace inlay::detail
