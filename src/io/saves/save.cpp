#include "io/internal/save.hpp"

#include <inlay/spatial/halo.hpp>

#include <istream>
#include <ostream>

#include "io/distributed/checkpoint.hpp"
#include "io/saves/stages.hpp"
#include "reflect/internal/clone.hpp"
#include "support/attempt.hpp"
#include "support/files.hpp"

namespace inlay {
namespace detail {
namespace {

Result<void> require_whole(const World& world, const SaveOptions& options) {
  if (options.only || !world.has_resource<distributed::Halo>()) return {};
  return Error("the world has only one rank's entities. Use Domain::save.");
}

}  // namespace

Result<std::string> write_save(const World& world, const Registry& registry,
                               const SaveOptions& options) {
  if (const Result<void> whole = require_whole(world, options); !whole) return whole.error();
  Result<PartialWorld> part = PartialWorld{};
  if (options.only) part = part_of_world(world, registry, *options.only);
  if (!part) return part.error();
  const World& saved = options.only ? part->builder->world() : world;
  Result<SavePlan> plan = plan_manifest(saved, registry);
  if (!plan) return plan.error();
  plan->gaps = std::move(part->gaps);
  Result<std::string> bytes = options.format == SaveFormat::json
                                  ? write_json_save(saved, *plan, options)
                                  : write_binary(saved, *plan, options);
  if (bytes && options.progress) options.progress(1);
  return bytes;
}

Result<void> read_save(std::string_view bytes, Loader& loader) {
  if (bytes.starts_with(recording_magic.substr(0, 6))) {
    return loader.error("it is a recording, which Recording::open of inlay::history reads.");
  }
  if (looks_binary(bytes)) return read_binary(bytes, loader);
  if (bytes.size() > loader.options().max_bytes) {
    return loader.error(too_many_bytes(bytes.size(), loader.options().max_bytes));
  }
  if (bytes.starts_with("SQLite format 3")) {
    return loader.error("it is an SQLite file, which import_sqlite of inlay::sql reads.");
  }
  return read_json_save(bytes, loader);
}

}  // namespace detail

using namespace detail;
namespace fs = std::filesystem;

namespace {

constexpr const char* in_memory = "the save in memory";
constexpr const char* in_a_stream = "the save in the stream";

Result<void> save_file(const World& world, const Registry& registry, Replacement& file,
                       SaveOptions options) {
  const fs::path& path = file.path();
  if (options.format == SaveFormat::by_name) {
    if (has_extension(path, ".sqlite")) {
      return error_at(name_of(path), 0, "export_sqlite of inlay::sql writes SQLite files.");
    }
    options.format = has_extension(path, ".json") ? SaveFormat::json : SaveFormat::binary;
  }
  const Result<std::string> bytes = write_save(world, registry, options);
  if (!bytes)
    return error_at(name_of(path), 0, std::string("cannot save: ") + bytes.error().what());
  const Result<File> written = file.write(*bytes);
  return written ? Result<void>() : written.error();
}

Result<void> save_snapshot(const Snapshot& snapshot, const Registry& registry, Replacement& file,
                           const SaveOptions& options) {
  World world({.checks = false});
  world.restore(snapshot);
  return save_file(world, registry, file, options);
}

Result<void> read_save_file(const fs::path& path, Loader& loader) {
  const Result<std::string> bytes = read_file(path, loader.options().max_bytes, see_max_bytes);
  if (!bytes) return bytes.error();
  return read_save(*bytes, loader);
}

/// Reads until `bytes` has this size or the stream ends, taking memory only as they arrive.
void read_up_to(std::istream& stream, std::string& bytes, std::uint64_t size) {
  while (stream && bytes.size() < size) {
    const std::size_t old = bytes.size();
    bytes.resize(static_cast<std::size_t>(std::min<std::uint64_t>(size, 2 * old + 4096)));
    stream.read(bytes.data() + old, static_cast<std::streamsize>(bytes.size() - old));
    bytes.resize(old + static_cast<std::size_t>(stream.gcount()));
  }
}

Result<MergedEntities> merge_save(World& world, const Registry& registry, const std::string& source,
                                  std::string_view bytes, const LoadOptions& options,
                                  bool may_be_compact = true) {
  Loader loader(source, &registry, options);
  if (may_be_compact) loader.allow_compact();
  const Result<LoadedWorld> loaded = loader.finish(read_save(bytes, loader));
  const BlockGaps& gaps = loader.closed_gaps();
  if (!loaded && gaps.empty()) return loaded.error();
  // An error must name entities as the save does, and not as a compact world does.
  if (!loaded) return merge_save(world, registry, source, bytes, options, false);

  const std::vector<Entity> originals = living_entities(*loaded->world);
  std::vector<Entity> copies;
  const Result<void> moved =
      catching([&] { copies = merge_entities(*loaded->world, registry, originals, world); });
  if (!moved) return loader.error(moved.error().what());
  MergedEntities merged;
  for (std::size_t i = 0; i < copies.size(); ++i)
    merged.emplace_hint(merged.end(), gaps.to_saved(originals[i]), copies[i]);
  announce_spawned(world, copies);
  return merged;
}

}  // namespace

Result<void> save(const World& world, const Schema& schema, const fs::path& path,
                  const SaveOptions& options) {
  Replacement file(path);
  return save_file(world, registry_of(schema), file, options);
}

Result<void> save(const World& world, const Schema& schema, std::ostream& stream,
                  const SaveOptions& options) {
  const Result<std::string> bytes = save_bytes(world, schema, options);
  if (!bytes) return bytes.error();
  if (stream.write(bytes->data(), std::ssize(*bytes)).flush()) return {};
  return Error("cannot save: the stream would not take it.");
}

Result<std::string> save_bytes(const World& world, const Schema& schema,
                               const SaveOptions& options) {
  Result<std::string> bytes = write_save(world, registry_of(schema), options);
  if (!bytes) return Error(std::string("cannot save: ") + bytes.error().what());
  return bytes;
}

Result<void> save(const Snapshot& snapshot, const Schema& schema, const fs::path& path,
                  const SaveOptions& options) {
  Replacement file(path);
  return save_snapshot(snapshot, registry_of(schema), file, options);
}

std::future<Result<void>> save_in_background(World& world, const Schema& schema,
                                             const fs::path& path, const SaveOptions& options) {
  if (const Result<void> whole = require_whole(world, options); !whole) {
    std::promise<Result<void>> refusal;
    refusal.set_value(
        error_at(name_of(path), 0, std::string("cannot save: ") + whole.error().what()));
    return refusal.get_future();
  }
  // The Replacement is made here, which fixes its place among the file's other saves.
  return std::async(std::launch::async,
                    [snapshot = world.snapshot(), registry = SharedRegistry(schema),
                     file = std::make_unique<Replacement>(path), options]() mutable {
                      // A future keeps this function, but must not keep a failed save's draft.
                      const std::unique_ptr<Replacement> own = std::move(file);
                      return save_snapshot(snapshot, *registry, *own, options);
                    });
}

Result<void> load(World& world, const Schema& schema, const fs::path& path,
                  const LoadOptions& options) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    return distributed::load_share(world, schema, path, {}, options);
  }
  require_idle(world, "load");
  Loader loader(name_of(path), world, schema, options);
  return adopt_loaded(world, loader.finish(read_save_file(path, loader)));
}

