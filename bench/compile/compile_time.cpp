// Times the compiler on each side's small user file. The same files are linked into this program,
// which runs them for the checksum.

#include <sstream>
#include <string>
#include <vector>

#include "compile/user_files.hpp"
#include "harness/catalog.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

void time_compiler(Trial& trial, const std::string& side, const std::string& includes,
                   float (*play)()) {
  const std::string file = BENCH_SOURCE_DIR "/compile/user_" + side + ".cpp";
  std::vector<std::string> command{BENCH_COMPILER, "-std=c++20", "-O2", "-DNDEBUG",
                                   "-c",           file,         "-o",  "/dev/null"};
  std::istringstream folders(includes);
  for (std::string folder; std::getline(folders, folder, ':');) command.push_back("-I" + folder);
  trial.time([&] { output_of(command); });
  constexpr std::size_t nanoseconds_in_a_second = 1'000'000'000;
  trial.end_sample(nanoseconds_in_a_second);
  trial.check(play());
}

const Registration compile_compile_time([](Catalog& catalog) {
  catalog.scenarios.push_back({.name = "compile",
                               .description = "compiling a small user file at -O2",
                               .unit = "seconds",
                               .sized = false});
  const auto add = [&](const char* side, void (*run)(Trial&)) {
    catalog.entries.push_back({"compile", side, run});
  };
  add("inlay", [](Trial& trial) {
    time_compiler(trial, "inlay", BENCH_SOURCE_DIR "/../include", play_with_inlay);
  });
#ifdef BENCH_ENTT_INCLUDES
  add("entt-views",
      [](Trial& trial) { time_compiler(trial, "entt", BENCH_ENTT_INCLUDES, play_with_entt); });
#endif
#ifdef BENCH_FLECS_INCLUDES
  add("flecs",
      [](Trial& trial) { time_compiler(trial, "flecs", BENCH_FLECS_INCLUDES, play_with_flecs); });
#endif
  add("arrays",
      [](Trial& trial) { time_compiler(trial, "arrays", BENCH_SOURCE_DIR, play_with_arrays); });

  catalog.scenarios.push_back({.name = "compile-schema",
                               .description = "compiling a file that adds 30 types to a schema",
                               .unit = "seconds",
                               .sized = false});
  catalog.entries.push_back({"compile-schema", "inlay", [](Trial& trial) {
                               time_compiler(trial, "schema", BENCH_SOURCE_DIR "/../include",
                                             game::make_schema);
                             }});
});

}  // namespace
}  // namespace bench
