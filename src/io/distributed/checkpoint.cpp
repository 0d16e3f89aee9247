// docs/formats.md describes the files. Replacing the index is what makes a checkpoint valid, and
// each checkpoint's other files have names of their own, so a crash at any point leaves one whole.

#include "io/distributed/checkpoint.hpp"

#include <inlay/core/global_id.hpp>
#include <inlay/reflect/schema.hpp>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "io/distributed/migration.hpp"
#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"
#include "io/internal/save.hpp"
#include "support/files.hpp"

namespace inlay {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// A part is closed once it has this many entities, so that no reader needs much more memory than
/// its own share takes.
constexpr std::size_t entities_per_part = 65'536;
constexpr std::uint32_t checkpoint_version = 1;
constexpr const char* index_name = "checkpoint.json";

/// The one resource of the index, which is a JSON save.
struct CheckpointIndex {
  std::uint32_t version = checkpoint_version;
  std::uint64_t generation = 0;
  /// Checksums of whole files. That of the resources has the sum of the others added, so an index
  /// that has lost a part is noticed.
  std::uint64_t resources = 0;
  std::vector<std::vector<std::uint64_t>> parts;
};

std::uint64_t sum_of(const std::vector<std::vector<std::uint64_t>>& checksums) noexcept {
  std::uint64_t sum = 0;
  for (const auto& own : checksums) sum = std::accumulate(own.begin(), own.end(), sum);
  return sum;
}

Schema index_schema() {
  Schema schema;
  schema.add<CheckpointIndex>("Checkpoint");
  return schema;
}

/// As in "7-resources.inlay".
fs::path file_in(const fs::path& folder, std::uint64_t generation, const std::string& what) {
  return folder / (std::to_string(generation) + '-' + what + ".inlay");
}

std::string part_name(std::size_t writer, std::size_t number) {
  return "part-" + std::to_string(writer) + '-' + std::to_string(number);
}

/// Calls back with the path and the generation of each file that a checkpoint has made, or begun.
template <class Visit>
Result<void> for_each_own_file(const fs::path& folder, Visit visit) {
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = name_of(at->path().filename());
    std::uint64_t generation = 0;
    const auto [after, failure] =
        std::from_chars(name.data(), name.data() + name.size(), generation);
    const std::string_view rest(after);
    if (failure == std::errc() && (rest.starts_with("-part-") || rest.starts_with("-resources.")) &&
        (rest.ends_with(".inlay") || rest.ends_with(".inlay.saving"))) {
      visit(at->path(), generation);
    }
  }
  return error ? error_at(name_of(folder), 0, "cannot list it: " + error.message())
               : Result<void>();
}

/// Returns the file's checksum.
Result<std::uint64_t> write_save_file(const World& world, const Registry& registry,
                                      const fs::path& path) {
  const Result<std::string> bytes = write_save(world, registry, {});
  if (!bytes)
    return error_at(name_of(path), 0, std::string("cannot save: ") + bytes.error().what());
  if (const Result<File> file = Replacement(path).write(*bytes); !file) return file.error();
  return hash_bytes(*bytes);
}

/// The queue of a game state holds requests that every rank makes alike.
bool is_state_queue(const World& world, const Table& table) {
  return table.key.role == StorageRole::events && table.subject->kind == Form::enumeration &&
         find_column(world, *table.subject->binding.info).resource() != nullptr;
}

Result<void> refuse_unread_events(const TableCache& tables) {
  for (const KnownTable* table : tables.resources()) {
    if (!is_queue(table->key.role) || is_state_queue(tables.world(), *table)) continue;
    const Field& events = events_field(*table->shape);
    const void* const queue = table->column.resource();
    const EventLog& log = log_in(*table->shape, queue);
    const std::uint64_t end =
        log.first + length_of(shape_of(*events.type), field_of(events, queue));
    const auto reader = std::ranges::find_if(
        log.cursors, [&](const auto& cursor) { return cursor.position < end; });
    if (reader == log.cursors.end() && log.settled >= end) continue;
    return Error((reader != log.cursors.end() ? reader->reader + " has not read all of "
                                              : std::string("no tick has handled all of ")) +
                 table->name + ", and events cannot move to other ranks. Read them in the tick " +
                 "that sends them, or send messages.");
  }
  return {};
}

