#include <inlay/relation/hierarchy.hpp>

#include <algorithm>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "core/text.hpp"

namespace inlay {
namespace {

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> names(1);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '/') {
      if (!names.back().empty()) names.emplace_back();
    } else {
      names.back() += path[path[i] == '\\' && i + 1 < path.size() ? ++i : i];
    }
  }
  if (names.back().empty()) names.pop_back();
  return names;
}

bool answers_to(const detail::Storage& storage, Entity entity, const std::string& name) {
  const std::string_view own = name_of(storage, entity);
  return own.empty() ? to_string(entity) == name : own == name;
}

std::vector<Entity> roots_called(Relations world, const std::string& name) {
  const detail::Storage& storage = storage_of(world);
  std::vector<Entity> roots = state_of(storage).names.find_all(storage, name);
  const Entity unnamed = detail::parse_entity(name).value_or(Entity{});
  if (storage.is_alive(unnamed) && name_of(storage, unnamed).empty()) roots.push_back(unnamed);
  std::erase_if(roots, [&](Entity entity) { return static_cast<bool>(parent(world, entity)); });
  return roots;
}

}  // namespace

Entity find_path(Relations world, std::string_view path, Entity start) {
  const std::vector<std::string> names = split_path(path);
  if (names.empty()) return storage_of(world).is_alive(start) ? start : Entity{};
  // Names need not be unique, so every match of one step goes on to the next.
  std::vector<Entity> matches = start ? std::vector{start} : roots_called(world, names[0]);
  for (const std::string& name : std::span(names).subspan(start ? 0 : 1)) {
    std::vector<Entity> next;
    for (const Entity match : matches) {
      for (const Entity child : children(world, match)) {
        if (answers_to(storage_of(world), child, name)) next.push_back(child);
      }
    }
    matches = std::move(next);
  }
  return matches.empty() ? Entity{} : matches.front();
}

std::string path_of(Relations world, Entity entity) {
  const detail::Storage& storage = storage_of(world);
  if (!storage.is_alive(entity)) fail_dead(storage, entity, "path_of");
  std::vector<Entity> line;
  for (Entity at = entity; at; at = parent(world, at)) line.push_back(at);
  std::string path;
  for (auto at = line.rbegin(); at != line.rend(); ++at) {
    if (!path.empty()) path += '/';
    if (name_of(storage, *at).empty()) path += to_string(*at);
    for (const char letter : name_of(storage, *at)) {
      if (letter == '/' || letter == '\\') path += '\\';
      path += letter;
    }
  }
  return path;
}

}  // namespace inlay
