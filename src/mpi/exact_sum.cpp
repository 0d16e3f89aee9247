#include <inlay/mpi/exact_sum.hpp>

#include <inlay/core/error.hpp>

#include <bit>
#include <cmath>
#include <limits>

namespace inlay::mpi {
namespace {

constexpr std::uint64_t digit_mask = 0xffff'ffff;
constexpr unsigned mantissa_bits = 53;

}  // namespace

void ExactSum::add(double term) noexcept {
  const auto bits = std::bit_cast<std::uint64_t>(term);
  const auto exponent = static_cast<unsigned>(bits >> 52 & 0x7ff);
  const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
  const bool negative = (bits >> 63) != 0;
  if (exponent == 0x7ff) {
    ++words_[fraction != 0 ? nans : negative ? negative_infinities : positive_infinities];
  } else if (exponent == 0) {
    add_shifted(fraction, negative, 0);
  } else {
    add_shifted(fraction | std::uint64_t{1} << 52, negative, exponent - 1);
  }
}

void ExactSum::add_shifted(std::uint64_t magnitude, bool negative, unsigned position) noexcept {
  const unsigned shift = position % 32;
  const std::uint64_t upper = magnitude >> (32 - shift);
  const std::int64_t sign = negative ? -1 : 1;
  std::int64_t* const digits = &words_[position / 32];
  digits[0] += sign * static_cast<std::int64_t>(magnitude << shift & digit_mask);
  digits[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
  digits[2] += sign * static_cast<std::int64_t>(upper >> 32);
  if (++uncarried_ == 1U << 20) carry();
}

void ExactSum::add(const ExactSum& other) noexcept {
  for (unsigned i = 0; i < word_count; ++i) words_[i] += other.words_[i];
  carry();
}

void ExactSum::carry() noexcept {
  for (unsigned i = 0; i + 1 < digit_count; ++i) {
    words_[i + 1] += words_[i] >> 32;
    words_[i] &= std::int64_t{digit_mask};
  }
  uncarried_ = 0;
}

ExactSum ExactSum::magnitude(bool& negative) const noexcept {
  ExactSum copy = *this;
  copy.carry();
  negative = copy.words_[digit_count - 1] < 0;
  for (unsigned i = 0; negative && i < digit_count; ++i) copy.words_[i] = -copy.words_[i];
  copy.carry();
  return copy;
}

std::uint64_t ExactSum::bits_from(unsigned position) const noexcept {
  const auto digit = [&](unsigned i) {
    return i < digit_count ? static_cast<std::uint64_t>(words_[i]) : 0;
  };
  const unsigned first = position / 32;
  const unsigned shift = position % 32;
  return digit(first) >> shift | (digit(first + 1) | digit(first + 2) << 32) << (32 - shift);
}

bool ExactSum::has_bits_below(unsigned position) const noexcept {
  for (unsigned i = 0; i < position / 32; ++i) {
    if (words_[i] != 0) return true;
  }
  return (words_[position / 32] & ((std::int64_t{1} << position % 32) - 1)) != 0;
}

unsigned ExactSum::bit_width() const noexcept {
  unsigned top = digit_count - 1;
  while (top > 0 && words_[top] == 0) --top;
  return 32 * top + static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(words_[top])));
}

double ExactSum::value() const noexcept {
  using Limits = std::numeric_limits<double>;
  const bool rises = words_[positive_infinities] != 0;
  const bool falls = words_[negative_infinities] != 0;
  if (words_[nans] != 0 || (rises && falls)) return Limits::quiet_NaN();
  if (rises || falls) return rises ? Limits::infinity() : -Limits::infinity();

  bool negative = false;
  const ExactSum size = magnitude(negative);
  const unsigned dropped = size.bit_width() > mantissa_bits ? size.bit_width() - mantissa_bits : 0;
  std::uint64_t mantissa = size.bits_from(dropped);
  // To the nearest, and a tie to the even one.
  if (dropped != 0 && (size.bits_from(dropped - 1) & 1) != 0 &&
      ((mantissa & 1) != 0 || size.has_bits_below(dropped - 1))) {
    ++mantissa;
  }
  const double rounded = std::ldexp(static_cast<double>(mantissa),
                                    static_cast<int>(dropped) - static_cast<int>(position_of_one));
  return negative ? -rounded : rounded;
}

std::int64_t ExactSum::integer() const {
  bool negative = false;
  const ExactSum size = magnitude(negative);
  const std::uint64_t whole = size.bits_from(position_of_one);
  const std::uint64_t most = (std::uint64_t{1} << 63) - (negative ? 0 : 1);
  if (!std::isfinite(value()) || size.has_bits_below(position_of_one) ||
      size.bit_width() > position_of_one + 64 || whole > most) {
    throw Error("sum: it is not a whole number that fits in 64 bits. Sum doubles instead.");
  }
  return static_cast<std::int64_t>(negative ? 0 - whole : whole);
}

}  // namespace inlay::mpi
