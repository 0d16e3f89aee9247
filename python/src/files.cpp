#include "files.hpp"

#include <inlay/history.hpp>
#include <inlay/sql.hpp>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <string>

namespace inlay::python {
namespace {

enum class FileKind : unsigned char { save, sqlite, recording };

/// What is none of the others counts as a save, whose reader says why it is not.
FileKind kind_of(const WorldFile& file) {
  std::string start;
  // A pipe can be read only once.
  if (std::error_code ignored; std::filesystem::is_regular_file(file.path, ignored)) {
    start.resize(16);
    std::ifstream(file.path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  if (start.starts_with("\x89INREC")) return FileKind::recording;
  if (file.tick && !start.empty()) {
    throw Error(file.path.string() + " is no recording, so it has no ticks to choose from.");
  }
  return start.starts_with("SQLite format 3") ? FileKind::sqlite : FileKind::save;
}

OpenedSave open_keyframe(const WorldFile& file) {
  const Recording recording = *Recording::open(file.path, file.limits);
  return *recording.open_keyframe(file.tick.value_or(recording.keyframes().back()));
}

}  // namespace

OpenedSave open_file(const WorldFile& file) {
  const FileKind kind = kind_of(file);
  if (kind == FileKind::sqlite) return *open_sqlite(file.path, file.limits);
  return kind == FileKind::recording || file.tick ? open_keyframe(file)
                                                  : *open_save(file.path, file.limits);
}

void load_file(World& world, const Schema& schema, const WorldFile& file) {
  const FileKind kind = kind_of(file);
  if (kind == FileKind::sqlite) return import_sqlite(world, schema, file.path, file.limits).value();
  if (kind == FileKind::save && !file.tick)
    return load(world, schema, file.path, file.limits).value();
  const OpenedSave keyframe = open_keyframe(file);
  const std::string bytes = *save_bytes(keyframe.world, keyframe.schema, {.compress = false});
  load_bytes(world, schema, bytes, file.limits).value();
}

void save_file(const World& world, const Schema& schema, const std::filesystem::path& path) {
  const bool is_sqlite =
      std::ranges::equal(path.extension().string(), std::string_view(".sqlite"), {},
                         [](unsigned char letter) { return std::tolower(letter); });
  (is_sqlite ? export_sqlite(world, schema, path) : save(world, schema, path)).value();
}

}  // namespace inlay::python
