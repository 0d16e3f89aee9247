// How a module learns of a world's ticks, restores and loads. Each world has one list of lifecycle
// hooks. An object joins it through a LifecycleHook, and a resource through
// `Traits<T>::on_lifecycle`. Hooks run in no set order.
#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/core/world.hpp>

#include <initializer_list>

namespace inlay::detail {

/// While it exists, the world calls it for the chosen kinds of event. It follows a world that is
/// moved, may outlive it, and may be destroyed on any thread.
class LifecycleHook {
 public:
  template <class F>
  LifecycleHook(const World& world, std::initializer_list<LifecycleEvent::Kind> kinds, F callback)
      : world_(Internals::storage(world)), callback_(std::move(callback)) {
    connect(kinds);
  }
  LifecycleHook(const LifecycleHook&) = delete;
  LifecycleHook& operator=(const LifecycleHook&) = delete;
  ~LifecycleHook();

 private:
  void connect(std::initializer_list<LifecycleEvent::Kind> kinds);

  StorageRef world_;
  Function<void(const LifecycleEvent&)> callback_;
};

/// Calls every hook that asked for this kind of event.
void run_hooks(World& world, const LifecycleEvent& event);

/// Whether a schedule is in the middle of a system.
bool is_in_system(const World& world) noexcept;

}  // namespace inlay::detail
