#include "io/encoding/text_file.hpp"

#include <rapidjson/encodedstream.h>
#include <inlay/io/text.hpp>

#include <algorithm>

#include "support/files.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// A RapidJSON output stream that appends to a string.
struct StringOutput {
  void Put(char byte) { text += byte; }  // NOLINT(readability-identifier-naming)
  std::string& text;
};

}  // namespace

std::string_view as_utf8(std::string_view bytes, std::string& converted) {
  using namespace rapidjson;
  // RapidJSON inspects four bytes or none, and an empty UTF-8 file with a mark has only three.
  const std::string padded = bytes.size() == 3 ? std::string(bytes) + ' ' : "";
  const std::string_view source = padded.empty() ? bytes : padded;
  MemoryStream memory(source.data(), source.size());
  // What it assumes if it cannot tell, as for UTF-16 with no mark whose second character is beyond
  // Latin-1. Such a file must keep opening.
  const std::size_t zero = bytes.size() < 4 ? bytes.npos : bytes.substr(0, 2).find('\0');
  const UTFType otherwise = zero == 0 ? kUTF16BE : zero == 1 ? kUTF16LE : kUTF8;
  AutoUTFInputStream<unsigned, MemoryStream> in(memory, otherwise);
  if (in.GetType() == kUTF8) return bytes.substr(in.HasBOM() ? 3 : 0);

  // The stream reads one code unit ahead, and gives zeros after the end.
  StringOutput out{converted};
  while (in.Peek() != 0 || in.Tell() < source.size()) {
    if (!Transcoder<AutoUTF<unsigned>, UTF8<>>::Transcode(in, out)) out.Put('\xff');
  }
  const bool ends_in_mid_unit = bytes.size() % (in.GetType() >= kUTF32LE ? 4 : 2) != 0;
  if (ends_in_mid_unit) out.Put('\xff');
  return converted;
}

std::string latin1_to_utf8(std::string_view bytes) {
  std::string text;
  StringOutput out{text};
  for (const char byte : bytes) rapidjson::UTF8<>::Encode(out, static_cast<unsigned char>(byte));
  return text;
}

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
  std::string normalised;
  normalised.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") normalised += text[i] == '\r' ? '\n' : text[i];
  }
  return normalised;
}
