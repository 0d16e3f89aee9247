// Writes recordings, for Recorder and for rollback sessions. docs/formats.md describes the file.
//
// A recording holds the world once, and then only each tick's inputs: a deterministic game gives
// the same states again from those. The file is a header and a series of checksummed chunks, which
// are only ever appended, so a crash can damage nothing but the last.
//
//     note  jump  hash tick  hash tick ... keyframe hash tick ... keyframe hash end
//
// A hash lets a replay tell where it diverged. A keyframe is a save of a state that the inputs
// would also lead to, so that a seek need not start from the beginning. A jump is a save of a state
// that they would not lead to: the first, or one after a load, a restore or an edit. A jump to an
// earlier tick cancels the ticks recorded from there on, though they stay in the file.
#pragma once

#include <inlay/history/recorder.hpp>

#include "reflect/internal/registry.hpp"
#include "support/files.hpp"

namespace inlay::detail {

enum class Chunk : std::uint8_t;

/// Gathers chunks, and writes them at `flush`. It keeps its first error, and does nothing after it.
/// From the first `flush` until it fails or finishes, no other writer can replace the file.
class RecordingWriter {
 public:
  RecordingWriter(const Schema& schema, std::filesystem::path path, RecordOptions options);

  /// The tick whose state and inputs are added next.
  [[nodiscard]] std::uint64_t tick() const noexcept { return tick_; }
  [[nodiscard]] bool wants_hash() const noexcept { return is_due(options_.hash_every); }
  [[nodiscard]] bool wants_keyframe() const noexcept {
    return is_due(options_.keyframe_every) && !has_keyframe_;
  }
  [[nodiscard]] bool has_keyframe() const noexcept { return has_keyframe_; }

  /// A recording must start with one.
  void add_jump(std::uint64_t tick, const World& world);
  void add_keyframe(const World& world);
  void add_hash(std::uint64_t hash);
  void add_tick(const Inputs& inputs);
  /// Fails the recording, unless it has failed already.
  void set_error(const Error& error);

  Result<void> flush();
  Result<void> finish();

 private:
  [[nodiscard]] bool is_due(std::uint32_t every) const noexcept {
    return every != 0 && tick_ % every == 0;
  }
  void write_buffer();
  void add(Chunk kind, std::string_view bytes);
  void add_state(Chunk kind, const World& world);

  SharedRegistry registry_;
  std::filesystem::path path_;
  RecordOptions options_;
  File file_;
  /// False for a file that looked deleted from the start, as one in memory does.
  bool had_name_ = false;
  std::string buffer_;
  std::uint64_t written_ = 0;
  std::uint64_t tick_ = 0;
  bool has_keyframe_ = false;
  std::optional<std::string> last_inputs_;
  Result<void> outcome_;
};

/// Whether a Recorder that has not finished is writing this world.
bool is_recorded(const World& world);

}  // namespace inlay::detail
