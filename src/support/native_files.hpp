// What replacing a file needs of the operating system. native_files_posix.cpp and
// native_files_windows.cpp each have all of it, with `open_file`, `sync_file` and `is_deleted`.
// A call that fails sets errno.
#pragma once

#include <system_error>

#include "support/files.hpp"

namespace inlay::detail {

/// A new, empty file, locked until it is closed. It waits while another draft of that name is open,
/// in any process. A private one is for its owner alone.
File open_draft(const std::filesystem::path& path, bool is_private);

bool may_write(const std::filesystem::path& path) noexcept;

/// Gives `draft`, which is open as `file`, the owner and the permissions of `from`, if that exists,
/// and the permissions `more`.
bool copy_access(const std::filesystem::path& from, const std::filesystem::path& draft,
                 std::FILE* file, std::filesystem::perms more);

/// For reading, or null.
File open_existing(const std::filesystem::path& path);

/// Whether the file is a draft, renamed or not, that is still open.
bool is_locked(std::FILE* file) noexcept;

/// Renames an open draft over `target`, which is open as `old` if it exists.
std::error_code rename_draft(const std::filesystem::path& draft,
                             const std::filesystem::path& target, File old);

/// Makes a rename last. Some file systems cannot, and the file is whole either way.
void sync_folder(const std::filesystem::path& folder) noexcept;

}  // namespace inlay::detail
