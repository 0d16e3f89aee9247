// Opens any file that holds a world.
#pragma once

#include <inlay/history.hpp>

#include <optional>
#include <string>

#include "app/flags.hpp"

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
  inlay::LoadOptions limits = {};

  /// Adds the required argument `name`, "--tick", and the flags of the limits.
  void add_to(app::Flags& flags, const std::string& name);
  /// Adds only the argument and `tick_flag`, for a command that reads several files.
  void add_path(app::Flags& flags, const std::string& name, const std::string& tick_flag);
};

/// Adds "--max-bytes" and "--max-slots".
void add_limits(app::Flags& flags, inlay::LoadOptions& limits);

/// An error's text as it is printed, which names flags where the library names its options.
std::string message_of(const std::exception& error);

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
