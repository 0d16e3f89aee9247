#pragma once

#include <inlay/core.hpp>

#include <optional>
#include <utility>

#include "core/scene.hpp"

namespace bench {
namespace {

class InlayWorld {
 public:
  using Handle = inlay::Entity;
  using Snapshot = std::optional<inlay::Snapshot>;

  template <class... Ts>
  Handle spawn(Ts... values) {
    return world_.spawn(std::move(values)...);
  }

  template <class... Ts>
  std::vector<Handle> spawn_many(std::size_t count, Ts... values) {
    return world_.spawn_many(count, values...);
  }

  template <class... Ts>
  Handle spawn_tagged(unsigned tags, Ts... values) {
    auto builder = world_.build();
    (builder.with(values), ...);
    for_each_tag(tags, [&](auto tag) { builder.with(tag); });
    return builder.spawn();
  }

  void destroy(Handle entity) { world_.destroy(entity); }
  std::size_t size() { return world_.query<const Position>().count(); }

  template <class T>
  void add(Handle entity, T value) {
    world_.set(entity, value);
  }

  template <class T>
  void remove(Handle entity) {
    world_.remove<T>(entity);
  }

  template <class T>
  const T& get(Handle entity) {
    return world_.get<T>(entity);
  }

  template <class T>
  T& edit(Handle entity) {
    return world_.edit<T>(entity);
  }

  template <class T>
  bool has(Handle entity) {
    return world_.has<T>(entity);
  }

  template <class... Terms>
  auto query() {
    return world_.query<Terms...>();
  }

  void save(Snapshot& snapshot) {
    snapshot.reset();
    snapshot = world_.snapshot();
  }

  void restore(const Snapshot& snapshot) { world_.restore(*snapshot); }

  inlay::World& inner() { return world_; }

 protected:
  inlay::World world_;
};

}  // namespace
}  // namespace bench
