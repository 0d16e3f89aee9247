// usage: portable_files write|read FOLDER
// Writes a town in every format, or reads what another build wrote and prints the hash of each. The
// output must be the same on every platform, whichever one wrote the files.
#include <inlay/history.hpp>
#include <inlay/sql.hpp>

#include <cstdio>

#include "io/town.hpp"

namespace {

namespace fs = std::filesystem;

void print_hash(const char* name, const inlay::World& world) {
  std::printf("%s %s\n", name, inlay::hash_text(inlay::hash(world, town::schema())).c_str());
}

/// Plays 50 ticks, and prints the hash that each file must give.
void write_files(const fs::path& folder) {
  inlay::World world = town::make_world(3);
  inlay::Schedule rules = town::make_rules();
  inlay::Recorder recorder = *inlay::Recorder::start(world, town::schema(), folder / "town.replay");
  for (int tick = 0; tick < 50; ++tick) {
    inlay::Inputs inputs;
    inputs.set_resource(town::Gate{tick % 3});
    recorder.record(inputs).value();
    inputs.apply(world);
    rules.run(world, 0.5F);
  }
  recorder.finish().value();
  print_hash("town.replay", world);
  for (const char* name : {"town.inlay", "town.json"}) {
    inlay::save(world, town::schema(), folder / name).value();
    print_hash(name, world);
  }
  inlay::export_sqlite(world, town::schema(), folder / "town.sqlite").value();
  print_hash("town.sqlite", world);
}

void read_files(const fs::path& folder) {
  inlay::World replayed;
  inlay::Schedule rules = town::make_rules();
  inlay::Playback playback = *inlay::Playback::start(
      replayed, town::schema(), *inlay::Recording::open(folder / "town.replay"),
      [&](inlay::World& world) { rules.run(world, 0.5F); });
  while (!playback.ended()) playback.step().value();
  print_hash("town.replay", replayed);
  for (const char* name : {"town.inlay", "town.json"}) {
    inlay::World loaded;
    inlay::load(loaded, town::schema(), folder / name).value();
    print_hash(name, loaded);
  }
  inlay::World imported;
  inlay::import_sqlite(imported, town::schema(), folder / "town.sqlite").value();
  print_hash("town.sqlite", imported);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  (std::string_view(arguments[1]) == "write" ? write_files : read_files)(arguments[2]);
}
