#include "io/files.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/text.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace inlay::detail {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32

File open_draft(const fs::path& path) { return open_file(path, "wb"); }
void sync_folder(const fs::path&) noexcept {}

#else

/// The lock lasts until the file is closed.
File open_draft(const fs::path& path) {
  while (true) {
    const int handle = open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    File file(handle >= 0 ? fdopen(handle, "wb") : nullptr);
    if (!file) return nullptr;
    // Where the file system has no locks, this does without.
    while (flock(handle, LOCK_EX) != 0 && errno == EINTR) {
    }
    // Whoever held the lock has renamed that file, or removed it.
    struct stat held{};
    struct stat named{};
    if (fstat(handle, &held) != 0) return nullptr;
    if (stat(path.c_str(), &named) != 0 || named.st_ino != held.st_ino) continue;
    return ftruncate(handle, 0) == 0 ? std::move(file) : nullptr;
  }
}

/// Makes a rename last. Some file systems cannot, and the file is whole either way.
void sync_folder(const fs::path& folder) noexcept {
  const int handle = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  fsync(handle);
  close(handle);
}

#endif

}  // namespace

bool write_all(std::FILE* file, std::string_view bytes) noexcept {
  return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
         std::fflush(file) == 0;
}

bool sync_file(std::FILE* file) noexcept {
#ifdef _WIN32
  return _commit(_fileno(file)) == 0;
#else
  // A device has nothing to sync.
  return fsync(fileno(file)) == 0 || errno == EINVAL;
#endif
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

File open_file(const fs::path& path, const char* mode) {
#ifdef _WIN32
  return File(_wfopen(path.c_str(), fs::path(mode).c_str()));
#else
  return File(std::fopen(path.c_str(), mode));
#endif
}

Result<std::string> read_file(const fs::path& path, std::uint64_t max_bytes) {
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
                  "it is larger than the limit of " + std::to_string(max_bytes) + " bytes.");
}

Replacement::~Replacement() {
  std::error_code ignored;
  if (file_) fs::remove(draft_, ignored);
}

Result<void> Replacement::start() {
  std::error_code error;
  target_ = fs::is_symlink(path_, error) ? fs::weakly_canonical(path_, error) : path_;
  if (target_.empty()) target_ = path_;
  const fs::file_status old = fs::status(target_, error);
  if (!target_.has_filename() || (fs::exists(old) && !fs::is_regular_file(old))) {
    return error_at(name_of(path_), 0, "cannot write it: it is not the name of a file.");
  }
  draft_ = fs::path(target_) += ".saving";
  file_ = open_draft(draft_);
  if (!file_) return file_error(path_, "cannot write it");
  if (fs::exists(old)) fs::permissions(draft_, old.permissions() | fs::perms::owner_write, error);
  return {};
}

Result<void> Replacement::commit(std::string_view bytes) {
  if (!write_all(file_.get(), bytes) || !sync_file(file_.get())) {
    return file_error(path_, "cannot write it");
  }
#ifdef _WIN32
  file_.reset();
#endif
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) return error_at(name_of(path_), 0, "cannot replace it: " + error.message() + '.');
  file_.reset();
  sync_folder(target_.parent_path());
  return {};
}

Result<void> write_file(const fs::path& path, std::string_view bytes) {
  if (std::error_code ignored; fs::is_other(fs::status(path, ignored))) {
    const File device = open_file(path, "wb");
    if (device && write_all(device.get(), bytes)) return {};
    return file_error(path, "cannot write it");
  }
  Replacement replacement(path);
  const Result<void> started = replacement.start();
  return started ? replacement.commit(bytes) : started;
}

}  // namespace inlay::detail
