// Opens any file that holds a world.
#pragma once

#include <inlay/history.hpp>

#include <optional>
#include <string>

#include "common/flags.hpp"

namespace cli {

enum class FileKind { save, sqlite, recording, blueprints };

/// Told from the contents. What is none of the others counts as a save, whose reader says why not.
FileKind kind_of(const std::string& path);

/// A progress report on stderr, which stays silent about work that is quick.
inlay::Progress progress_of(const std::string& doing);

/// A file named on the command line, and which tick of it if it is a recording.
struct Input {
  static constexpr std::uint64_t last = UINT64_MAX;

  std::string path;
  std::uint64_t tick = last;

  /// Adds the required argument `name`, and the flag `tick_flag`.
  void add_to(demo::Flags& flags, const std::string& name, const std::string& tick_flag = "--tick");
};

struct Opened {
  inlay::OpenedSave save;
  std::optional<inlay::Recording> recording = {};
  /// Of the keyframe.
  std::uint64_t tick = 0;
};

/// Throws inlay::Error if the file cannot be read.
Opened open(const Input& input);

/// With escapes for what a terminal would obey or cannot show.
std::string printable(std::string_view text, bool keep_lines = false);

}  // namespace cli
