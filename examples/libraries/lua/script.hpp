// A Lua file that defines components and systems, and can be reloaded while the game runs.
//
//     component("Mana", {{"points", "i32", 10}})           -- name, type and initial value
//
//     system("regenerate", {"Mana", "Health?", "!Stunned"}, function(dt, entity, mana, health)
//       mana.points = mana.points + 1
//     end)
//
// A system is called for each entity that has its components, be they the script's or C++ types.
// `Name?` may be nil, and `!Name` must be absent and is not handed over. Each component is a table,
// which is written back if the call has changed it. lua_values.hpp says what the tables hold.
//
// Inside a system, these reach the rest of the world:
//
//     world.spawn{Mana = {points = 3}}    world.destroy(entity)      world.alive(entity)
//     world.get(entity, "Mana")           a copy, or nil
//     world.set(entity, "Mana", {...})    adds or replaces it; fields left out get their defaults
//     world.remove(entity, "Mana")
//     world.resource("Score")             world.set_resource("Score", {...})
//
// Lua's own variables are not saved, rewound or kept by a reload, so keep state in the world.
#pragma once

#include <filesystem>
#include <inlay/core.hpp>
#include <inlay/reflect.hpp>
#include <memory>

namespace scripting {

/// The world and the schema must outlive it. An error starts with the file's name and, where Lua
/// knows it, the line.
class Script {
 public:
  Script(inlay::World& world, inlay::Schema& schema, std::filesystem::path path);
  ~Script();

  /// Runs the file, converts the world's values to its components, and takes up its systems. After
  /// a failure, the values and the systems are as they were. Call it between ticks.
  inlay::Result<void> load();

  /// Calls `load` if the file has been written since the last try. Call it once a frame.
  inlay::Result<void> load_if_changed();

  /// Runs each system once, in the file's order. Call it from a system that takes `World&`.
  ///
  /// An error ends the run, and what it had done stays done. Later runs use the version of the file
  /// before, if that has the same fields, and otherwise do nothing until the next load.
  inlay::Result<void> run(float dt);

 private:
  class Version;

  inlay::World& world_;
  inlay::Schema& schema_;
  std::filesystem::path path_;
  std::filesystem::file_time_type written_;
  std::unique_ptr<Version> current_;
  /// The latest earlier version that has run without an error.
  std::unique_ptr<Version> fallback_;
};

}  // namespace scripting
