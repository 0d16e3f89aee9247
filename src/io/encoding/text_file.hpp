// Decodes text files, in the encodings that editors save them in, to UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace inlay::detail {

/// Drops a byte order mark, and converts UTF-16 and UTF-32. RapidJSON detects the encoding from the
/// mark, or else from the zero bytes in the first two characters, which it expects to be ASCII.
///
/// UTF-8 is neither copied nor checked: the result is then a view of `bytes`. Otherwise it is a
/// view of `converted`, which must start empty. Invalid input gives invalid UTF-8 at the same
/// place, so that the caller's own check finds the line.
std::string_view as_utf8(std::string_view bytes, std::string& converted);

std::string latin1_to_utf8(std::string_view bytes);

/// Turns byte offsets into line numbers. Lines end in LF, CRLF or CR. It counts on from the
/// previous offset, so asking in ascending order takes one pass over the text.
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
