// Text as people's editors save it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace inlay::detail {

/// Drops a byte order mark, and converts UTF-16 and UTF-32. The result lies in `bytes` or else in
/// `converted`. What was no character stays invalid.
std::string_view as_utf8(std::string_view bytes, std::string& converted);

std::string latin1_to_utf8(std::string_view bytes);

/// Turns offsets into lines, which end in LF, CRLF or CR. It is quickest with rising offsets.
class LineFinder {
 public:
  explicit LineFinder(std::string_view text) noexcept : text_(text) {}

  /// From 1.
  std::size_t line_at(std::size_t offset) noexcept;

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t line_ = 1;
};

}  // namespace inlay::detail