Result<void> load(World& world, const Schema& schema, std::istream& stream,
                  const LoadOptions& options) {
  require_idle(world, "load");
  Loader loader(in_a_stream, world, schema, options);
  std::string bytes;
  read_up_to(stream, bytes, binary_header_size);
  const bool sized = looks_binary(bytes) && bytes.size() == binary_header_size;
  if (sized && size_after_header(bytes) > options.max_bytes) {
    return loader.error(too_many_bytes(size_after_header(bytes), options.max_bytes));
  }
  const std::uint64_t rest =
      std::min(sized ? size_after_header(bytes) : options.max_bytes, UINT64_MAX / 2);
  read_up_to(stream, bytes, binary_header_size + rest);
  if (stream.bad()) return loader.error("cannot read it.");
  return adopt_loaded(world, loader.finish(read_save(bytes, loader)));
}

Result<void> load_bytes(World& world, const Schema& schema, std::string_view bytes,
                        const LoadOptions& options) {
  require_idle(world, "load");
  Loader loader(in_memory, world, schema, options);
  return adopt_loaded(world, loader.finish(read_save(bytes, loader)));
}

Result<MergedEntities> merge(World& world, const Schema& schema, const fs::path& path,
                             const LoadOptions& options) {
  require_unlocked(world, "merge");
  const Result<std::string> bytes = read_file(path, options.max_bytes, see_max_bytes);
  if (!bytes) return bytes.error();
  return merge_save(world, registry_of(schema), name_of(path), *bytes, options);
}

Result<MergedEntities> merge_bytes(World& world, const Schema& schema, std::string_view bytes,
                                   const LoadOptions& options) {
  require_unlocked(world, "merge");
  return merge_save(world, registry_of(schema), in_memory, bytes, options);
}

Result<OpenedSave> open_save(const fs::path& path, const LoadOptions& options) {
  if (std::error_code ignored; fs::is_directory(path, ignored))
    return open_checkpoint(path, options);
  Loader loader(name_of(path), nullptr, options);
  return loader.finish_opened(read_save_file(path, loader));
}

Result<OpenedSave> open_save_bytes(std::string_view bytes, const LoadOptions& options) {
  Loader loader(in_memory, nullptr, options);
  return loader.finish_opened(read_save(bytes, loader));
}

}  // namespace inlay
