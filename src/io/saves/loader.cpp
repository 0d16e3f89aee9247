#include "io/internal/save.hpp"

#include "io/saves/conversion.hpp"
#include "io/saves/stages.hpp"
#include "support/files.hpp"

namespace inlay::detail {

void Loader::report(double share) const {
  if (options_.progress) options_.progress(share);
}

Error Loader::error(std::string_view what, std::size_t line) const {
  return error_at(source_, line, what);
}

/// Empty unless the save can be read straight into the game's types.
std::optional<std::vector<Table>> Loader::game_tables(const Manifest& manifest) const {
  if (game_ == nullptr || always_converts_ || game_->evolution.version != manifest.version) {
    return std::nullopt;
  }
  std::vector<Table> tables;
  for (const TableDescription& description : manifest.tables) {
    std::optional<Table> table = find_table(*game_, description.key);
    if (!table) return std::nullopt;
    tables.push_back(std::move(*table));
  }
  if (!same_layout(describe_tables(*game_, tables), manifest)) return std::nullopt;
  return tables;
}

Result<WorldBuilder*> Loader::begin(const Manifest& manifest, std::uint64_t size,
                                    std::string format) {
  format_ = std::move(format);
  if (game_ != nullptr && manifest.version > game_->evolution.version) {
    return error("it was saved by a newer version of the game (" +
                 std::to_string(manifest.version) + ") than this one (" +
                 std::to_string(game_->evolution.version) + ").");
  }
  // A migration must see the handles that were saved.
  if (game_ != nullptr && manifest.version != game_->evolution.version) allows_compact_ = false;
  if (std::optional<std::vector<Table>> tables = game_tables(manifest)) {
    builder_.emplace(std::move(*tables), manifest.kinds, options_, memory_).allow_slots_for(size);
    return &*builder_;
  }

  Result<Schema> schema = stored_schema(manifest);
  if (!schema) return error(schema.error().what());
  const Registry& registry = registry_of(stored_.emplace(std::move(*schema)));
  std::vector<Table> tables;
  tables.reserve(manifest.tables.size());
  for (const TableDescription& table : manifest.tables) {
    tables.push_back(find_table(registry, table.key).value());
  }
  builder_.emplace(std::move(tables), manifest.kinds, options_).allow_slots_for(size);
  // Here the file chooses how big its types are, so it may claim memory only in proportion.
  builder_->budget().lower_to(options_.max_bytes / 64 + 1024 * size);
  return &*builder_;
}

bool Loader::close_gaps(const BlockGaps& gaps) {
  if (!allows_compact_ || gaps.skipped() < fewest_skipped_blocks) return false;
  closed_gaps_ = gaps;
  return true;
}

Result<LoadedWorld> Loader::finish(const Result<void>& read) {
  if (!read) return read.error();
  Result<std::unique_ptr<World>> world = builder_->finish(closed_gaps_);
  if (world && stored_ && game_ != nullptr) {
    world = Conversion(**world, registry_of(*stored_), *game_).run(options_, memory_);
  }
  if (!world) return error(world.error().what());
  report(1);
  return LoadedWorld{std::move(*world), options_.keep_transients};
}

Result<OpenedSave> Loader::finish_opened(const Result<void>& read) {
  Result<LoadedWorld> loaded = finish(read);
  if (!loaded) return loaded.error();
  const std::uint32_t version = registry_of(*stored_).evolution.version;
  return OpenedSave{std::move(*stored_), std::move(*loaded->world), format_, version};
}

Result<void> adopt_loaded(World& world, Result<LoadedWorld> loaded) {
  if (!loaded) return loaded.error();
  adopt(world, std::move(loaded->world), loaded->keep_transients);
  return {};
}

}  // namespace inlay::detail
