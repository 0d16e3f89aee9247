#include "support/files.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/text.hpp"

namespace inlay::detail {
namespace fs = std::filesystem;

bool write_all(std::FILE* file, std::string_view bytes) noexcept {
  return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
         std::fflush(file) == 0;
}

Error error_at(std::string_view source, std::size_t line, std::string_view what) {
  return Error(std::string(source) + (line != 0 ? ':' + std::to_string(line) : "") + ": " +
               std::string(what));
}

std::string name_of(const fs::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

Error file_error(const fs::path& path, std::string_view doing) {
  const std::string cause = std::generic_category().message(errno);
  return error_at(name_of(path), 0, std::string(doing) + ": " + cause + '.');
}

bool has_extension(const fs::path& path, std::string_view extension) {
  return equal_ignoring_case(name_of(path.extension()), extension);
}

Result<std::string> read_file(const fs::path& path, std::uint64_t max_bytes,
                              std::string_view advice) {
  const File file = open_file(path, "rb");
  if (!file) return file_error(path, "cannot open it");
  std::error_code unknown;
  std::uint64_t size = fs::file_size(path, unknown);
  if (unknown) size = 0;

  std::string bytes;
  // A pipe has no size, and a file may grow, so this reads until it finds less than it asked for.
  while (size <= max_bytes) {
    const std::size_t old = bytes.size();
    bytes.resize(static_cast<std::size_t>(std::max<std::uint64_t>(size, 2 * old) + 4096));
    const std::size_t asked = bytes.size() - old;
    bytes.resize(old + std::fread(bytes.data() + old, 1, asked, file.get()));
    if (std::ferror(file.get()) != 0) return file_error(path, "cannot read it");
    size = bytes.size();
    if (size < old + asked && size <= max_bytes) return bytes;
  }
  return error_at(name_of(path), 0,
                  "it is larger than the limit of " + std::to_string(max_bytes) + " bytes." +
                      std::string(advice));
}

}  // namespace inlay::detail
