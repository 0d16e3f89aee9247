#pragma once

#include <inlay/schedule/event_tap.hpp>

#include <mutex>

#include "inspect/source.hpp"

namespace inlay::detail {

/// Shows the keyframes of a recording. A save is a file with one state, which is always open.
class FileSource final : public WorldSource {
 public:
  explicit FileSource(OpenedSave save) : ticks_{{tick_of(save.world)}} {
    opened_[0] = std::move(save);
  }
  explicit FileSource(Recording recording) : recording_(std::move(recording)) {
    for (const std::uint64_t tick : recording_->keyframes()) ticks_.push_back({tick, tick});
  }

  std::vector<KeptTick> ticks() override { return ticks_; }

  WorldAtTick open(std::optional<std::uint64_t> tick, Side side) override {
    const std::uint64_t wanted = tick.value_or(ticks_.back().tick);
    if (!recording_ && wanted != ticks_[0].tick)
      fail("the save has only tick " + std::to_string(ticks_[0].tick) + '.');
    if (recording_ && (!opened_[side] || opened_ticks_[side] != wanted)) {
      const std::lock_guard lock(recording_mutex_);
      opened_[side] = *recording_->open_keyframe(wanted);
      opened_ticks_[side] = wanted;
    }
    const OpenedSave& save = *opened_[recording_ ? side : 0];
    return {save.world, save.schema, save.schema, wanted};
  }

 private:
  std::vector<KeptTick> ticks_;
  std::mutex recording_mutex_;
  std::optional<Recording> recording_;
  std::optional<OpenedSave> opened_[2];
  std::uint64_t opened_ticks_[2] = {};
};

}  // namespace inlay::detail
