#include <iostream>

#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace cli {
namespace {

/// Reads all of the file, and every keyframe of a recording.
Opened check_world(const std::string& path, const inlay::LoadOptions& limits) {
  Opened opened = open({.path = path, .limits = limits});
  if (!opened.recording) {
    std::cout << path << ": ok, " << opened.save.world.size() << " entities\n";
    return opened;
  }
  for (const std::uint64_t tick : opened.recording->keyframes())
    opened.recording->open_keyframe(tick).value();
  std::cout << path << (opened.recording->finished() ? ": ok" : ": cut short, but whole")
            << " up to tick " << opened.recording->last_tick() << '\n';
  return opened;
}

}  // namespace

int check(int argc, char** argv) {
  std::vector<std::string> paths;
  std::string schema_path;
  inlay::LoadOptions limits;
  app::Flags flags("inlay check",
                   "Checks saves and recordings, and checks blueprints against a save's types.");
  flags.add_texts("FILE", paths, "PATH", "Saves, recordings and blueprint files, in any order");
  flags.require("FILE");
  flags.add_text("--schema", schema_path, "SAVE",
                 "The save whose types count; by default, the first");
  add_limits(flags, limits);
  flags.set_footer("Example: inlay check slot1.inlay ships.xml stations.xml");
  if (const auto status = flags.parse(argc, argv)) return *status;
  if (!schema_path.empty()) paths.insert(paths.begin(), schema_path);

  Status status = success;
  std::optional<inlay::Schema> schema;
  std::vector<std::filesystem::path> blueprint_files;
  const auto report = [&](const inlay::Error& error) {
    std::cerr << message_of(error) << '\n';
    status = found_something;
  };
  for (const std::string& path : paths) {
    if (kind_of(path) == FileKind::blueprints) {
      blueprint_files.emplace_back(path);
      continue;
    }
    try {
      Opened opened = check_world(path, limits);
      if (!schema) schema = std::move(opened.save.schema);
    } catch (const inlay::Error& error) {
      report(error);
    }
  }

  if (blueprint_files.empty() || (!schema && status != success)) return status;
  if (!schema) {
    throw Failure(
        bad_usage,
        "blueprints are checked against the types in a save. Name one too: inlay check SAVE " +
            blueprint_files[0].string());
  }
  const auto blueprints = inlay::Blueprints::load(*schema, blueprint_files);
  if (!blueprints) report(blueprints.error());
  if (blueprints) std::cout << "ok, " << blueprints->names().size() << " blueprints\n";
  return status;
}

}  // namespace cli
