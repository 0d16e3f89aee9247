// How a recording is read. Opening one checks every chunk once, and keeps only where the keyframes
// are. Playback then loads a keyframe, and follows the tick chunks after it with a cursor.
#pragma once

#include <inlay/history/recording.hpp>

#include <map>

#include "history/chunks.hpp"

namespace inlay::detail {

class Loader;

/// One tick of a recording, and what was recorded of the state that it led to.
struct RecordedTick {
  std::string inputs;
  std::optional<std::uint64_t> hash;
  RecordingCursor next;
};

/// What is kept in memory of a recording: where its keyframes lie. The ticks up to the next
/// keyframe follow each one in the file, before any that a later jump undid.
struct RecordingIndex {
  struct Keyframe {
    ChunkHeader header;
    std::uint32_t checksum = 0;
    /// At the tick that follows it.
    RecordingCursor cursor;
  };

  RecordingIndex(std::string name, LoadOptions limits)
      : source(std::move(name)), options(std::move(limits)) {}

  std::string source;
  LoadOptions options;
  RecordingBytes bytes;

  std::string note;
  std::uint64_t first_tick = 0;
  std::uint64_t last_tick = 0;
  std::map<std::uint64_t, Keyframe> keyframes;
  /// The ticks of those keyframes that are jumps, in order.
  std::vector<std::uint64_t> jumps;
  bool finished = false;

  [[nodiscard]] std::string place(std::uint64_t tick) const {
    return source + ", tick " + std::to_string(tick);
  }

  /// Each fails if the file has been overwritten since it was opened.
  Result<void> read_keyframe(std::uint64_t tick, Loader& loader) const;
  Result<RecordedTick> read_tick(std::uint64_t tick, RecordingCursor cursor) const;
};

}  // namespace inlay::detail
