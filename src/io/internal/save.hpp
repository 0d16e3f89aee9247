// Saving and loading for the modules above, which hold a registry and name their own sources.
#pragma once

#include "io/internal/loader.hpp"

namespace inlay::detail {

/// `by_name` means binary. An error names no file.
Result<std::string> write_save(const World& world, const Registry& registry,
                               const SaveOptions& options);

/// Tells the format from the bytes.
Result<void> read_save(std::string_view bytes, Loader& loader);

}  // namespace inlay::detail
