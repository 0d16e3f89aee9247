#pragma once

#include <inlay/io/opened_save.hpp>

#include <memory>
#include <vector>

namespace inlay {

namespace detail {

struct RecordingIndex;

/// A place between two ticks in a recording's file.
struct RecordingCursor {
  /// The next tick is the first from here on.
  std::uint64_t offset = 0;
  /// Where the latest inputs are, which that tick may repeat.
  std::uint64_t inputs = 0;
};

}  // namespace detail

/// What a Recorder wrote. It keeps the file open and reads it as needed, so memory follows one
/// keyframe, however long the recording is. It needs none of the game's code. Copies are cheap, and
/// any thread may use one.
class Recording {
 public:
  /// Checks all of the file. One that was cut short opens up to its last whole tick, and any other
  /// damage fails. The options apply to each keyframe and each tick's inputs, and limit the whole
  /// only of a pipe, which is read into memory.
  static Result<Recording> open(const std::filesystem::path& path, const LoadOptions& options = {});
  static Result<Recording> open_bytes(std::string bytes, const LoadOptions& options = {});

  /// The state before the first tick was run, and the state after the last.
  [[nodiscard]] std::uint64_t first_tick() const noexcept;
  [[nodiscard]] std::uint64_t last_tick() const noexcept;

  /// Whether Recorder::finish ended it.
  [[nodiscard]] bool finished() const noexcept;

  /// RecordOptions::note.
  [[nodiscard]] const std::string& note() const noexcept;

  /// The ticks at which it holds the whole world, in order.
  [[nodiscard]] std::vector<std::uint64_t> keyframes() const;

  /// Fails, naming the nearest, unless there is one at exactly this tick.
  [[nodiscard]] Result<OpenedSave> open_keyframe(std::uint64_t tick) const;

 private:
  friend class Playback;
  explicit Recording(std::shared_ptr<const detail::RecordingIndex> index) noexcept
      : index_(std::move(index)) {}

  std::shared_ptr<const detail::RecordingIndex> index_;
};

}  // namespace inlay
