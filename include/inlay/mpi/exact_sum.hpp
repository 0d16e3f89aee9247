#pragma once

#include <array>
#include <concepts>
#include <cstdint>

namespace inlay::mpi {

/// A sum with no rounding until it is read, so the order of the terms cannot change it. It takes
/// about 600 bytes, and a few nanoseconds for each term. Domain::sum adds up those of all ranks.
class ExactSum {
 public:
  void add(double term) noexcept;

  template <std::integral T>
  void add(T term) noexcept {
    const auto bits = static_cast<std::uint64_t>(term);
    const bool negative = std::signed_integral<T> && (bits >> 63) != 0;
    add_shifted(negative ? 0 - bits : bits, negative, position_of_one);
  }

  void add(const ExactSum& other) noexcept;

  /// The nearest double. It is NaN if a term was, or both infinities were added.
  [[nodiscard]] double value() const noexcept;

  /// Throws unless the sum is a whole number that fits.
  [[nodiscard]] std::int64_t integer() const;

 private:
  friend class Domain;

  /// Bit 0 stands for the least double, 2^-1074.
  static constexpr unsigned position_of_one = 1074;
  static constexpr unsigned digit_count = 69;
  enum : unsigned { nans = digit_count, positive_infinities, negative_infinities, word_count };

  void add_shifted(std::uint64_t magnitude, bool negative, unsigned position) noexcept;
  /// Brings each digit but the last into 0 to 2^32 - 1.
  void carry() noexcept;
  /// The absolute value, carried.
  [[nodiscard]] ExactSum magnitude(bool& negative) const noexcept;
  /// Of a carried sum that is not negative.
  [[nodiscard]] std::uint64_t bits_from(unsigned position) const noexcept;
  [[nodiscard]] bool has_bits_below(unsigned position) const noexcept;
  [[nodiscard]] unsigned bit_width() const noexcept;

  /// Digits in base 2^32, lowest first, with room for carries. Then the counts of special terms.
  std::array<std::int64_t, word_count> words_{};
  std::uint32_t uncarried_ = 0;
};

}  // namespace inlay::mpi
