// Replaces a file by renaming a draft over it. A draft is locked while it is open, which keeps
// apart the writers of one file. A recorder keeps its draft open after the rename, so a recording
// that is locked is one that is being made.

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "support/files.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

namespace inlay::detail {

namespace fs = std::filesystem;

namespace {

/// Every Replacement that exists, oldest first.
struct PendingReplacements {
  std::mutex mutex;
  std::vector<Replacement*> list;
};

/// It is never destroyed, since a background save may outlast `main`.
PendingReplacements& pending_replacements() {
  static auto* const pending = new PendingReplacements;
  return *pending;
}

/// Follows symbolic links to a name that need not exist.
fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  const fs::path start = fs::absolute(path, error);
  fs::path at = start;
  for (int links = 0; links < most_links && fs::is_symlink(at, error); ++links) {
    at = at.parent_path() / fs::read_symlink(at, error);
  }
  // Some links, such as /dev/stdout, lead to a file that has no name.
  return fs::exists(start, error) && !fs::exists(at, error) ? start : at;
}

#ifdef _WIN32

// Windows itself refuses to replace a file that is open, as a recording is while it is being made.
File open_draft(const fs::path& path, bool) { return open_file(path, "wb"); }
bool may_write(const fs::path&) noexcept { return true; }
bool copy_access(const fs::path&, std::FILE*, fs::perms) { return true; }
File open_existing(const fs::path&) { return nullptr; }
bool is_being_recorded(std::FILE*) { return false; }
void sync_folder(const fs::path&) noexcept {}

#else

File open_with(const fs::path& path, int flags, mode_t mode = 0) {
  const int handle = open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
  if (handle < 0) return nullptr;
  File file(fdopen(handle, (flags & O_WRONLY) != 0 ? "wb" : "rb"));
  if (!file) close(handle);
  return file;
}

/// A new file, locked until it is closed. A private one is for its owner alone.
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

/// Gives `to` the owner, the group and the permissions of `from`, if that exists, and `more`.
bool copy_access(const fs::path& from, std::FILE* to, fs::perms more) {
  const int handle = fileno(to);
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

bool is_being_recorded(std::FILE* file) {
  std::string start(recording_magic.size(), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), file));
  return start == recording_magic && flock(fileno(file), LOCK_SH | LOCK_NB) != 0 &&
         errno == EWOULDBLOCK;
}

/// Makes a rename last. Some file systems cannot, and the file is whole either way.
void sync_folder(const fs::path& folder) noexcept {
  const int handle = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  fsync(handle);
  close(handle);
}

#endif

constexpr std::string_view cannot_write = "cannot write it";
constexpr std::string_view cannot_keep_access =
    "cannot replace it and keep its owner, group and permissions";

}  // namespace

Replacement::Replacement(fs::path path) : path_(std::move(path)), target_(follow_links(path_)) {
  // The system may refuse to follow a link that can be read, as Linux does with a stranger's in
  // /tmp. Then `start` meets the same refusal.
  if (std::error_code error; !fs::status_known(fs::status(path_, error))) {
    target_ = fs::absolute(path_, error);
  }
  PendingReplacements& pending = pending_replacements();
  const std::lock_guard lock(pending.mutex);
  pending.list.push_back(this);
}

Replacement::~Replacement() {
  std::error_code ignored;
  if (file_) fs::remove(draft_, ignored);
  PendingReplacements& pending = pending_replacements();
  const std::lock_guard lock(pending.mutex);
  std::erase(pending.list, this);
}

Result<void> Replacement::start() {
  const auto refuse = [&](const std::string& why) {
    return error_at(name_of(path_), 0, std::string(cannot_write) + ": " + why + '.');
  };
  std::error_code error;
  const fs::file_status old = fs::status(target_, error);
  if (!fs::status_known(old)) return refuse(error.message());
  if (!target_.has_filename() || (fs::exists(old) && !fs::is_regular_file(old))) {
    return refuse("it is not the name of a file");
  }
  if (fs::exists(old)) {
    // A rename needs no permission on the file, and the superuser needs none at all.
    constexpr fs::perms writing =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((old.permissions() & writing) == fs::perms::none) return refuse("it is read-only");
    if (!may_write(target_)) return file_error(path_, cannot_write);
  }
  draft_ = fs::path(target_) += ".saving";
  file_ = open_draft(draft_, fs::exists(old));
  if (!file_) return file_error(path_, cannot_write);
  // SQLite opens the draft by its name.
  if (copy_access(target_, file_.get(), fs::perms::owner_read | fs::perms::owner_write)) return {};
  return file_error(path_, cannot_keep_access);
}

Result<File> Replacement::publish(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) return file_error(path_, cannot_write);
  if (!copy_access(target_, file_.get(), fs::perms::none)) {
    return file_error(path_, cannot_keep_access);
  }
  if (!sync_file(file_.get())) return file_error(path_, cannot_write);

  // It stays open until after the rename, because closing a file drops every record lock that the
  // process has on it, such as SQLite's.
  const File old = open_existing(target_);
  {
    PendingReplacements& pending = pending_replacements();
    const std::lock_guard lock(pending.mutex);
    if (overtaken_) {
      std::error_code ignored;
      fs::remove(draft_, ignored);
      file_.reset();
      return File();
    }
    if (old && is_being_recorded(old.get())) {
      return error_at(name_of(path_), 0,
                      "cannot replace it: a recorder is writing it. Finish that recording first, "
                      "or choose another name.");
    }
#ifdef _WIN32
    file_.reset();
#endif
    std::error_code error;
    fs::rename(draft_, target_, error);
    if (error) return error_at(name_of(path_), 0, "cannot replace it: " + error.message() + '.');
    // The file exists by now, so the file system can tell every spelling of its name.
    std::for_each(pending.list.begin(), std::ranges::find(pending.list, this),
                  [&](Replacement* earlier) {
                    if (fs::equivalent(earlier->target_, target_, error))
                      earlier->overtaken_ = true;
                  });
  }
#ifdef _WIN32
  file_ = open_file(target_, "ab");
#endif
  File published = std::move(file_);
  sync_folder(target_.parent_path());
  return published;
}

Result<void> Replacement::commit(std::string_view bytes) {
  const Result<File> published = publish(bytes);
  return published ? Result<void>() : published.error();
}

Result<File> Replacement::write(std::string_view bytes) {
  std::error_code error;
  const bool has_no_name = fs::is_symlink(target_, error) && fs::exists(target_, error);
  if (has_no_name || fs::is_other(target_, error)) {
    File device = open_file(target_, "wb");
    if (device && write_all(device.get(), bytes)) return device;
    return file_error(path_, cannot_write);
  }
  if (const Result<void> started = start(); !started) return started.error();
  return publish(bytes);
}

}  // namespace inlay::detail