Result<std::unique_ptr<World>> copy_shared_resources(const World& world, const Registry& registry) {
  TableCache cache(world, registry);
  if (const Result<void> listed = cache.update(); !listed) return listed.error();
  std::vector<Table> tables;
  std::string bytes;
  for (const KnownTable* table : cache.resources()) {
    if (is_queue(table->key.role) && !is_state_queue(world, *table)) continue;
    if (const Outcome problem = encode_value(*table->shape, table->column.resource(), bytes)) {
      return problem->error(table->name);
    }
    tables.push_back(*table);
  }
  WorldBuilder builder(std::move(tables), {}, {UINT64_MAX, UINT32_MAX});
  ByteReader in(bytes);
  for (std::size_t i = 0; i < builder.tables().size(); ++i) {
    if (const Outcome problem = builder.decode_resource(i, in)) return Error(problem->what);
  }
  return builder.finish();
}

/// Copies a batch of trees from the front of `roots`, and takes them off it.
Result<void> copy_batch(TableCache& from, std::span<const Entity>& roots, const Registry& registry,
                        World& to) {
  const std::span<const Entity> batch = roots.first(std::min<std::size_t>(roots.size(), 1024));
  roots = roots.subspan(batch.size());
  std::string pack;
  const Result<void> packed = pack_trees(from, batch, pack);
  return packed ? unpack_trees(to, registry, pack) : packed;
}

Result<void> copy_in_id_order(const World& from, const Registry& registry, World& to) {
  std::vector<Entity> roots = roots_of(from);
  std::vector<std::pair<GlobalId, Entity>> sorted;
  sorted.reserve(roots.size());
  for (const Entity root : roots) {
    const GlobalId* const id = from.try_get<GlobalId>(root);
    sorted.emplace_back(id != nullptr ? *id : GlobalId{}, root);
  }
  std::ranges::sort(sorted);
  std::ranges::transform(sorted, roots.begin(), &std::pair<GlobalId, Entity>::second);
  TableCache tables(from, registry);
  Result<void> done = tables.update();
  for (std::span<const Entity> rest = roots; done && !rest.empty();) {
    done = copy_batch(tables, rest, registry, to);
  }
  return done;
}

/// Reads the files that a folder's index lists.
class CheckpointReader {
 public:
  CheckpointReader(fs::path folder, const LoadOptions& options)
      : folder_(std::move(folder)),
        options_{options.max_bytes, options.max_slots},
        progress_(options.progress) {}

  /// Returns the save that has the resources.
  Result<std::string> begin() {
    if (std::error_code ignored; !fs::exists(folder_ / index_name, ignored)) {
      return error_at(name_of(folder_), 0,
                      "it is a folder, and no checkpoint has been completed in it.");
    }
    World holder;
    const Result<void> loaded = load(holder, index_schema(), folder_ / index_name);
    if (!loaded) return loaded.error();
    const auto* const index = holder.try_resource<CheckpointIndex>();
    if (index == nullptr || index->version != checkpoint_version) {
      return error_at(name_of(folder_ / index_name), 0,
                      index == nullptr ? "it is no checkpoint's index."
                                       : "it is of a newer version of the format than 1.");
    }
    index_ = *index;
    return read("resources", index_.resources - sum_of(index_.parts));
  }

  /// For the file that was read last.
  [[nodiscard]] Loader loader(const Registry* game) const { return {source_, game, options_}; }
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const LoadOptions& options() const noexcept { return options_; }

  /// Adds the entities of a reader's parts to a world.
  Result<void> add_parts(World& world, const Registry& registry,
                         const distributed::Reader& reader) {
    std::vector<std::pair<std::string, std::uint64_t>> parts;
    for (std::size_t writer = 0; writer < index_.parts.size(); ++writer) {
      for (std::size_t number = 0; number < index_.parts[writer].size(); ++number) {
        parts.emplace_back(part_name(writer, number), index_.parts[writer][number]);
      }
    }
    const std::size_t first = parts.size() * reader.number / reader.count;
    const std::size_t end = parts.size() * (reader.number + 1) / reader.count;
    // A sole reader sorts the entities, so equal checkpoints give equal worlds.
    World unsorted({.checks = false});
    for (std::size_t i = first; i < end; ++i) {
      const Result<std::string> bytes = read(parts[i].first, parts[i].second);
      if (!bytes) return bytes.error();
      if (Result<void> added = add_part(reader.count == 1 ? unsorted : world, registry, *bytes);
          !added)
        return added;
      if (progress_)
        progress_(static_cast<double>(i + 1 - first) / static_cast<double>(end - first));
    }
    return copy_in_id_order(unsorted, registry, world);
  }

