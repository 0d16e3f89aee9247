// The commands that describe worlds to people.

#include <inlay/io/global_hash.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace cli {
namespace {

std::ostream& line(const char* label) { return std::cout << std::left << std::setw(11) << label; }

void describe(const inlay::Recording& recording, std::uint64_t tick) {
  line("recording") << "ticks " << recording.first_tick() << " to " << recording.last_tick()
                    << (recording.finished() ? "\n" : ", cut short\n");
  if (!recording.note().empty()) line("note") << printable(recording.note()) << '\n';
  line("keyframes");
  const char* separator = "";
  for (const std::uint64_t each : recording.keyframes())
    std::cout << std::exchange(separator, ", ") << each;
  std::cout << "\n\n";
  line("keyframe") << tick << '\n';
}

std::string fields_of(const inlay::Schema& schema, std::string name) {
  if (name.starts_with("links<")) name = name.substr(6, name.size() - 7);
  const inlay::Result<const inlay::Type*> type = schema.find(name);
  std::string text;
  for (const inlay::Field& field : type ? (*type)->fields() : std::span<const inlay::Field>()) {
    text += (text.empty() ? "  " : ", ") + field.name + ": " + field.type->name();
  }
  return text;
}

}  // namespace

int info(int argc, char** argv) {
  Input input;
  app::Flags flags("inlay info", "Says what a save or a recording holds.");
  input.add_to(flags, "FILE");
  if (const auto status = flags.parse(argc, argv)) return *status;

  const Opened opened = open(input);
  const auto& [schema, world, format, version] = opened.save;
  if (opened.recording) describe(*opened.recording, opened.tick);
  line("format") << format << '\n';
  line("version") << version << '\n';
  if (const auto* const time = world.try_resource<inlay::Time>())
    line("tick") << time->tick << '\n';
  line("entities") << world.size() << '\n';
  // A checkpoint's is the one that its run gave.
  const auto hash_of = format == "checkpoint" ? inlay::global_hash : inlay::hash;
  line("hash") << inlay::hash_text(hash_of(world, schema)) << "\n\n";

  const std::vector<inlay::Holding> all = *inlay::holdings(world, schema);
  std::size_t width = 0;
  for (const inlay::Holding& each : all)
    width = std::max(width, std::min<std::size_t>(each.name.size(), 40));
  for (const inlay::Holding& each : all) {
    std::string count = each.entities != 0 || !each.resource ? std::to_string(each.entities) : "";
    if (each.resource) count += count.empty() ? "resource" : " and a resource";
    std::cout << std::left << std::setw(static_cast<int>(width + 2)) << printable(each.name)
              << std::right << std::setw(9) << count << fields_of(schema, each.name) << '\n';
  }
  return success;
}

int dump(int argc, char** argv) {
  Input input;
  app::Flags flags("inlay dump",
                   "Prints every resource and entity. For a program to read, convert to .json.");
  input.add_to(flags, "FILE");
  if (const auto status = flags.parse(argc, argv)) return *status;

  const Opened opened = open(input);
  const auto& [schema, world, format, version] = opened.save;
  for (const inlay::Type* type : schema.types()) {
    if (const auto resource = inlay::resource_property(world, schema, type->name())) {
      std::cout << "resource " << type->name() << ' ' << printable(*resource->text()) << '\n';
    }
  }
  for (const auto [entity, disabled] : world.query<const inlay::Disabled*>()) {
    if (!(std::cout << printable(inlay::to_string(world, schema, entity), true) << '\n')) break;
  }
  return success;
}

int diff(int argc, char** argv) {
  Input left;
  Input right;
  std::size_t limit = 100;
  app::Flags flags(
      "inlay diff",
      "Lists where two worlds differ, by entity and field. It exits with 1 if they do.");
  left.add_path(flags, "A", "--tick-a");
  right.add_path(flags, "B", "--tick-b");
  add_limits(flags, left.limits);
  flags.add_integer("--limit", limit, 1, 100'000'000, "The most differences to list");
  if (const auto status = flags.parse(argc, argv)) return *status;

  right.limits = left.limits;
  const Opened first = open(left);
  const inlay::Differences found =
      *inlay::diff(first.save, open(right).save, {.max_differences = limit + 1});
  for (const inlay::Difference& each : std::span(found).first(std::min(limit, found.size()))) {
    std::cout << printable(to_string(each)) << '\n';
  }
  if (found.size() > limit) std::cerr << "inlay: there are more. Raise --limit to see them.\n";
  return found.empty() ? success : found_something;
}

}  // namespace cli
