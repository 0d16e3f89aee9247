#include "cli/files.hpp"

#include <inlay/sql.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>

#include "cli/commands.hpp"

namespace cli {
namespace {

std::string lower_extension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

}  // namespace

FileKind kind_of(const std::string& path) {
  // A pipe can be read only once.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return FileKind::save;
  std::ifstream file(path, std::ios::binary);
  std::string start(4096, '\0');
  start.resize(static_cast<std::size_t>(file.read(start.data(), std::ssize(start)).gcount()));
  if (start.starts_with("SQLite format 3")) return FileKind::sqlite;
  if (start.starts_with("\x89INREC")) return FileKind::recording;
  if (start.starts_with('\x89')) return FileKind::save;

  // Without its zeros, UTF-16 is near enough. The first key that only one kind has decides.
  std::erase(start, '\0');
  for (char& letter : start)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto first_of = [&](std::initializer_list<const char*> words) {
    std::size_t first = std::string::npos;
    for (const char* word : words) first = std::min(first, start.find(word));
    return first;
  };
  const bool is_blueprint = first_of({"<", "\"blueprints\"", "\"name\"", "\"components\""}) <
                            first_of({"\"format", "\"dead\"", "\"entities\"", "\"types\""});
  return is_blueprint || lower_extension(path) == ".xml" ? FileKind::blueprints : FileKind::save;
}

inlay::Progress progress_of(const std::string& doing) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval(500);
  return [=, due = Clock::now() + interval](double share) mutable {
    if (Clock::now() < due) return;
    due = Clock::now() + interval;
    std::cerr << "inlay: " << doing << ": " << static_cast<int>(100 * share) << "%\n";
  };
}

void add_limits(app::Flags& flags, inlay::LoadOptions& limits) {
  flags.add_integer("--max-bytes", limits.max_bytes, 1, UINT64_MAX,
                    "The most that a save or a keyframe may take, uncompressed or in memory");
  flags.add_integer("--max-slots", limits.max_slots, 1, UINT32_MAX,
                    "The most slots for entities, living or dead, that a world may have");
}

std::string message_of(const std::exception& error) {
  constexpr std::pair<std::string_view, std::string_view> advice[] = {
      {"See LoadOptions::max_bytes.", "Raise --max-bytes."},
      {"See LoadOptions::max_slots.", "Raise --max-slots."}};
  std::string message = printable(error.what(), true);
  for (const auto& [option, flag] : advice) {
    if (const std::size_t at = message.rfind(option); at != std::string::npos)
      message.replace(at, option.size(), flag);
  }
  return message;
}

void Input::add_to(app::Flags& flags, const std::string& name) {
  add_path(flags, name, "--tick");
  add_limits(flags, limits);
}

void Input::add_path(app::Flags& flags, const std::string& name, const std::string& tick_flag) {
  flags.add_text(name, path, "PATH",
                 "A save (.inlay, .json or .sqlite), a checkpoint or a recording");
  flags.require(name);
  flags.add_integer(tick_flag, tick, 0, last / 2,
                    "Which keyframe, if " + name + " is a recording; by default, its last");
}

Opened open(const Input& input) {
  inlay::LoadOptions options = input.limits;
  options.progress = progress_of("reading " + input.path);
  const FileKind kind = kind_of(input.path);
  if (kind == FileKind::recording) {
    const inlay::Recording recording = *inlay::Recording::open(input.path, options);
    const std::uint64_t tick =
        input.tick != Input::last ? input.tick : recording.keyframes().back();
    return {*recording.open_keyframe(tick), recording, tick};
  }
  Opened opened{kind == FileKind::sqlite ? *inlay::open_sqlite(input.path, options)
                                         : *inlay::open_save(input.path, options)};
  if (input.tick != Input::last)
    throw Failure(bad_usage, input.path + " is a save, so it has no ticks to choose from.");
  return opened;
}

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte >= ' ' && byte != 127) || (keep_lines && letter == '\n')) {
      shown += letter;
    } else {
      shown += letter == '\n'   ? "\\n"
               : letter == '\t' ? "\\t"
                                : "\\x" + inlay::hash_text(byte).substr(14);
    }
  }
  return shown;
}

int convert(int argc, char** argv) {
  Input input;
  std::string output;
  app::Flags flags("inlay convert",
                   "Writes a save, or a keyframe of a recording, in another format.");
  input.add_to(flags, "IN");
  flags.add_text("OUT", output, "PATH", "Its name chooses the format: .inlay, .json or .sqlite");
  flags.require("OUT");
  if (const auto status = flags.parse(argc, argv)) return *status;

  const std::string extension = lower_extension(output);
  if (extension != ".inlay" && extension != ".json" && extension != ".sqlite") {
    throw Failure(bad_usage, output + ": its name must end in .inlay, .json or .sqlite.");
  }
  const Opened opened = open(input);
  if (std::error_code ignored;
      opened.recording && std::filesystem::equivalent(input.path, output, ignored)) {
    throw Failure(bad_usage, output + " is the recording itself, whose other ticks would be lost.");
  }
  const auto& [schema, world, format, version] = opened.save;
  const inlay::Progress progress = progress_of("writing " + output);
  (extension == ".sqlite" ? inlay::export_sqlite(world, schema, output, {.progress = progress})
                          : inlay::save(world, schema, output, {.progress = progress}))
      .value();
  return success;
}

}  // namespace cli
