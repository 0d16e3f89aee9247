// Numbers and text as bytes. Everything is little-endian.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace inlay::detail {

static_assert(std::endian::native == std::endian::little,
              "inlay: saves copy values as they lie in memory, which must be little-endian.");

template <class Number>
void put_fixed(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// Seven bits to a byte, lowest first, with the top bit set in all but the last.
inline void put_varint(std::string& out, std::uint64_t number) {
  for (; number >= 128; number >>= 7) out += static_cast<char>(number | 128);
  out += static_cast<char>(number);
}

inline void put_text(std::string& out, std::string_view text) {
  put_varint(out, text.size());
  out += text;
}

/// Reads bytes that may be anything. After the first problem, all that it reads is zero or empty.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) noexcept : size_(bytes.size()), rest_(bytes) {}

  [[nodiscard]] bool ok() const noexcept { return problem_.empty(); }
  [[nodiscard]] const std::string& problem() const noexcept { return problem_; }
  [[nodiscard]] std::size_t left() const noexcept { return rest_.size(); }
  [[nodiscard]] double share_read() const noexcept {
    return size_ == 0 ? 1 : 1 - static_cast<double>(left()) / static_cast<double>(size_);
  }

  /// Always false.
  bool refuse(std::string_view why) {
    if (ok()) problem_ = why;
    rest_ = {};
    return false;
  }

  /// Whether `count` things of `size` bytes each could follow. If not, that is a problem.
  bool has_room_for(std::uint64_t count, std::size_t size) {
    return (ok() && (size == 0 || count <= left() / size)) || refuse("it ends too soon.");
  }

  std::string_view bytes(std::uint64_t count) {
    if (!has_room_for(count, 1)) return {};
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Number>
  Number fixed() {
    Number number{};
    const std::string_view taken = bytes(sizeof number);
    if (!taken.empty()) std::memcpy(&number, taken.data(), sizeof number);
    return number;
  }

  std::uint64_t varint(std::uint64_t highest = UINT64_MAX) {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      number |= std::uint64_t{byte & 127U} << shift;
      if (byte < 128 && number <= highest) return number;
      if (byte < 128) break;
    }
    refuse("a number is out of range.");
    return 0;
  }

  std::uint32_t varint32(std::uint32_t highest = UINT32_MAX) {
    return static_cast<std::uint32_t>(varint(highest));
  }

  std::string_view text() { return bytes(varint()); }

 private:
  std::size_t size_;
  std::string_view rest_;
  std::string problem_;
};

}  // namespace inlay::detail
