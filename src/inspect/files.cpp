// Saves and recordings as sources of worlds.

#include <inlay/schedule/event_tap.hpp>

#include "inspect/source.hpp"

namespace inlay::detail {
namespace {

class SaveSource final : public WorldSource {
 public:
  explicit SaveSource(OpenedSave save) : save_(std::move(save)) {}

  std::vector<std::uint64_t> ticks() override { return {tick_of(save_.world)}; }

  WorldAtTick open(std::optional<std::uint64_t> tick, std::size_t) override {
    const std::uint64_t own = tick_of(save_.world);
    if (tick.value_or(own) != own) fail("the save has only tick " + std::to_string(own) + '.');
    return {save_.world, save_.schema, own};
  }

 private:
  OpenedSave save_;
};

class RecordingSource final : public WorldSource {
 public:
  explicit RecordingSource(Recording recording) : recording_(std::move(recording)) {}

  std::vector<std::uint64_t> ticks() override { return recording_.keyframes(); }

  WorldAtTick open(std::optional<std::uint64_t> tick, std::size_t side) override {
    const std::uint64_t wanted = tick.value_or(ticks().back());
    if (!opened_[side] || ticks_[side] != wanted) opened_[side] = *recording_.open_keyframe(wanted);
    return {opened_[side]->world, opened_[side]->schema, ticks_[side] = wanted};
  }

 private:
  Recording recording_;
  std::optional<OpenedSave> opened_[2];
  std::uint64_t ticks_[2] = {};
};

}  // namespace

std::unique_ptr<WorldSource> save_source(OpenedSave save) {
  return std::make_unique<SaveSource>(std::move(save));
}
std::unique_ptr<WorldSource> recording_source(Recording recording) {
  return std::make_unique<RecordingSource>(std::move(recording));
}

}  // namespace inlay::detail