 private:
  Result<std::string> read(const std::string& what, std::uint64_t checksum) {
    const fs::path path = file_in(folder_, index_.generation, what);
    source_ = name_of(path);
    Result<std::string> bytes = read_file(path, options_.max_bytes, see_max_bytes);
    if (!bytes || hash_bytes(*bytes) == checksum) return bytes;
    return error_at(source_, 0,
                    "it or " + std::string(index_name) + " is damaged, or of another checkpoint.");
  }

  Result<void> add_part(World& world, const Registry& registry, std::string_view bytes) {
    Loader part = loader(&registry);
    const Result<LoadedWorld> loaded = part.finish(read_save(bytes, part));
    if (!loaded) return loaded.error();
    TableCache tables(*loaded->world, registry);
    std::string pack;
    Result<void> moved = tables.update();
    if (moved) moved = pack_trees(tables, roots_of(*loaded->world), pack);
    if ((bytes_so_far_ += pack.size()) > options_.max_bytes) {
      return error_at(name_of(folder_), 0, too_many_bytes(bytes_so_far_, options_.max_bytes));
    }
    if (world.size() + loaded->world->size() > options_.max_slots) {
      return error_at(name_of(folder_), 0,
                      "it has more entities than the limit of " +
                          std::to_string(options_.max_slots) + ". See LoadOptions::max_slots.");
    }
    if (moved) moved = unpack_trees(world, registry, pack);
    return moved ? moved : part.error(moved.error().what());
  }

  fs::path folder_;
  LoadOptions options_;
  Progress progress_;
  CheckpointIndex index_;
  std::string source_;
  std::uint64_t bytes_so_far_ = 0;
};

Result<LoadedWorld> read_share(const World& target, const Schema& schema, const fs::path& path,
                               const distributed::Reader& reader, const LoadOptions& options) {
  std::error_code ignored;
  const bool is_checkpoint = fs::is_directory(path, ignored);
  CheckpointReader files(path, options);
  const Result<std::string> bytes =
      is_checkpoint ? files.begin() : read_file(path, options.max_bytes, see_max_bytes);
  if (!bytes) return bytes.error();
  Loader loader(is_checkpoint ? files.source() : name_of(path), target, schema, files.options());
  Result<LoadedWorld> loaded = loader.finish(read_save(*bytes, loader));
  if (!loaded) return loaded;
  World& world = *loaded->world;
  if (is_checkpoint) {
    const Result<void> added = files.add_parts(world, registry_of(schema), reader);
    if (!added) return added.error();
    return loaded;
  }
  // Each reader would get a copy of the events.
  TableCache tables(world, registry_of(schema));
  Result<void> fits = tables.update();
  if (fits) fits = refuse_unread_events(tables);
  const std::vector<Entity> roots = roots_of(world);
  std::vector<std::uint64_t> hashes(roots.size());
  // That refuses the handles which would lead to other readers' entities.
  if (fits) fits = hash_trees(tables, roots, false, hashes);
  if (!fits) return loader.error(fits.error().what());
  erase_trees(world, std::span(roots).first(roots.size() * reader.number / reader.count));
  erase_trees(world, std::span(roots).subspan(roots.size() * (reader.number + 1) / reader.count));
  return loaded;
}

}  // namespace

Result<OpenedSave> open_checkpoint(const fs::path& folder, const LoadOptions& options) {
  CheckpointReader files(folder, options);
  const Result<std::string> bytes = files.begin();
  if (!bytes) return bytes.error();
  Loader loader = files.loader(nullptr);
  Result<OpenedSave> opened = loader.finish_opened(read_save(*bytes, loader));
  if (!opened) return opened;
  // Every save describes the whole schema, so the first one's types serve for the parts.
  const Result<void> added = files.add_parts(opened->world, registry_of(opened->schema), {});
  if (!added) return added.error();
  opened->format = "checkpoint";
  return opened;
}

}  // namespace detail

