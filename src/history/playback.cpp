#include <inlay/history/playback.hpp>

#include <algorithm>

#include "history/internal/inputs.hpp"
#include "history/recording_index.hpp"
#include "io/internal/save.hpp"
#include "support/attempt.hpp"
#include "support/files.hpp"

namespace inlay {

using namespace detail;

namespace {

constexpr std::uint64_t ticks_per_seek_point = 32;
constexpr std::size_t most_seek_points = 8;

/// Whether the recorded world was put in another state on the way between two ticks.
bool has_jump_between(const RecordingIndex& index, std::uint64_t one, std::uint64_t other) {
  return std::ranges::upper_bound(index.jumps, one) != std::ranges::upper_bound(index.jumps, other);
}

}  // namespace

Playback::Playback(World& world, const Schema& schema, Recording recording, Step step)
    : world_(world, "Playback"),
      schema_(&schema),
      recording_(std::move(recording)),
      step_(std::move(step)),
      hasher_(world, schema) {}

Result<Playback> Playback::start(World& world, const Schema& schema, Recording recording,
                                 Step step) {
  if (!step) fail("Playback::start: it needs the game's step.");
  Playback playback(world, schema, std::move(recording), std::move(step));
  const Result<void> loaded = playback.load_keyframe(playback.recording_.first_tick(), false);
  if (!loaded) return loaded.error();
  return playback;
}

Result<void> Playback::load_keyframe(std::uint64_t tick, bool same_entities) {
  const RecordingIndex& index = *recording_.index_;
  require_idle(*world_, "Playback");
  LoadOptions options = index.options;
  options.keep_transients = options.keep_transients || same_entities;
  Loader loader(index.place(tick), *world_, *schema_, options);
  Result<void> loaded = adopt_loaded(*world_, loader.finish(index.read_keyframe(tick, loader)));
  if (!loaded) return loaded;
  tick_ = tick;
  cursor_ = index.keyframes.at(tick).cursor;
  return {};
}

Result<void> Playback::check_hash(std::optional<std::uint64_t> recorded) {
  const RecordingIndex& index = *recording_.index_;
  if (!recorded || (diverged_at_ && *diverged_at_ <= tick_)) return {};
  const std::uint64_t found = hasher_.hash();
  if (found == *recorded) return {};
  diverged_at_ = tick_;
  return error_at(index.place(tick_), 0,
                  "the replay diverges here. The world's hash is " + hash_text(found) + ", and " +
                      hash_text(*recorded) + " was recorded.");
}

Result<void> Playback::step() {
  if (ended()) return {};
  const RecordingIndex& index = *recording_.index_;
  const Result<RecordedTick> recorded = index.read_tick(tick_, cursor_);
  if (!recorded) return recorded.error();
  const Result<Inputs> inputs =
      decode_inputs(recorded->inputs, registry_of(*schema_), index.options.max_bytes);
  if (!inputs) return error_at(index.place(tick_), 0, inputs.error().what());
  inputs->apply(*world_);
  step_(*world_);
  const bool jumps = std::ranges::binary_search(index.jumps, ++tick_);
  cursor_ = jumps ? index.keyframes.at(tick_).cursor : recorded->next;
  return jumps ? load_keyframe(tick_, false) : check_hash(recorded->hash);
}

Result<void> Playback::step_back() { return seek(tick_ - (tick_ != 0 ? 1 : 0)); }

// Starts from the nearest state at or before the tick, which is the present, a seek point or a
// keyframe, and runs forward. The last stretch leaves seek points for the next step back.
Result<void> Playback::seek(std::uint64_t tick) {
  tick = std::clamp(tick, recording_.first_tick(), recording_.last_tick());
  const std::uint64_t keyframe = std::prev(recording_.index_->keyframes.upper_bound(tick))->first;
  if (tick_ < keyframe || tick_ > tick) {
    const bool same_entities = !has_jump_between(*recording_.index_, tick_, tick);
    const auto after = seek_points_.upper_bound(tick);
    if (same_entities && after != seek_points_.begin() && std::prev(after)->first >= keyframe) {
      const auto& [its_tick, point] = *std::prev(after);
      world_->restore(point.state);
      tick_ = its_tick;
      cursor_ = point.cursor;
    } else if (Result<void> loaded = load_keyframe(keyframe, same_entities); !loaded) {
      return loaded;
    }
  }
  seek_points_.erase(seek_points_.upper_bound(tick), seek_points_.end());

  while (tick_ < tick) {
    if (tick_ % ticks_per_seek_point == 0 &&
        tick - tick_ <= most_seek_points * ticks_per_seek_point) {
      // A world that can be saved but not copied does without.
      static_cast<void>(
          catching([&] { seek_points_.emplace(tick_, SeekPoint{world_->snapshot(), cursor_}); }));
      if (seek_points_.size() > most_seek_points) seek_points_.erase(seek_points_.begin());
    }
    if (Result<void> stepped = step(); !stepped) return stepped;
  }
  return {};
}

}  // namespace inlay
