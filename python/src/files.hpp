// Any save or recording, by its path.
#pragma once

#include <inlay/io.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace inlay::python {

/// A file to read. Its format is told from its contents.
struct WorldFile {
  std::filesystem::path path;
  /// Which keyframe of a recording. The default is its last.
  std::optional<std::uint64_t> tick;
  LoadOptions limits;
};

// These throw where the library's calls fail.

OpenedSave open_file(const WorldFile& file);
void load_file(World& world, const Schema& schema, const WorldFile& file);
/// The extension chooses the format.
void save_file(const World& world, const Schema& schema, const std::filesystem::path& path);

}  // namespace inlay::python
