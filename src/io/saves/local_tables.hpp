// The table of a system's Local is an ordinary resource, so saves need no format of their own for
// it. Its name says whose it is and what type it has: "inlay::Local::main::wave::0::i32". In the
// names of the schedule and the system, a byte that no table's name may have is a colon and two hex
// digits.
#pragma once

#include <optional>
#include <string>

#include "io/internal/tables.hpp"

namespace inlay::detail {

/// The table of a column whose role is TypeRole::system_local. Fails if it cannot be saved.
Result<Table> local_table_of(const Registry& registry, ColumnView column);

/// The table that a saved name stands for after the game's renames. Empty if it is no Local's name,
/// or has been dropped, or the schema lacks its type.
std::optional<Table> find_local_table(const Registry& registry, const std::string& name);

/// The name of a Local's type within the name of its table. Empty for any other name.
std::string type_of_local_table(std::string_view name);

}  // namespace inlay::detail
