// The work behind the API's calls, by the file that does it. Each returns its answer, and throws
// Error to refuse. docs/inspector.md lists the arguments and answers.
#pragma once

#include <inlay/sql.hpp>

#include "inspect/source.hpp"

namespace inlay::detail {

// browse.cpp

JsonDoc list_entities(const WorldAtTick& view, const Arguments& arguments);
JsonDoc show_entity(const WorldAtTick& view, const Arguments& arguments);
JsonDoc list_resources(const WorldAtTick& view, const Arguments& arguments);
JsonDoc describe_types(const WorldAtTick& view, const Arguments& arguments);
JsonDoc list_dependents(const World& world, const Schema& schema, Entity entity);

// fields.cpp

/// The type as the game declared it, with its hints.
const Shape* declared_shape(const WorldAtTick& view, const Shape* shape);

/// A component or a resource as a tree of its fields and elements, with all that an editor needs.
JsonDoc describe_fields(const WorldAtTick& view, const Shape& shape, const void* value);

// map.cpp

JsonDoc list_points(const WorldAtTick& view, const Arguments& arguments);
JsonDoc pick_point(const WorldAtTick& view, const Arguments& arguments);

/// The paths of the fields that have an x and a y, of the components that some entity has.
std::vector<std::string> position_fields(const WorldAtTick& view);

/// Has a blueprint set the `field` of the arguments to their `x` and `y`.
void set_position(Blueprint& blueprint, const Schema& schema, const Arguments& arguments);

// queries.cpp

JsonDoc list_differences(const WorldAtTick& from, const WorldAtTick& to,
                         const Arguments& arguments);
JsonDoc json_rows(const SqlRows& result, std::uint64_t tick);

/// One point of a chart: the number at a `path`, or the first value of an `sql` query.
JsonDoc sample_value(const WorldAtTick& view, const Arguments& arguments, const SqlOptions& limits);

// reports.cpp

JsonDoc report_memory(const World& world, const Schema& schema);
JsonDoc report_systems(const Schedule& schedule);

// edits.cpp

bool is_edit(std::string_view name);

/// As in "destroy 41v3".
std::string describe_edit(std::string_view name, const Arguments& arguments);

JsonDoc apply_edit(std::string_view name, const Arguments& arguments, World& world,
                   const Schema& schema, const Blueprints* blueprints);

}  // namespace inlay::detail
