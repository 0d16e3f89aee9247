#pragma once

#include <inlay/schedule/event_tap.hpp>

#include "inspect/source.hpp"

namespace inlay::detail {

/// Shows the keyframes of a recording. A save is a file with one state, which is always open.
class FileSource final : public WorldSource {
 public:
  explicit FileSource(OpenedSave save) : ticks_{tick_of(save.world)} {
    opened_[0] = std::move(save);
  }
  explicit FileSource(Recording recording)
      : ticks_(recording.keyframes()), recording_(std::move(recording)) {}

  std::vector<std::uint64_t> ticks() override { return ticks_; }

  WorldAtTick open(std::optional<std::uint64_t> tick, std::size_t side) override {
    const std::uint64_t wanted = tick.value_or(ticks_.back());
    if (!recording_) {
      if (wanted != ticks_[0]) fail("the save has only tick " + std::to_string(ticks_[0]) + '.');
      side = 0;
    } else if (!opened_[side] || opened_ticks_[side] != wanted) {
      opened_[side] = *recording_->open_keyframe(wanted);
    }
    return {opened_[side]->world, opened_[side]->schema, opened_ticks_[side] = wanted};
  }

 private:
  std::vector<std::uint64_t> ticks_;
  std::optional<Recording> recording_;
  std::optional<OpenedSave> opened_[2];
  std::uint64_t opened_ticks_[2] = {};
};

}  // namespace inlay::detail
