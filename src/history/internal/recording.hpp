// The file of a recording: a header, and then chunks that are only ever appended. docs/formats.md
// describes it.
#pragma once

#include <inlay/history/recorder.hpp>
#include <inlay/history/recording.hpp>

#include <map>

#include "history/internal/chunks.hpp"
#include "reflect/internal/registry.hpp"
#include "support/files.hpp"

namespace inlay::detail {

/// It follows `recording_magic`.
inline constexpr std::uint32_t recording_version = 1;
inline constexpr std::uint64_t highest_keyframe = UINT64_MAX / 2;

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

/// Gathers chunks, and writes them at `flush`. It keeps its first error, and does nothing after it.
/// From the first `flush` until it fails or finishes, no other writer can replace the file.
class RecordingWriter {
 public:
  RecordingWriter(const Schema& schema, std::filesystem::path path, RecordOptions options);

  /// The number of the state that comes next.
  [[nodiscard]] std::uint64_t tick() const noexcept { return tick_; }
  [[nodiscard]] bool wants_hash() const noexcept { return is_due(options_.hash_every); }
  [[nodiscard]] bool wants_keyframe() const noexcept {
    return is_due(options_.keyframe_every) && !has_keyframe_;
  }
  [[nodiscard]] bool has_keyframe() const noexcept { return has_keyframe_; }

  /// The first call of all is this.
  void add_jump(std::uint64_t tick, const World& world);
  void add_keyframe(const World& world) { add_state(Chunk::keyframe, world); }
  void add_hash(std::uint64_t hash);
  void add_tick(const Inputs& inputs);
  void refuse(const Error& error);

  Result<void> flush();
  Result<void> finish();

 private:
  [[nodiscard]] bool is_due(std::uint32_t every) const noexcept {
    return every != 0 && tick_ % every == 0;
  }
  void write_waiting();
  void add(Chunk kind, std::string_view bytes);
  void add_state(Chunk kind, const World& world);

  SharedRegistry registry_;
  std::filesystem::path path_;
  RecordOptions options_;
  File file_;
  /// False for a file that looked deleted from the start, as one in memory does.
  bool had_name_ = false;
  std::string waiting_;
  std::uint64_t written_ = 0;
  std::uint64_t tick_ = 0;
  bool has_keyframe_ = false;
  std::optional<std::string> last_inputs_;
  Result<void> outcome_;
};

}  // namespace inlay::detail
