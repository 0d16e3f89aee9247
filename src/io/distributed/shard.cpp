#include <inlay/io/global_hash.hpp>
#include <inlay/io/shard.hpp>

#include <numeric>

#include "io/distributed/ghosts.hpp"
#include "io/distributed/migration.hpp"
#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"

namespace inlay {

using namespace detail;

namespace {

/// The sum of the trees' hashes. The cache is up to date.
Result<std::uint64_t> sum_tree_hashes(TableCache& tables, std::span<const Entity> roots) {
  // In batches, whose lists stay in the cache.
  std::vector<std::uint64_t> hashes;
  std::uint64_t sum = 0;
  for (; !roots.empty(); roots = roots.subspan(hashes.size())) {
    hashes.resize(std::min<std::size_t>(roots.size(), 1024));
    const Result<void> hashed = hash_trees(tables, roots.first(hashes.size()), true, hashes);
    if (!hashed) return hashed.error();
    sum = std::accumulate(hashes.begin(), hashes.end(), sum);
  }
  return sum;
}

/// Events and their ids belong to one process.
bool is_shared_resource(const Table& table) noexcept {
  return !is_queue(table.key.role) && !same_type(table.column.type(), type_info<EventIds>);
}

Result<std::uint64_t> hash_resource(const World& world, const KnownTable& table) {
  const void* const value = table.column.resource();
  if (facts_of(*table.shape).has_entities) {
    const TemporaryValue copy(*table.shape, value);
    Entity held;
    change_entities(*table.shape, copy.get(), EntityChange([&](Entity& handle) {
      if (handle) held = handle;
    }));
    if (held) {
      return Error("the resource " + table.name + " holds the handle of " +
                   describe_entity(world, held) +
                   ", which means nothing on another rank. Store a GlobalId.");
    }
  }
  std::string bytes;
  if (const Outcome problem = encode_value(*table.shape, value, bytes)) {
    return problem->error(table.name);
  }
  // Another seed than a component's.
  return hash_bytes(bytes, ~table.name_hash);
}

Result<void> refuse_handles(const Shape& shape) {
  if (!facts_of(shape).has_entities) return {};
  return Error(shape.name() +
               " holds a handle, which means nothing on another rank. Store a GlobalId.");
}

}  // namespace

std::uint64_t global_hash(const World& world, const Schema& schema) {
  const auto value_of = [](const auto& result) {
    if (!result) fail(std::string("global_hash: ") + result.error().what());
    return result.value();
  };
  TableCache tables(world, registry_of(schema));
  value_of(tables.update());
  std::uint64_t sum = value_of(sum_tree_hashes(tables, roots_of(world)));
  for (const KnownTable* table : tables.resources()) {
    if (is_shared_resource(*table)) sum += value_of(hash_resource(world, *table));
  }
  return sum;
}

namespace distributed {

struct Shard::Parts {
  struct ResourceHash {
    ChangeCursor cursor;
    std::uint64_t hash = 0;
  };

  World& world;
  SharedRegistry registry;
  TableCache tables{world, *registry};
  Ghosts ghosts{world, *registry};
  std::map<ColumnView, ResourceHash> resources = {};
};

Shard::Shard(World& world, const Schema& schema)
    : parts_(new Parts{world, SharedRegistry(schema)}) {}
Shard::~Shard() = default;

std::vector<Entity> Shard::roots() const { return roots_of(parts_->world); }

Result<void> Shard::pack(std::span<const Entity> roots, std::string& out) {
  const Result<void> listed = parts_->tables.update();
  return listed ? pack_trees(parts_->tables, roots, out) : listed;
}

void Shard::erase(std::span<const Entity> roots) { erase_trees(parts_->world, roots); }

Result<void> Shard::unpack(std::string_view bytes) {
  return unpack_trees(parts_->world, *parts_->registry, bytes);
}

Result<void> Shard::share(const Type& component) {
  const Result<void> allowed = refuse_handles(shape_of(component));
  return allowed ? parts_->ghosts.share(shape_of(component)) : allowed;
}

Result<void> Shard::pack_ghosts(std::span<const Entity> entities, std::string& out) {
  return parts_->ghosts.pack(entities, out);
}

Result<void> Shard::update_ghosts(std::span<const std::string_view> packs) {
  return parts_->ghosts.update(parts_->tables, packs);
}

std::optional<std::size_t> Shard::source_of_ghost(GlobalId id) const {
  return parts_->ghosts.source_of(id);
}

Result<void> Shard::check_ghosts() {
  const Result<void> listed = parts_->tables.update();
  return listed ? parts_->ghosts.check(parts_->tables) : listed;
}

Result<void> Shard::pack_value(dynamic::ConstRef value, std::string& out) {
  if (!value) fail("pack_value: the reference is null.");
  const Shape& shape = shape_of(value.type());
  if (Result<void> allowed = refuse_handles(shape); !allowed) return allowed;
  const Outcome problem = encode_value(shape, value.address(), out);
  return problem ? problem->error(shape.name()) : Result<void>();
}

Result<void> Shard::unpack_value(std::string_view bytes, dynamic::Ref value) {
  if (!value) fail("unpack_value: the reference is null.");
  const Shape& shape = shape_of(value.type());
  ByteReader in(bytes);
  Budget unlimited(UINT64_MAX);
  const Outcome problem = read_value(shape, value.address(), in, unlimited);
  return problem ? problem->error(shape.name()) : Result<void>();
}

Result<std::uint64_t> Shard::hash(std::span<const Entity> roots) {
  if (const Result<void> listed = parts_->tables.update(); !listed) return listed.error();
  return sum_tree_hashes(parts_->tables, roots);
}

Result<std::map<std::string, std::uint64_t>> Shard::hash_resources() {
  if (const Result<void> listed = parts_->tables.update(); !listed) return listed.error();
  std::map<std::string, std::uint64_t> hashes;
  for (const KnownTable* table : parts_->tables.resources()) {
    if (!is_shared_resource(*table)) continue;
    Parts::ResourceHash& known = parts_->resources[table->column];
    ChangeCursor reached = known.cursor;
    if (table->column.resource_changed(reached) || is_always_copied(table->column.type())) {
      const Result<std::uint64_t> hash = hash_resource(parts_->world, *table);
      if (!hash) return hash.error();
      known = {reached, *hash};
    }
    hashes.emplace(table->name, known.hash);
  }
  return hashes;
}

}  // namespace distributed
}  // namespace inlay
