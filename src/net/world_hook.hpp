#pragma once

#include <inlay/core/world.hpp>

namespace inlay::detail {

/// While it exists, a world tells it of ticks, restores and loads. It may outlive the world.
class WorldHook {
 public:
  using Notify = Function<void(const Occurrence&)>;

  WorldHook(World& world, Notify notify);
  WorldHook(const WorldHook&) = delete;
  WorldHook& operator=(const WorldHook&) = delete;
  ~WorldHook();

 private:
  StorageRef storage_;
  Notify notify_;
};

}  // namespace inlay::detail
