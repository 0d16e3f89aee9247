// Replaces a file by renaming a draft over it. A draft is locked while it is open, which keeps
// apart the writers of one file. A recorder keeps its draft open after the rename, so a recording
// that is locked is one that is being made.

#include <algorithm>
#include <mutex>
#include <vector>

#include "support/native_files.hpp"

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

bool is_being_recorded(std::FILE* file) {
  std::string start(recording_magic.size(), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), file));
  return start == recording_magic && is_locked(file);
}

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
  if (copy_access(target_, draft_, file_.get(), fs::perms::owner_read | fs::perms::owner_write))
    return {};
  return file_error(path_, cannot_keep_access);
}

Result<File> Replacement::publish(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) return file_error(path_, cannot_write);
  if (!copy_access(target_, draft_, file_.get(), fs::perms::none)) {
    return file_error(path_, cannot_keep_access);
  }
  if (!sync_file(file_.get())) return file_error(path_, cannot_write);

  File old = open_existing(target_);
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
    std::error_code error = rename_draft(draft_, target_, std::move(old));
    if (error == std::errc::device_or_resource_busy) {
      return error_at(name_of(path_), 0,
                      "cannot replace it while it is in use. Close whatever has it open, or choose "
                      "another name.");
    }
    if (error) return error_at(name_of(path_), 0, "cannot replace it: " + error.message() + '.');
    // The file exists by now, so the file system can tell every spelling of its name.
    std::for_each(pending.list.begin(), std::ranges::find(pending.list, this),
                  [&](Replacement* earlier) {
                    if (fs::equivalent(earlier->target_, target_, error))
                      earlier->overtaken_ = true;
                  });
  }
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
