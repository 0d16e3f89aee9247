// Whole files. Each error names the file.
#pragma once

#include <inlay/core/result.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace inlay::detail {

/// "source: what", or with a line, "source:12: what".
Error error_at(std::string_view source, std::size_t line, std::string_view what);

/// In UTF-8, for messages.
std::string name_of(const std::filesystem::path& path);

/// "path: doing: " and what errno says.
Error file_error(const std::filesystem::path& path, std::string_view doing);

/// Letter case is ignored.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_file(const std::filesystem::path& path, const char* mode);

/// Each is false, with errno set, if it fails. The first also flushes.
bool write_all(std::FILE* file, std::string_view bytes) noexcept;
bool sync_file(std::FILE* file) noexcept;

Result<std::string> read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

/// A file's next contents, which take its place whole or not at all. They are written to
/// "NAME.saving" beside it, so one that a crash leaves behind is used up by the next save.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path) : path_(std::move(path)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Makes the draft, empty. It waits for any other Replacement of the same file.
  Result<void> start();
  [[nodiscard]] const std::filesystem::path& draft() const noexcept { return draft_; }
  [[nodiscard]] const std::filesystem::path& target() const noexcept { return target_; }
  /// Appends `bytes`, syncs, and renames.
  Result<void> commit(std::string_view bytes = {});

 private:
  std::filesystem::path path_;
  /// Where `path_` leads.
  std::filesystem::path target_;
  std::filesystem::path draft_;
  File file_;
};

/// Through a Replacement, unless the path is a device or a pipe.
Result<void> write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace inlay::detail
