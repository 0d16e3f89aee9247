// Reads a recording a chunk at a time, so that memory follows its largest chunk and not its length.
// docs/formats.md describes the file.
#pragma once

#include <inlay/core/result.hpp>

#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace inlay::detail {

/// It follows `recording_magic`.
inline constexpr std::uint32_t recording_version = 1;
inline constexpr std::uint64_t highest_keyframe = UINT64_MAX / 2;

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
  /// The hash of the latest state.
  hash,
  end,
};

/// A chunk's checksum covers its place in the file, its kind, its size and its bytes.
std::uint32_t chunk_checksum(std::string_view chunk, std::uint64_t offset) noexcept;

/// The bytes of a recording: a file that stays open, or a string. Any thread may read them.
class RecordingBytes {
 public:
  /// A pipe cannot be read twice, so up to `max_bytes` of one are kept in memory.
  Result<void> open(const std::filesystem::path& path, std::uint64_t max_bytes);
  /// Keeps the bytes, or returns their error.
  Result<void> assign(Result<std::string> bytes);

  /// As it was when opened. A recorder may have appended more.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  /// The range lies within `size`. The result lies in `buffer` or in this object, and is shorter
  /// only if the file cannot be read.
  std::string_view read(std::uint64_t offset, std::uint64_t count, std::string& buffer) const;

 private:
  mutable std::mutex mutex_;
  mutable std::ifstream file_;
  std::string memory_;
  std::uint64_t size_ = 0;
};

/// A chunk's kind and extent, which are not to be trusted until its checksum has been checked.
struct ChunkHeader {
  Chunk kind{};
  std::uint64_t start = 0;
  /// Where its bytes start, and how many they are.
  std::uint64_t body = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const noexcept { return body + size + sizeof(std::uint32_t); }
};

struct ChunkBody {
  std::string_view bytes;
  std::uint32_t checksum = 0;
};

/// A window on a recording, for one thread. What it returns is valid until its next call.
class ChunkReader {
 public:
  /// It reads at least `read_ahead` bytes at a time.
  ChunkReader(const RecordingBytes& bytes, std::uint64_t read_ahead) noexcept
      : bytes_(bytes), read_ahead_(read_ahead) {}

  /// Fewer than `count` at the end of the file, or if it has failed.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t count);
  /// Empty unless all of the chunk lies within the file.
  std::optional<ChunkHeader> header_at(std::uint64_t offset);
  /// Empty unless its checksum matches.
  std::optional<ChunkBody> body_of(const ChunkHeader& header);

  /// Whether the file would not give bytes that it had when it was opened.
  [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }

 private:
  const RecordingBytes& bytes_;
  std::uint64_t read_ahead_;
  std::string buffer_;
  std::string_view window_;
  std::uint64_t window_start_ = 0;
  bool has_failed_ = false;
};

}  // namespace inlay::detail
