#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace inlay::detail {

/// Finds the name that was probably meant, for a message.
class Nearest {
 public:
  explicit Nearest(std::string_view wrong) noexcept : wrong_(wrong) {}

  void consider(std::string_view name);

  /// ` Did you mean "name"?`, or nothing if none is close.
  [[nodiscard]] std::string suggestion() const;

 private:
  std::string_view wrong_;
  std::string best_;
  std::size_t distance_ = std::string::npos;
};

}  // namespace inlay::detail
