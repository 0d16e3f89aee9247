#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "support/native_files.hpp"

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

namespace inlay::detail {

namespace fs = std::filesystem;

namespace {

File open_with(const fs::path& path, int flags, mode_t mode = 0) {
  const int handle = open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
  if (handle < 0) return nullptr;
  File file(fdopen(handle, (flags & O_WRONLY) != 0 ? "wb" : "rb"));
  if (!file) close(handle);
  return file;
}

/// With an access control list, a mode's group bits are the list's mask, and may allow more than
/// the group had. So the two go together.
bool copy_access_list([[maybe_unused]] const fs::path& from, [[maybe_unused]] int to) {
#ifdef __linux__
  constexpr const char* name = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
  if (size > 0) return fsetxattr(to, name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  // The folder may have given the new file one.
  fremovexattr(to, name);
#endif
  return true;
}

bool sync_handle(int handle) noexcept {
#ifdef F_FULLFSYNC
  // On macOS, fsync leaves the bytes in the drive's cache. Some file systems have only fsync.
  if (fcntl(handle, F_FULLFSYNC) == 0) return true;
#endif
  // A device has nothing to sync.
  return fsync(handle) == 0 || errno == EINVAL || errno == ENOTSUP;
}

}  // namespace

File open_file(const fs::path& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

bool sync_file(std::FILE* file) noexcept { return sync_handle(fileno(file)); }

bool is_deleted(std::FILE* file) noexcept {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0;
}

File open_draft(const fs::path& path, bool is_private) {
  while (true) {
    File file = open_with(path, O_WRONLY | O_CREAT | O_EXCL, is_private ? 0600 : 0666);
    const bool is_new = file != nullptr;
    if (!is_new) {
      if (errno != EEXIST) return nullptr;
      file = open_with(path, O_WRONLY);
      if (!file && errno == ENOENT) continue;
      if (!file) return nullptr;
    }
    // Waiting for the lock itself could take as long as a recording does. Where the file system has
    // no locks, this does without.
    if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    // Whoever held the lock has renamed that file, or removed it.
    struct stat held{};
    struct stat named{};
    if (fstat(fileno(file.get()), &held) != 0) return nullptr;
    if (stat(path.c_str(), &named) != 0 || named.st_ino != held.st_ino) continue;
    if (is_new) return file;
    // One that a crash left behind would pass on its owner and its permissions.
    if (unlink(path.c_str()) != 0) return nullptr;
  }
}

bool may_write(const fs::path& path) noexcept {
  return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

bool copy_access(const fs::path& from, const fs::path&, std::FILE* file, fs::perms more) {
  const int handle = fileno(file);
  struct stat old{};
  struct stat fresh{};
  if (stat(from.c_str(), &old) != 0) return true;
  if (fstat(handle, &fresh) != 0) return false;
  // Some file systems have one owner and one mode for all files, and refuse both calls.
  const bool same_owner = old.st_uid == fresh.st_uid && old.st_gid == fresh.st_gid;
  if (!same_owner && fchown(handle, old.st_uid, old.st_gid) != 0) return false;
  if (!copy_access_list(from, handle)) return false;
  return fchmod(handle, (old.st_mode & 07777) | static_cast<mode_t>(more)) == 0 ||
         old.st_mode == fresh.st_mode;
}

File open_existing(const fs::path& path) { return open_with(path, O_RDONLY); }

bool is_locked(std::FILE* file) noexcept {
  return flock(fileno(file), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// The old file stays open until after the rename, because closing a file drops every record lock
// that the process has on it, such as SQLite's.
std::error_code rename_draft(const fs::path& draft, const fs::path& target, File /*old*/) {
  std::error_code error;
  fs::rename(draft, target, error);
  return error;
}

void sync_folder(const fs::path& folder) noexcept {
  const int handle = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  sync_handle(handle);
  close(handle);
}

}  // namespace inlay::detail
