// What can be told from a type's name, as `type_name` spells it on every compiler.
#pragma once

#include <string>
#include <string_view>

namespace inlay::detail {

/// Whether another source file could have a different type of the same name.
bool is_local_name(std::string_view name) noexcept;
/// Whether `std::type_info::name` says that its type was declared in a function.
bool is_local_rtti_name(std::string_view name) noexcept;

/// Without the scopes that source code cannot name: `Box<Hit>` for `{anonymous}::Box<main()::Hit>`.
std::string as_in_source(std::string_view name);

/// `Body` for `game::Body`, and for `game::Body<int>`.
std::string unqualified(std::string_view name);

}  // namespace inlay::detail
