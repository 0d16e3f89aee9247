// Saving and loading in any format, for the formats in this module and for the modules above it.
//
// A writer starts from a SavePlan, which lists the world's tables and has their manifest. A reader
// parses the manifest, passes it to Loader::begin, and fills the WorldBuilder that it gets back.
// If the manifest matches the game's schema, the builder holds the game's types and the load is
// direct. Otherwise it holds types that are made from the manifest, and Loader::finish converts
// that world to the game's types, running any migrations. The caller's world is untouched until
// adopt_loaded.
#pragma once

#include <inlay/io/opened_save.hpp>

#include "io/internal/manifest.hpp"
#include "io/internal/world_builder.hpp"

namespace inlay::detail {

/// A world that has been read, and LoadOptions::keep_transients.
struct LoadedWorld {
  std::unique_ptr<World> world;
  bool keep_transients = false;
};

/// One load, from the manifest to the finished world.
class Loader {
 public:
  /// With no `game`, the save is read into its own types. `source` names it in errors.
  Loader(std::string source, const Registry* game, const LoadOptions& options)
      : source_(std::move(source)), game_(game), options_(options) {}

  /// For a load that `target` will adopt, and so must be built in its memory.
  Loader(std::string source, const World& target, const Schema& schema, const LoadOptions& options)
      : source_(std::move(source)),
        game_(&registry_of(schema)),
        options_(options),
        memory_(memory_of(target)) {}

  [[nodiscard]] const LoadOptions& options() const noexcept { return options_; }
  /// Has the builder hold the save's own types even if the game's are the same, so none is custom.
  void always_convert() noexcept { always_converts_ = true; }

  /// Lets it build a compact world, for a caller that needs the entities but not their handles.
  void allow_compact() noexcept { allows_compact_ = true; }
  /// A format's reader offers its gaps after `begin`. If this is true, it then builds the compact
  /// world, but leaves the handles inside values as they were saved.
  bool close_gaps(const BlockGaps& gaps);
  /// Empty unless the world is compact.
  [[nodiscard]] const BlockGaps& closed_gaps() const noexcept { return closed_gaps_; }

  void report(double share) const;

  /// "source: what", or with a line, "source:12: what".
  [[nodiscard]] Error error(std::string_view what, std::size_t line = 0) const;

  /// The builder has the manifest's tables and kinds. `size` is that of the data, uncompressed.
  Result<WorldBuilder*> begin(const Manifest& manifest, std::uint64_t size, std::string format);

  /// Each takes what the format's reader returned.
  Result<LoadedWorld> finish(const Result<void>& read);
  Result<OpenedSave> finish_opened(const Result<void>& read);

 private:
  [[nodiscard]] std::optional<std::vector<Table>> game_tables(const Manifest& manifest) const;

  std::string source_;
  const Registry* game_;
  const LoadOptions& options_;
  std::pmr::memory_resource* memory_ = nullptr;
  bool always_converts_ = false;
  bool allows_compact_ = false;
  BlockGaps closed_gaps_;
  std::string format_;
  std::optional<Schema> stored_;
  std::optional<WorldBuilder> builder_;
};

/// Gives the world what was read, if that went well.
Result<void> adopt_loaded(World& world, Result<LoadedWorld> loaded);

/// What is about to be written, which is known to be readable.
struct SavePlan {
  Contents contents;
  Manifest manifest;
  std::string manifest_text;
  /// If the world is a compact one, the save has the handles of the world that it came from.
  BlockGaps gaps = {};
};

/// Fails on a world whose types no reader would accept. The writer must check the values.
Result<SavePlan> plan_manifest(const World& world, const Registry& registry);

/// Also checks the values, for a writer that takes them apart and so cannot see how deep they nest.
Result<SavePlan> plan_save(const World& world, const Registry& registry);

/// `by_name` means binary. An error names no file.
Result<std::string> write_save(const World& world, const Registry& registry,
                               const SaveOptions& options);

/// Tells the format from the bytes.
Result<void> read_save(std::string_view bytes, Loader& loader);

}  // namespace inlay::detail
