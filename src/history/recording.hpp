// The file of a recording: a header, and then chunks that are only ever appended. docs/formats.md
// describes it.
#pragma once

#include <inlay/history/recorder.hpp>
#include <inlay/history/recording.hpp>

#include <map>

#include "io/files.hpp"
#include "reflect/registry.hpp"

namespace inlay::detail {

/// Like a save's, and then the format's version.
inline constexpr std::string_view recording_magic = "\x89INREC\r\n";
inline constexpr std::uint32_t recording_version = 1;

enum class Chunk : std::uint8_t {
  note = 1,
  /// A tick and a save, which running from the keyframe before would also give.
  keyframe,
  /// The same, but the world was put in that state. It ends any ticks from its own on.
  jump,
  /// The inputs of the next tick.
  tick,
  /// A tick with the inputs of the one before.
  same_tick,
  /// That of the latest state.
  hash,
  end,
};

/// A chunk's checksum covers its place in the file, its kind, its size and its bytes.
std::uint32_t chunk_checksum(std::string_view chunk, std::uint64_t offset) noexcept;

struct RecordingIndex {
  struct Keyframe {
    std::string_view save;
    bool is_jump = false;
  };

  std::string source;
  LoadOptions options;
  std::string bytes;

  std::string note;
  std::uint64_t first_tick = 0;
  std::vector<std::string_view> inputs;
  /// By state, so there is one more than of inputs.
  std::vector<std::optional<std::uint64_t>> hashes;
  std::map<std::uint64_t, Keyframe> keyframes;
  bool finished = false;

  [[nodiscard]] std::uint64_t last_tick() const noexcept { return first_tick + inputs.size(); }
  [[nodiscard]] std::string place(std::uint64_t tick) const {
    return source + ", tick " + std::to_string(tick);
  }
};

/// Gathers chunks, and writes them at `flush`. It keeps its first error, and does nothing after it.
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
  void add(Chunk kind, std::string_view bytes);
  void add_state(Chunk kind, const World& world);

  SharedRegistry registry_;
  std::filesystem::path path_;
  RecordOptions options_;
  File file_;
  std::string waiting_;
  std::uint64_t written_ = 0;
  std::uint64_t tick_ = 0;
  bool has_keyframe_ = false;
  std::optional<std::string> last_inputs_;
  Result<void> outcome_;
};

}  // namespace inlay::detail
