#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/history/hash.hpp>
#include <inlay/history/inputs.hpp>
#include <inlay/history/recording.hpp>

#include <map>
#include <optional>

namespace inlay {

/// Plays a recording in a world, by running the game's own step on the recorded inputs.
///
/// A call fails if the recording is damaged, or if the world does not have the recorded hash. The
/// error names the first such tick, and the world is left there. Playing may go on after that. It
/// follows a world that is moved. The schema must outlive it.
///
/// Transient components stay through a seek, as they do through World::restore. They are dropped,
/// as by `load`, at the start, and on passing a tick where the recorded game was loaded, restored
/// or edited, unless the recording was opened with LoadOptions::keep_transients.
///
///     const inlay::Recording recording = *inlay::Recording::open("race.replay");
///     inlay::Playback replay = *inlay::Playback::start(world, schema, recording, step);
///     while (!replay.ended()) replay.step().value();
class Playback {
 public:
  /// Loads the recording's first state into the world.
  static Result<Playback> start(World& world, const Schema& schema, Recording recording, Step step);

  /// Each goes one tick, and does nothing at that end of the recording.
  Result<void> step();
  Result<void> step_back();

  /// Goes to the nearest tick that the recording has, from the latest keyframe before it, or from
  /// the present if that is nearer.
  Result<void> seek(std::uint64_t tick);

  /// Steps unless it is paused: call it whenever the game would run a tick.
  Result<void> update() { return paused_ ? Result<void>() : step(); }
  void pause() noexcept { paused_ = true; }
  void resume() noexcept { paused_ = false; }
  [[nodiscard]] bool paused() const noexcept { return paused_; }

  [[nodiscard]] std::uint64_t tick() const noexcept { return tick_; }
  [[nodiscard]] bool ended() const noexcept { return tick_ == recording_.last_tick(); }
  [[nodiscard]] const Recording& recording() const noexcept { return recording_; }

  /// The earliest tick whose state has been found to differ from the recorded one.
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const noexcept { return diverged_at_; }

 private:
  Playback(World& world, const Schema& schema, Recording recording, Step step);
  Result<void> load_keyframe(std::uint64_t tick, bool same_entities);
  Result<void> check_hash(std::optional<std::uint64_t> recorded);

  struct SeekPoint {
    Snapshot state;
    detail::RecordingCursor cursor;
  };

  detail::WorldRef world_;
  const Schema* schema_;
  Recording recording_;
  Step step_;
  Hasher hasher_;
  std::uint64_t tick_ = 0;
  detail::RecordingCursor cursor_;
  bool paused_ = false;
  std::optional<std::uint64_t> diverged_at_;
  /// States that the latest seeks passed, so that stepping back is quick.
  std::map<std::uint64_t, SeekPoint> seek_points_;
};

}  // namespace inlay
