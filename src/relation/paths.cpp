#include <inlay/relation/hierarchy.hpp>

#include <utility>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "support/text.hpp"

namespace inlay {
namespace {

struct PathStep {
  std::string name;
  /// Null unless the step spells a handle, with no backslash.
  Entity handle;
};

std::vector<PathStep> split_path(std::string_view path) {
  std::vector<PathStep> steps;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::size_t start = i;
    std::string name;
    for (; i < path.size() && path[i] != '/'; ++i) {
      name += path[path[i] == '\\' && i + 1 < path.size() ? ++i : i];
    }
    if (name.empty()) continue;
    const auto handle = detail::parse_entity(path.substr(start, i - start));
    steps.push_back({std::move(name), handle.value_or(Entity{})});
  }
  return steps;
}

/// Appends the children of `above`, or with null the roots, that a step stands for. An unnamed one
/// with that handle comes before those that only have it for a name.
void add_matches(Relations world, Entity above, const PathStep& step,
                 std::vector<Entity>& matches) {
  const detail::Storage& storage = storage_of(world);
  if (storage.is_alive(step.handle) && name_of(storage, step.handle).empty() &&
      parent(world, step.handle) == above) {
    matches.push_back(step.handle);
  }
  if (above) {
    for (const Entity child : children(world, above)) {
      if (name_of(storage, child) == step.name) matches.push_back(child);
    }
    return;
  }
  for (const Entity named : state_of(storage).names.find_all(storage, step.name)) {
    if (!parent(world, named)) matches.push_back(named);
  }
}

}  // namespace

Entity find_path(Relations world, std::string_view path, Entity start) {
  if (start && !storage_of(world).is_alive(start)) return {};
  // Names need not be unique, so every match of one step goes on to the next.
  std::vector<Entity> matches{start};
  for (const PathStep& step : split_path(path)) {
    for (const Entity above : std::exchange(matches, {})) add_matches(world, above, step, matches);
  }
  return matches.empty() ? Entity{} : matches.front();
}

std::string path_of(Relations world, Entity entity) {
  const detail::Storage& storage = storage_of(world);
  if (!storage.is_alive(entity)) fail_dead(storage, entity, "path_of");
  std::vector<Entity> ancestors;
  for (Entity at = entity; at; at = parent(world, at)) ancestors.push_back(at);
  std::string path;
  for (auto at = ancestors.rbegin(); at != ancestors.rend(); ++at) {
    if (!path.empty()) path += '/';
    const std::string_view name = name_of(storage, *at);
    if (name.empty()) path += to_string(*at);
    if (detail::parse_entity(name).value_or(Entity{})) path += '\\';
    for (const char letter : name) {
      if (letter == '/' || letter == '\\') path += '\\';
      path += letter;
    }
  }
  return path;
}

}  // namespace inlay
