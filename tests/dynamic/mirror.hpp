// A module as an outsider would write it: it uses only public headers, and names no component type.
#pragma once

#include <inlay/dynamic.hpp>

#include <cstddef>
#include <unordered_map>
#include <vector>

namespace outside {

/// How many things one sync has sent.
struct Traffic {
  std::size_t spawns = 0;
  std::size_t destroys = 0;
  /// Components and resources that were set or removed.
  std::size_t values = 0;
  /// Sources whose links were sent.
  std::size_t links = 0;
  std::size_t names = 0;
  /// Children that were placed or made roots.
  std::size_t children = 0;

  bool operator==(const Traffic&) const = default;
};

/// Keeps one world a copy of another, for the types that a schema has when the mirror is made. The
/// copies have handles of their own. A handle whose entity has no copy becomes null.
class Mirror {
 public:
  Mirror(inlay::World& from, const inlay::Schema& schema, inlay::World& to);

  /// Sends what has changed since the last call.
  Traffic sync();

  /// Null if it has none.
  [[nodiscard]] inlay::Entity copy_of(inlay::Entity original) const;

 private:
  struct Tracked {
    const inlay::Type* type;
    inlay::dynamic::Tracker tracker;
  };

  struct TrackedResource {
    const inlay::Type* type;
    inlay::dynamic::ResourceTracker tracker;
  };

  [[nodiscard]] inlay::dynamic::Object translated(inlay::dynamic::ConstRef value) const;
  template <class Send>
  std::size_t send_changes(inlay::dynamic::Tracker& tracker, Send send);
  void send_entities(Traffic& sent);
  void send_hierarchy(Traffic& sent);

  inlay::World& from_;
  inlay::World& to_;
  inlay::dynamic::Tracker entities_;
  inlay::dynamic::Tracker names_;
  inlay::dynamic::Tracker hierarchy_;
  std::vector<Tracked> components_;
  std::vector<Tracked> relations_;
  std::vector<TrackedResource> resources_;
  std::unordered_map<inlay::Entity, inlay::Entity> copies_;
};

}  // namespace outside
