// Where the page's states come from: a running game, or a file.
#pragma once

#include <inlay/inspect.hpp>

#include "inspect/api.hpp"

namespace inlay::detail {

/// A world that no game is using. It is good until the source's next `open` on that side.
struct Scene {
  World& world;
  const Schema& schema;
  std::uint64_t tick = 0;
};

class LiveGame;

/// The server's threads call it one at a time.
class SceneSource {
 public:
  virtual ~SceneSource() = default;

  /// Those that `open` takes, in order. Never empty.
  virtual std::vector<std::uint64_t> ticks() = 0;

  /// Without a tick, the latest. `side` is 0, or 1 for a second one to compare with. Throws Error
  /// if there is no such tick.
  virtual Scene open(std::optional<std::uint64_t> tick, std::size_t side) = 0;

  /// Null for a file.
  virtual LiveGame* game() noexcept { return nullptr; }
};

std::unique_ptr<SceneSource> save_source(OpenedSave save);
std::unique_ptr<SceneSource> recording_source(Recording recording);

// browse.cpp and map.cpp

std::string list_entities(const Scene& scene, const Arguments& arguments);
std::string show_entity(const Scene& scene, const Arguments& arguments);
std::string list_resources(const Scene& scene, const Arguments& arguments);
std::string describe_types(const Scene& scene, const Arguments& arguments);
std::string list_points(const Scene& scene, const Arguments& arguments);
std::string pick_point(const Scene& scene, const Arguments& arguments);

/// The paths of the fields that have an x and a y, of the components that some entity has.
std::vector<std::string> position_fields(const Scene& scene);

// reports.cpp

std::string report_memory(const World& world, const Schema& schema);
std::string report_systems(const Schedule* schedule);

// edits.cpp

/// Carries out the call of this name, and returns its answer. Empty if there is no such edit.
using Edit = std::function<std::string(World&, const Schema&, const Blueprints*, const Arguments&)>;
Edit find_edit(std::string_view name);

}  // namespace inlay::detail
