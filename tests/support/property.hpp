// Property tests that draw their choices from a tape of random numbers. RapidCheck makes the tapes
// from a fixed seed, and shortens one that fails.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <span>

namespace support {

class Tape {
 public:
  explicit Tape(std::span<const std::uint32_t> numbers) : numbers_(numbers) {}

  [[nodiscard]] bool ended() const { return numbers_.empty(); }

  /// From 0 to `count` - 1. Always 0 once the tape has ended.
  std::uint32_t below(std::size_t count) {
    if (ended()) return 0;
    const std::uint32_t number = numbers_.front();
    numbers_ = numbers_.subspan(1);
    return static_cast<std::uint32_t>(number % count);
  }

  bool one_in(std::size_t count) { return below(count) == count - 1; }

 private:
  std::span<const std::uint32_t> numbers_;
};

/// Succeeds if `property` throws on none of 100 tapes, of up to `longest` numbers.
testing::AssertionResult holds_for_all(std::size_t longest,
                                       const std::function<void(Tape&)>& property);

[[noreturn]] void fail_property(const char* condition, const char* file, int line);

}  // namespace support

#define REQUIRE(...) \
  ((__VA_ARGS__) ? void() : support::fail_property(#__VA_ARGS__, __FILE__, __LINE__))
