// A *checkpoint* is a folder of saves that several processes write side by side, and that any
// number of them can read. `load` and `open_save` read one whole. mpi::Domain::save and load are
// built on the calls here, which a model seldom needs.
//
// One process calls begin_checkpoint, then each calls write_parts, and then one calls
// commit_checkpoint. Until that has succeeded, the folder's last checkpoint is the one that is
// read.
#pragma once

#include <inlay/io/save.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

namespace inlay::distributed {

/// A checkpoint that is being written.
struct CheckpointDraft {
  std::filesystem::path folder;
  /// A number that no file in the folder has yet.
  std::uint64_t generation = 0;
};

/// Makes the folder if there is none.
Result<CheckpointDraft> begin_checkpoint(const std::filesystem::path& folder);

/// Writes the world's entities, without its ghosts, and returns a checksum for each file. Writers
/// are numbered from zero. It fails where Shard::pack would, and if a system has unread events.
Result<std::vector<std::uint64_t>> write_parts(const World& world, const Schema& schema,
                                               const CheckpointDraft& draft, std::size_t writer);

/// Adds this world's resources, makes the checkpoint valid, and deletes the older ones. `checksums`
/// has what write_parts returned to each writer.
Result<void> commit_checkpoint(const World& world, const Schema& schema,
                               const CheckpointDraft& draft,
                               const std::vector<std::vector<std::uint64_t>>& checksums);

/// Which of how many processes this one is.
struct Reader {
  std::size_t number = 0;
  std::size_t count = 1;
  /// If set, it is told how the reading went before the world changes, and its answer counts. So
  /// the processes can agree to load only if all of them can.
  std::function<Result<void>(const Result<void>&)> confirm = {};
};

/// As `load`, but it keeps only this reader's share of the entities, and of a checkpoint it reads
/// only that. Each reader gets all the resources.
Result<void> load_share(World& world, const Schema& schema, const std::filesystem::path& path,
                        const Reader& reader, const LoadOptions& options = {});

}  // namespace inlay::distributed
