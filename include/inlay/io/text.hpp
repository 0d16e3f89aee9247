#pragma once

#include <inlay/core/result.hpp>

#include <cstdint>
#include <filesystem>
#include <string>

namespace inlay {

/// A text file of a game's own, such as a map, however an editor saved it: in UTF-8, with no byte
/// order mark, and with each line ending in LF. The file may be UTF-8, UTF-16 or UTF-32.
/// The last two need a mark unless the first two characters are ASCII. An error names the file.
Result<std::string> read_text(const std::filesystem::path& path,
                              std::uint64_t max_bytes = std::uint64_t{64} << 20);

}  // namespace inlay
