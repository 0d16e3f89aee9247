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

/// `advice` ends the message about a file that is too large.
Result<std::string> read_file(const std::filesystem::path& path, std::uint64_t max_bytes,
                              std::string_view advice = {});

/// What a recording starts with, like a save.
inline constexpr std::string_view recording_magic = "\x89INREC\r\n";

/// Whether an open file has been deleted, or replaced by another of its name.
bool is_deleted(std::FILE* file) noexcept;

/// A file's next contents, which take its place whole or not at all. They are first written to
/// a draft, "NAME.saving" beside it, so one that a crash leaves behind is removed by the next save.
///
/// Replacements of one file take effect in the order of their construction, on whichever threads
/// they finish: one that a later one has overtaken commits nothing, and succeeds.
class Replacement {
 public:
  /// Settles which file `path` means, by the working directory and the symbolic links of the
  /// moment.
  explicit Replacement(std::filesystem::path path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Makes the draft, empty. It waits for any other draft of the same file, in any process. It
  /// fails if the file is read-only, or has an owner or a group that the draft cannot be given.
  Result<void> start();
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] const std::filesystem::path& draft() const noexcept { return draft_; }
  [[nodiscard]] const std::filesystem::path& target() const noexcept { return target_; }
  /// Appends `bytes`, syncs, and renames. It fails if the file is a recording that is being made.
  Result<void> commit(std::string_view bytes = {});

  /// `start` and `commit` in one, except that a device or a pipe is written directly. It returns
  /// the file, open at its end and locked, which protects a recording until it is closed. That is
  /// null if this was overtaken.
  Result<File> write(std::string_view bytes);

 private:
  Result<File> publish(std::string_view bytes);

  std::filesystem::path path_;
  /// Where `path_` leads, as an absolute path.
  std::filesystem::path target_;
  std::filesystem::path draft_;
  File file_;
  /// Set, under the mutex of the pending replacements, by a later one of the same file.
  bool overtaken_ = false;
};

}  // namespace inlay::detail
