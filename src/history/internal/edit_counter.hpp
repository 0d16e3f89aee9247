#pragma once

#include <cstdint>

#include "core/internal/lifecycle.hpp"

namespace inlay::detail {

/// Counts the changes to a world that no tick's inputs explain: restores, loads and calls of
/// note_edit. A tick that a SyncTest runs again ends where it did before, so that is no edit.
class EditCounter {
 public:
  explicit EditCounter(const World& world)
      : hook_(world,
              {LifecycleEvent::world_reset, LifecycleEvent::edited, LifecycleEvent::rerun_beginning,
               LifecycleEvent::rerun_ended},
              [this](const LifecycleEvent& event) { notify(event.kind); }) {}

  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

 private:
  void notify(LifecycleEvent::Kind kind) noexcept {
    if (kind == LifecycleEvent::rerun_beginning) {
      ++reruns_;
    } else if (reruns_ == 0) {
      ++count_;
    } else if (kind == LifecycleEvent::rerun_ended) {
      --reruns_;
    }
  }

  std::uint64_t count_ = 0;
  std::uint32_t reruns_ = 0;
  LifecycleHook hook_;
};

}  // namespace inlay::detail
