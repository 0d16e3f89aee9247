// Saves hold all of a world's state, exactly, with a description of its types. A loaded world goes
// on as the saved one would have, with the same handles.
//
// Saving fails, by name, on a type in the world that is neither in the schema nor transient. It
// also fails on one rank's part of a distributed world. Loading throws inside a loop, an observer
// or a system. Merging throws only where a spawn would.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inlay {

class Schema;

enum class SaveFormat : unsigned char {
  /// JSON for a file whose name ends in ".json", and otherwise binary. ".sqlite" is refused.
  by_name,
  binary,
  json,
};

/// Is told now and then what share of the work is done, from 0 to 1.
using Progress = std::function<void(double share)>;

struct SaveOptions {
  SaveFormat format = SaveFormat::by_name;
  /// Whether a binary save is compressed.
  bool compress = true;
  /// Saves only these entities, with no resources or events, at a cost that follows what is saved.
  /// The others are saved as dead, and links and parents that lead to them are left out. Fails if
  /// one is dead.
  std::optional<std::vector<Entity>> only = {};
  Progress progress = {};
};

struct LoadOptions {
  /// The most that the save may take when uncompressed, and the most that its values may take in
  /// memory.
  std::uint64_t max_bytes = std::uint64_t{1} << 32;
  /// The most slots, living or dead, that the world may have.
  std::uint32_t max_slots = std::uint32_t{1} << 26;
  Progress progress = {};
  /// Says that equal handles in the world and the save name the same entity, as in a quick save of
  /// this session. Transient components then stay on those, and a Tracker reports them as changed.
  bool keep_transients = false;
};

/// Writes beside the file, syncs, and then renames: after any failure or crash, the old file is
/// whole. It follows symbolic links, and keeps the file's owner, group and permissions. It fails if
/// it cannot keep those, if the file is read-only, or if a Recorder is writing it. A pipe or a
/// device is written directly.
Result<void> save(const World& world, const Schema& schema, const std::filesystem::path& path,
                  const SaveOptions& options = {});
Result<void> save(const World& world, const Schema& schema, std::ostream& stream,
                  const SaveOptions& options = {});
Result<std::string> save_bytes(const World& world, const Schema& schema,
                               const SaveOptions& options = {});

/// Takes a snapshot, which costs what changed since the last, and saves that on a new thread. The
/// world may go on, and both it and the schema may be destroyed. As with any `std::async`,
/// destroying the future waits for it. Of this process's saves to one file, the one that was asked
/// for last stays: an earlier one that is overtaken succeeds, and leaves the file alone. The
/// functions given to `.as` run on that thread.
[[nodiscard]] std::future<Result<void>> save_in_background(World& world, const Schema& schema,
                                                           const std::filesystem::path& path,
                                                           const SaveOptions& options = {});
/// Saves a snapshot on the calling thread, which may be any.
Result<void> save(const Snapshot& snapshot, const Schema& schema, const std::filesystem::path& path,
                  const SaveOptions& options = {});

/// Replaces the world's contents, or fails and changes nothing. Transient components are dropped
/// unless `keep_transients` is set, and transient resources stay. The format is told from the
/// contents. Older saves are brought up to date as Upgrades describes. A folder is read as a
/// checkpoint, whose entities get new handles.
Result<void> load(World& world, const Schema& schema, const std::filesystem::path& path,
                  const LoadOptions& options = {});
/// Reads a binary save to its own end, and JSON to the end of the stream.
Result<void> load(World& world, const Schema& schema, std::istream& stream,
                  const LoadOptions& options = {});
Result<void> load_bytes(World& world, const Schema& schema, std::string_view bytes,
                        const LoadOptions& options = {});

/// From each entity's handle in a save to its new one.
using MergedEntities = std::map<Entity, Entity>;

/// Adds a save's entities to the world under new handles, with their names, children and links, or
/// fails and changes nothing. Handles in their components follow, and one whose entity is not in
/// the save is never alive. Resources and events are not merged. Observers run once all are whole.
Result<MergedEntities> merge(World& world, const Schema& schema, const std::filesystem::path& path,
                             const LoadOptions& options = {});
Result<MergedEntities> merge_bytes(World& world, const Schema& schema, std::string_view bytes,
                                   const LoadOptions& options = {});

}  // namespace inlay
