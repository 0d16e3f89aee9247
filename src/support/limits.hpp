// The limits on data that comes from outside, such as saves, recordings and network messages, and
// the messages that report them. docs/limits.md states them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace inlay::detail {

/// How deep values, and types, may nest.
inline constexpr int deepest_value = 200;
inline constexpr std::size_t most_types = 16'384;
inline constexpr std::size_t most_kinds = 65'536;
inline constexpr std::size_t largest_type = std::size_t{1} << 28;

inline constexpr std::string_view too_many_types =
    "it has more than the limit of 16384 types, 16384 tables or 65536 kinds.";
inline constexpr std::string_view too_deep = "a value nests more than 200 deep.";
inline constexpr std::string_view too_large =
    "its values would take more memory than the limit allows. See LoadOptions::max_bytes.";

inline constexpr const char* see_max_bytes = " See LoadOptions::max_bytes.";

/// For a file, or a part of one, that is larger than LoadOptions::max_bytes.
inline std::string too_many_bytes(std::uint64_t size, std::uint64_t max_bytes) {
  return "it holds at least " + std::to_string(size) + " bytes, and the limit is " +
         std::to_string(max_bytes) + '.' + see_max_bytes;
}

/// The memory that outside data may still claim. It is charged before anything is allocated.
class Budget {
 public:
  explicit Budget(std::uint64_t bytes) noexcept : left_(bytes) {}

  /// Charges for `count` things of `size` bytes. False, charging nothing, if too little is left.
  [[nodiscard]] bool spend(std::uint64_t count, std::uint64_t size) noexcept {
    if (size != 0 && count > left_ / size) return false;
    left_ -= count * size;
    return true;
  }

  /// The same, but it draws first on what `lower_to` has withheld.
  [[nodiscard]] bool spend_withheld(std::uint64_t bytes) noexcept {
    const std::uint64_t drawn = bytes < withheld_ ? bytes : withheld_;
    withheld_ -= drawn;
    return spend(1, bytes - drawn);
  }

  /// Leaves at most `bytes` for `spend`, and withholds the rest.
  void lower_to(std::uint64_t bytes) noexcept {
    if (bytes >= left_) return;
    withheld_ += left_ - bytes;
    left_ = bytes;
  }

 private:
  std::uint64_t left_;
  std::uint64_t withheld_ = 0;
};

}  // namespace inlay::detail
