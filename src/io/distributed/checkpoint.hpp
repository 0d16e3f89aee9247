#pragma once

#include <inlay/io/checkpoint.hpp>
#include <inlay/io/opened_save.hpp>

namespace inlay::detail {

/// As open_save, for a folder.
Result<OpenedSave> open_checkpoint(const std::filesystem::path& folder, const LoadOptions& options);

}  // namespace inlay::detail
