// Bit streams, lowest bit first, with the variable-length codes of docs/wire.md.
#pragma once

#include <inlay/core/entity.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>
#include <utility>

namespace inlay::detail {

class BitWriter {
 public:
  /// `value` has no bits above the first `count`, which is at most 64.
  void put(std::uint64_t value, unsigned count) {
    const unsigned used = size_ % 8;
    size_ += count;
    if (used != 0) {
      bytes_.back() = static_cast<char>(static_cast<unsigned char>(bytes_.back()) | value << used);
      value >>= 8 - used;
    }
    for (; 8 * bytes_.size() < size_; value >>= 8) bytes_ += static_cast<char>(value);
  }

  void put_flag(bool flag) { put(flag ? 1 : 0, 1); }

  /// An Elias gamma code, with one more zero so that it can hold zero: a zero for each bit of the
  /// value, a one, and then the bits below the highest. It suits values near zero.
  void put_gamma(std::uint64_t value) {
    const auto width = static_cast<unsigned>(std::bit_width(value));
    put(0, width);
    put(1, 1);
    if (width > 1) put(value ^ std::uint64_t{1} << (width - 1), width - 1);
  }

  /// An Elias delta code: the value's bit width as a gamma code, and then the bits below the
  /// highest. It suits values of any size.
  void put_number(std::uint64_t value) {
    const auto width = static_cast<unsigned>(std::bit_width(value));
    put_gamma(width);
    if (width > 1) put(value ^ std::uint64_t{1} << (width - 1), width - 1);
  }

  void put_handle(Entity entity) {
    put_gamma(entity.generation());
    if (entity.generation() != 0) put_number(entity.index());
  }

  void put_text(std::string_view text) {
    put_number(text.size());
    for (const char byte : text) put(static_cast<unsigned char>(byte), 8);
  }

  void append(const BitWriter& other) {
    const unsigned used = size_ % 8;
    size_ += other.size_;
    if (used == 0) {
      bytes_ += other.bytes_;
      return;
    }
    for (const char byte : other.bytes_) {
      const unsigned shifted = unsigned{static_cast<unsigned char>(byte)} << used;
      bytes_.back() = static_cast<char>(static_cast<unsigned char>(bytes_.back()) | shifted);
      if (8 * bytes_.size() < size_) bytes_ += static_cast<char>(shifted >> 8);
    }
  }

  void clear() noexcept {
    bytes_.clear();
    size_ = 0;
  }

  [[nodiscard]] std::size_t bits() const noexcept { return size_; }
  [[nodiscard]] const std::string& bytes() const noexcept { return bytes_; }

  friend bool operator==(const BitWriter&, const BitWriter&) = default;

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

/// Reads untrusted bits. Each read that takes `highest` fails on a greater value. After the first
/// failure, `ok` is false and every read gives zero.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) noexcept : bytes_(bytes) {}

  [[nodiscard]] bool ok() const noexcept { return ok_; }
  [[nodiscard]] std::size_t left() const noexcept { return ok_ ? 8 * bytes_.size() - at_ : 0; }

  /// Marks the reader as failed, and returns false.
  bool refuse() noexcept { return ok_ = false; }

  /// The same, for a well-formed value that would take more memory than is allowed.
  bool refuse_as_too_large() noexcept {
    too_large_ = too_large_ || ok_;
    return refuse();
  }
  [[nodiscard]] bool is_too_large() const noexcept { return too_large_; }

  /// The same, for a well-formed value that its type refuses. `why` names the field and the cause.
  bool refuse_value(std::string why) noexcept {
    if (ok_) refusal_ = std::move(why);
    return refuse();
  }
  /// Empty unless that is why it failed.
  [[nodiscard]] const std::string& refusal() const noexcept { return refusal_; }

  std::uint64_t get(unsigned count) noexcept {
    if (count > left()) return refuse(), 0;
    std::uint64_t value = 0;
    for (unsigned done = 0; done < count;) {
      const auto used = static_cast<unsigned>(at_ % 8);
      const unsigned taken = std::min(8 - used, count - done);
      value |=
          std::uint64_t{static_cast<unsigned char>(bytes_[at_ / 8]) >> used & ((1U << taken) - 1)}
          << done;
      done += taken;
      at_ += taken;
    }
    return value;
  }

  bool flag() noexcept { return get(1) != 0; }

  std::uint64_t gamma(std::uint64_t highest = UINT64_MAX) noexcept {
    std::uint64_t width = 0;
    while (width <= 64 && !flag()) ++width;
    return with_width(width, highest);
  }

  std::uint64_t number(std::uint64_t highest = UINT64_MAX) noexcept {
    return with_width(gamma(), highest);
  }

  Entity handle() noexcept {
    const std::uint64_t generation = gamma(UINT32_MAX);
    return Entity::from_bits(generation != 0 ? generation << 32 | number(UINT32_MAX) : 0);
  }

  std::string text() {
    std::string bytes(static_cast<std::size_t>(number(left() / 8)), '\0');
    for (char& byte : bytes) byte = static_cast<char>(get(8));
    return bytes;
  }

 private:
  std::uint64_t with_width(std::uint64_t width, std::uint64_t highest) noexcept {
    if (width == 0) return 0;
    if (width > 64) return refuse(), 0;
    const std::uint64_t value =
        std::uint64_t{1} << (width - 1) | get(static_cast<unsigned>(width - 1));
    if (value > highest) refuse();
    return ok_ ? value : 0;
  }

  std::string_view bytes_;
  std::size_t at_ = 0;
  bool ok_ = true;
  bool too_large_ = false;
  std::string refusal_;
};

}  // namespace inlay::detail
