// Where the page's states come from: a running game, or a file.
#pragma once

#include <inlay/inspect.hpp>

#include "inspect/api.hpp"

namespace inlay::detail {

/// A world at one tick, which no game is using, so that a server thread may read it at leisure. It
/// is valid until its source's next `open` with the same `side`.
struct WorldAtTick {
  World& world;
  const Schema& schema;
  std::uint64_t tick = 0;
};

/// A save, a recording or a running game. The server's threads call it one at a time.
class WorldSource {
 public:
  virtual ~WorldSource() = default;

  /// The ticks that `open` takes, in order. Never empty.
  virtual std::vector<std::uint64_t> ticks() = 0;

  /// Without a tick, the latest. `side` is 0, or 1 for the second world of a diff. Throws Error
  /// if there is no such tick.
  virtual WorldAtTick open(std::optional<std::uint64_t> tick, std::size_t side) = 0;
};

// browse.cpp and map.cpp

JsonDoc list_entities(const WorldAtTick& view, const Arguments& arguments);
JsonDoc show_entity(const WorldAtTick& view, const Arguments& arguments);
JsonDoc list_resources(const WorldAtTick& view, const Arguments& arguments);
JsonDoc describe_types(const WorldAtTick& view, const Arguments& arguments);
JsonDoc list_points(const WorldAtTick& view, const Arguments& arguments);
JsonDoc pick_point(const WorldAtTick& view, const Arguments& arguments);

/// The paths of the fields that have an x and a y, of the components that some entity has.
std::vector<std::string> position_fields(const WorldAtTick& view);

// reports.cpp

JsonDoc report_memory(const World& world, const Schema& schema);
JsonDoc report_systems(const Schedule& schedule);

// edits.cpp

bool is_edit(std::string_view name);

/// Carries out the edit of this name, and returns its answer. Throws Error to refuse.
JsonDoc apply_edit(std::string_view name, const Arguments& arguments, World& world,
                   const Schema& schema, const Blueprints* blueprints);

}  // namespace inlay::detail
