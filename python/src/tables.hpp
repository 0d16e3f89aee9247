// Reading, spawning and writing many entities at once.
//
// A `table` is a dict from each component's name to its columns, as Columns takes them. Python has
// allocated every array, so none refers to the world.
#pragma once

#include <cstddef>
#include <vector>

#include "conversion.hpp"
#include "session.hpp"

namespace inlay::python {

/// How many entities have all of the components in `with`, and none of those in `without`. Disabled
/// ones count unless `without` names that tag.
std::size_t count_rows(const Session& session, const py::iterable& with,
                       const py::iterable& without);

/// Fills `handles`, which has an item for each such entity, and the columns.
void read_table(Session& session, const py::dict& table, const py::iterable& without,
                const py::buffer& handles);

/// Spawns all of the rows or none. Fields that have no column get their defaults.
std::vector<Entity> spawn_table(Session& session, const py::dict& table, std::size_t rows);

/// What a write does about an entity that lacks a component.
enum class Absent : unsigned char { refuse, add, skip };

/// Writes all of the rows or none. Only Absent::skip accepts a dead entity.
void write_table(Session& session, const py::dict& table, const py::buffer& handles, Absent absent);

}  // namespace inlay::python
