#pragma once

#include <inlay/core/world.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace inlay::detail {

/// A world's lifecycle hooks. core/internal/lifecycle.hpp says how to join the list.
class HookList {
 public:
  /// One bit for each LifecycleEvent::Kind.
  using Kinds = std::uint32_t;
  using Callback = Function<void(const LifecycleEvent&)>;

  /// Has the column's `on_lifecycle` called whenever it holds a resource.
  void add(const Column& column);
  void add(const Callback& callback, Kinds kinds);
  void remove(const Callback& callback) noexcept;

  [[nodiscard]] bool wants(LifecycleEvent::Kind kind) const noexcept {
    return (wanted_.load(std::memory_order_relaxed) >> kind & 1U) != 0;
  }

  void run(World& world, const LifecycleEvent& event);

 private:
  /// It has a column or a callback. One that was removed has no kinds, and its place is reused.
  struct Hook {
    Kinds kinds = 0;
    const Column* column = nullptr;
    const Callback* callback = nullptr;
  };

  void add(Hook hook);

  /// A LifecycleHook may come or go on another thread, or inside a hook.
  std::recursive_mutex mutex_;
  std::vector<Hook> hooks_;
  std::atomic<Kinds> wanted_{0};
};

}  // namespace inlay::detail