namespace distributed {

using namespace detail;

Result<CheckpointDraft> begin_checkpoint(const std::filesystem::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error) && !fs::is_directory(folder, error)) {
    return error_at(name_of(folder), 0, "it is a file, but a checkpoint is a folder.");
  }
  if (fs::create_directory(folder, error); error) {
    return error_at(name_of(folder), 0, "cannot make the folder: " + error.message());
  }
  CheckpointDraft draft{folder, 1};
  const Result<void> listed = for_each_own_file(folder, [&](const fs::path&, std::uint64_t used) {
    draft.generation = std::max(draft.generation, used + 1);
  });
  if (!listed) return listed.error();
  return draft;
}

Result<std::vector<std::uint64_t>> write_parts(const World& world, const Schema& schema,
                                               const CheckpointDraft& draft, std::size_t writer) {
  const Registry& registry = registry_of(schema);
  const auto refusal = [&](const Result<void>& failed) {
    return error_at(name_of(draft.folder), 0, std::string("cannot save: ") + failed.error().what());
  };
  TableCache tables(world, registry);
  Result<void> done = tables.update();
  if (done) done = refuse_unread_events(tables);
  if (!done) return refusal(done);

  const std::vector<Entity> roots = roots_of(world);
  std::vector<std::uint64_t> checksums;
  for (std::span<const Entity> rest = roots; !rest.empty();) {
    World part({.checks = false});
    while (!rest.empty() && part.size() < entities_per_part) {
      done = copy_batch(tables, rest, registry, part);
      if (!done) return refusal(done);
    }
    const Result<std::uint64_t> checksum = write_save_file(
        part, registry,
        file_in(draft.folder, draft.generation, part_name(writer, checksums.size())));
    if (!checksum) return checksum.error();
    checksums.push_back(*checksum);
  }
  return checksums;
}

Result<void> commit_checkpoint(const World& world, const Schema& schema,
                               const CheckpointDraft& draft,
                               const std::vector<std::vector<std::uint64_t>>& checksums) {
  std::error_code ignored;
  for (std::size_t writer = 0; writer < checksums.size(); ++writer) {
    const fs::path first = file_in(draft.folder, draft.generation, part_name(writer, 0));
    if (checksums[writer].empty() || fs::exists(first, ignored)) continue;
    return error_at(name_of(first), 0,
                    "it was written, but is not here. Every process must see the same folder.");
  }
  const Result<std::unique_ptr<World>> resources =
      copy_shared_resources(world, registry_of(schema));
  if (!resources) return error_at(name_of(draft.folder), 0, resources.error().what());
  const Result<std::uint64_t> checksum = write_save_file(
      **resources, registry_of(schema), file_in(draft.folder, draft.generation, "resources"));
  if (!checksum) return checksum.error();

  World holder;
  holder.set_resource(CheckpointIndex{checkpoint_version, draft.generation,
                                      *checksum + sum_of(checksums), checksums});
  if (Result<void> saved = save(holder, index_schema(), draft.folder / index_name); !saved) {
    return saved;
  }
  // The checkpoint is whole by now. What cannot be deleted is tried again by the next one.
  static_cast<void>(for_each_own_file(draft.folder, [&](const fs::path& path, std::uint64_t of) {
    if (of < draft.generation) fs::remove(path, ignored);
  }));
  return {};
}

Result<void> load_share(World& world, const Schema& schema, const std::filesystem::path& path,
                        const Reader& reader, const LoadOptions& options) {
  require_idle(world, "load");
  if (reader.number >= reader.count)
    fail("load_share: the reader's number must be below the count.");
  Result<LoadedWorld> loaded = read_share(world, schema, path, reader, options);
  const Result<void> read = loaded ? Result<void>() : loaded.error();
  if (Result<void> agreed = reader.confirm ? reader.confirm(read) : read; !agreed) return agreed;
  return adopt_loaded(world, std::move(loaded));
}

}  // namespace distributed
}  // namespace inlay
