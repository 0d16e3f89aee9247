#pragma once

#include <inlay/io/opened_save.hpp>

#include <memory>
#include <vector>

namespace inlay {

namespace detail {
struct RecordingIndex;
}

/// What a Recorder wrote, read into memory. It needs none of the game's code. Copies are cheap.
class Recording {
 public:
  /// A file that was cut short opens up to its last whole tick. Any other damage fails. The
  /// options limit the file, and each of its keyframes.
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
