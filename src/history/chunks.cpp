#include "history/chunks.hpp"

#include <algorithm>

#include "io/internal/packing.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

std::uint32_t chunk_checksum(std::string_view chunk, std::uint64_t offset) noexcept {
  return static_cast<std::uint32_t>(hash_bytes(chunk, offset));
}

Result<void> RecordingBytes::open(const std::filesystem::path& path, std::uint64_t max_bytes) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return assign(read_file(path, max_bytes, see_max_bytes));
  // A ChunkReader has its own buffer.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path, std::ios::binary | std::ios::ate);
  if (!file_) return file_error(path, "cannot open it");
  size_ = static_cast<std::uint64_t>(static_cast<std::streamoff>(file_.tellg()));
  return {};
}

Result<void> RecordingBytes::assign(Result<std::string> bytes) {
  if (!bytes) return bytes.error();
  memory_ = std::move(*bytes);
  size_ = memory_.size();
  return {};
}

std::string_view RecordingBytes::read(std::uint64_t offset, std::uint64_t count,
                                      std::string& buffer) const {
  const auto size = static_cast<std::size_t>(count);
  if (!memory_.empty()) return {memory_.data() + offset, size};
  // Growing in place would hold the old bytes and twice their size at once.
  if (size > buffer.capacity()) std::string().swap(buffer);
  buffer.resize(size);
  const std::lock_guard lock(mutex_);
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(offset)).read(buffer.data(), std::ssize(buffer));
  return {buffer.data(), static_cast<std::size_t>(file_.gcount())};
}

std::string_view ChunkReader::bytes_at(std::uint64_t offset, std::uint64_t count) {
  if (offset >= bytes_.size()) return {};
  const std::uint64_t left = bytes_.size() - offset;
  count = std::min(count, left);
  if (offset < window_start_ || offset + count > window_start_ + window_.size()) {
    window_ = bytes_.read(offset, std::min(std::max(count, read_ahead_), left), buffer_);
    window_start_ = offset;
    has_failed_ = has_failed_ || window_.size() < count;
  }
  return window_.substr(static_cast<std::size_t>(offset - window_start_),
                        static_cast<std::size_t>(count));
}

std::optional<ChunkHeader> ChunkReader::header_at(std::uint64_t offset) {
  constexpr std::size_t longest_header = 11;
  const std::string_view start = bytes_at(offset, longest_header);
  ByteReader in(start);
  const auto kind = in.fixed<Chunk>();
  const std::uint64_t size = in.varint(bytes_.size());
  const ChunkHeader header{kind, offset, offset + start.size() - in.left(), size};
  if (!in.ok() || header.end() > bytes_.size()) return std::nullopt;
  return header;
}

std::optional<ChunkBody> ChunkReader::body_of(const ChunkHeader& header) {
  ByteReader in(bytes_at(header.start, header.end() - header.start));
  const std::string_view chunk = in.bytes(header.body - header.start + header.size);
  const auto checksum = in.fixed<std::uint32_t>();
  if (!in.ok() || checksum != chunk_checksum(chunk, header.start)) return std::nullopt;
  return ChunkBody{chunk.substr(static_cast<std::size_t>(header.body - header.start)), checksum};
}

}  // namespace inlay::detail
