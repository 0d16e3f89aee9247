#include "io/encoding/text_file.hpp"

#include <inlay/io/text.hpp>

#include <algorithm>
#include <cstdint>

#include "support/files.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

using namespace std::string_view_literals;

void append_character(std::string& out, std::uint32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(code > 0x10ffff ? 0xff : leads[extra] | code >> 6 * extra);
  for (int i = extra - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string from_units(std::string_view bytes, std::size_t width, bool big_endian) {
  const auto unit_at = [&](std::size_t at) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < width && at + width <= bytes.size(); ++i) {
      unit = unit << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : width - 1 - i)]);
    }
    return unit;
  };
  std::string out;
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::uint32_t code = unit_at(at);
    if (width == 2 && code >> 10 == 0x36 && unit_at(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    append_character(out, code);
  }
  return out;
}

}  // namespace

std::string_view as_utf8(std::string_view bytes, std::string& converted) {
  // With no mark, the zeros beside the first character, which is ASCII, tell the same.
  const std::string_view start = bytes.substr(0, 4);
  const bool big_endian = start.starts_with('\0') || start.starts_with("\xfe\xff");
  const bool little_endian = start.starts_with("\xff\xfe") || start.find('\0') == 1;
  if (start.size() == 4 && (big_endian || little_endian)) {
    const bool wide = start.starts_with("\0\0"sv) || start.ends_with("\0\0"sv);
    bytes = converted = from_units(bytes, wide ? 4 : 2, big_endian);
  }
  return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string latin1_to_utf8(std::string_view bytes) { return from_units(bytes, 1, true); }

std::size_t LineFinder::line_at(std::size_t offset) noexcept {
  if (offset < offset_) *this = LineFinder(text_);
  for (offset = std::min(offset, text_.size()); offset_ < offset; ++offset_) {
    const std::string_view here = text_.substr(offset_, 2);
    if (here[0] == '\n' || (here[0] == '\r' && here != "\r\n")) ++line_;
  }
  return line_;
}

}  // namespace inlay::detail

inlay::Result<std::string> inlay::read_text(const std::filesystem::path& path,
                                            std::uint64_t max_bytes) {
  using namespace detail;
  const Result<std::string> bytes = read_file(path, max_bytes);
  if (!bytes) return bytes.error();
  std::string converted;
  const std::string_view text = as_utf8(*bytes, converted);
  if (const std::size_t valid = utf8_length(text); valid < text.size()) {
    return error_at(name_of(path), LineFinder(text).line_at(valid),
                    "it is not valid UTF-8. Save it as that.");
  }
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}
