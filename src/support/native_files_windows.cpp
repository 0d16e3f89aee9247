#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cerrno>
#include <cstdint>

#include "support/native_files.hpp"

namespace inlay::detail {

namespace fs = std::filesystem;

namespace {

/// Windows refuses to replace a file that is open, and to open one that is being deleted. Another
/// save, a virus scanner or the indexer has it for only a moment, so this waits up to half a
/// second.
template <class Call>
bool retry_while_busy(Call call) {
  for (int tries = 0; !call(); ++tries) {
    const DWORD error = GetLastError();
    if (tries == 50 || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION)) {
      return false;
    }
    Sleep(10);
  }
  return true;
}

void set_errno() noexcept {
  const std::error_condition cause =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
}

HANDLE handle_of(std::FILE* file) noexcept {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));
}

/// Others may still open the file, and rename or delete it.
File open_shared(const fs::path& path, bool writes) {
  const HANDLE handle =
      CreateFileW(path.c_str(), writes ? GENERIC_WRITE | FILE_READ_ATTRIBUTES : GENERIC_READ,
                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                  writes ? OPEN_ALWAYS : OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return nullptr;
  const int number = _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_BINARY);
  File file(number >= 0 ? _fdopen(number, writes ? "wb" : "rb") : nullptr);
  if (!file) number >= 0 ? _close(number) : CloseHandle(handle);
  return file;
}

/// Whether another handle's lock is in the way. A lock keeps readers out of the bytes that it
/// covers, so it covers one that no file reaches. Where the file system has no locks, none is
/// taken.
bool fails_to_lock(std::FILE* file, DWORD flags) noexcept {
  OVERLAPPED place{};
  place.OffsetHigh = 1U << 30;
  return !LockFileEx(handle_of(file), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) &&
         GetLastError() == ERROR_LOCK_VIOLATION;
}

bool has_name(std::FILE* file, const fs::path& path) {
  const File named = open_shared(path, false);
  BY_HANDLE_FILE_INFORMATION own{};
  BY_HANDLE_FILE_INFORMATION other{};
  return named && GetFileInformationByHandle(handle_of(file), &own) &&
         GetFileInformationByHandle(handle_of(named.get()), &other) &&
         own.nFileIndexHigh == other.nFileIndexHigh && own.nFileIndexLow == other.nFileIndexLow;
}

/// Empty if the file does not exist, or its file system has no access control lists.
std::string access_list_of(const fs::path& path) {
  DWORD size = 0;
  GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::string list(size, '\0');
  if (!GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, list.data(), size, &size)) {
    list.clear();
  }
  return list;
}

}  // namespace

File open_file(const fs::path& path, const char* mode) {
  return File(_wfopen(path.c_str(), fs::path(mode).c_str()));
}

bool sync_file(std::FILE* file) noexcept {
  // A device has nothing to sync.
  return GetFileType(handle_of(file)) != FILE_TYPE_DISK || _commit(_fileno(file)) == 0;
}

bool is_deleted(std::FILE* file) noexcept {
  FILE_STANDARD_INFO status{};
  return GetFileType(handle_of(file)) == FILE_TYPE_DISK &&
         GetFileInformationByHandleEx(handle_of(file), FileStandardInfo, &status, sizeof status) &&
         (status.DeletePending || status.NumberOfLinks == 0);
}

// The draft gets the old file's access control list before anything is written to it.
File open_draft(const fs::path& path, bool /*is_private*/) {
  for (File file;; file.reset(), Sleep(1)) {
    if (!retry_while_busy([&] { return (file = open_shared(path, true)) != nullptr; })) break;
    // Whoever held the lock may have renamed that file, or removed it.
    if (fails_to_lock(file.get(), LOCKFILE_EXCLUSIVE_LOCK) || !has_name(file.get(), path)) continue;
    // A crash may have left it behind.
    if (!SetEndOfFile(handle_of(file.get()))) break;
    return file;
  }
  set_errno();
  return nullptr;
}

bool may_write(const fs::path& path) noexcept {
  constexpr int write_permission = 2;
  return _waccess(path.c_str(), write_permission) == 0;
}

bool copy_access(const fs::path& from, const fs::path& draft, std::FILE*, fs::perms) {
  // Most files have just what their folder hands down, and a network share may refuse any change.
  std::string list = access_list_of(from);
  if (list.empty() || list == access_list_of(draft)) return true;
  if (SetFileSecurityW(draft.c_str(), DACL_SECURITY_INFORMATION, list.data())) return true;
  set_errno();
  return false;
}

File open_existing(const fs::path& path) { return open_shared(path, false); }

bool is_locked(std::FILE* file) noexcept { return fails_to_lock(file, 0); }

std::error_code rename_draft(const fs::path& draft, const fs::path& target, File old) {
  old.reset();
  const bool renamed = retry_while_busy([&] {
    return MoveFileExW(draft.c_str(), target.c_str(),
                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
  });
  if (renamed) return {};
  const DWORD error = GetLastError();
  if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION) {
    return std::make_error_code(std::errc::device_or_resource_busy);
  }
  return {static_cast<int>(error), std::system_category()};
}

// The rename has been written through.
void sync_folder(const fs::path&) noexcept {}

}  // namespace inlay::detail
