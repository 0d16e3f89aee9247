// A pack of ghosts is their number, their ids, and a column for each shared type.

#include "io/distributed/ghosts.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <numeric>

#include "core/internal/edits.hpp"
#include "io/distributed/migration.hpp"
#include "io/internal/binary_values.hpp"
#include "io/internal/world_builder.hpp"

namespace inlay::detail {

Ghosts::Ghosts(World& world, const Registry& registry)
    : world_(world), registry_(registry), on_reset_(world.on_reset([this](World&) {
        was_reset_ = true;
        known_.clear();
        entities_.clear();
      })) {}

Result<void> Ghosts::share(const Shape& component) {
  const std::string name = component.name();
  std::optional<Table> table = find_table(registry_, {name, StorageRole::values, {}});
  if (!table || component.binding.relation != nullptr) {
    return Error(name + " is transient, or no component of the schema, so it cannot be sent.");
  }
  if (const Outcome problem = why_unloadable(*table)) return Error(problem->what);
  if (name == "inlay::Disabled") return Error("a disabled entity has no ghosts.");
  const auto place = std::ranges::lower_bound(shared_, name, {}, &Table::name);
  if (name == "inlay::GlobalId" || (place != shared_.end() && place->name == name)) return {};
  table->column = ensure_column(world_, *table);
  shared_.insert(place, std::move(*table));
  return {};
}

Result<void> Ghosts::pack(std::span<const Entity> entities, std::string& out) const {
  put_varint(out, entities.size());
  for (const Entity entity : entities) put_fixed(out, world_.get<GlobalId>(entity));
  const TreeList alone = TreeList::flat(world_, entities);
  for (const Table& table : shared_) {
    if (const Outcome problem = pack_column(table, alone, out)) return Error(problem->what);
  }
  return {};
}

Result<void> Ghosts::read_pack(WorldBuilder& builder, std::string_view pack, std::size_t source) {
  ByteReader in(pack);
  const std::size_t count = in.varint32();
  const std::size_t first = entities_.size();
  in.has_room_for(count, sizeof(GlobalId));
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    auto id = in.fixed<GlobalId>();
    Known& known = known_[id];
    if (known.update == updates_) return Error("two entities have the id " + to_string(id) + '.');
    if (!world_.alive(known.entity)) {
      known.entity = spawn_unannounced(world_, builder.kind(0));
      const std::uint32_t index = known.entity.index();
      auto build = [&](void* place) { ::new (place) GlobalId(id); };
      for (const TypeInfo* type :
           {&type_info<GlobalId>, &type_info<Disabled>, &type_info<distributed::Ghost>}) {
        import_values(world_, block_of(index), bit_at(index), part_calling(*type, build));
      }
    }
    known = {known.entity, source, updates_};
    entities_.push_back(known.entity);
    ids_.push_back(id);
  }

  const std::span<const Entity> ghosts = std::span(entities_).subspan(first);
  std::vector<void*> values(ghosts.size());
  for (std::size_t table = 0; table < shared_.size() && in.ok(); ++table) {
    const Table& own = shared_[table];
    const Presence presence(in, ghosts.size());
    edit_values(world_, ghosts, own.column.type(), values.data());
    for (std::size_t i = 0; i < ghosts.size() && in.ok(); ++i) {
      const std::uint32_t index = ghosts[i].index();
      Outcome problem;
      if (!presence.has(i)) {
        if (values[i] != nullptr) own.column.discard(ghosts[i]);
      } else if (values[i] != nullptr) {
        problem = read_value(*own.shape, values[i], in, builder.budget());
      } else {
        problem = builder.decode_block(table, block_of(index), bit_at(index), in);
      }
      if (problem) return problem->error("a ghost's " + own.name);
    }
  }
  return in.ok() ? Result<void>() : Error("the packed ghosts: " + in.problem());
}

Result<void> Ghosts::update(TableCache& tables, std::span<const std::string_view> packs) {
  require_idle(world_, "update_ghosts");
  if (std::exchange(was_reset_, false)) {
    erase_trees(world_, find_column(world_, type_info<distributed::Ghost>).entities());
  }
  if (packs.empty() && known_.empty()) return {};
  std::vector<Table> all = shared_;
  for (const char* name : {"inlay::GlobalId", "inlay::Disabled", "inlay::Ghost"}) {
    all.push_back(find_table(registry_, {name, StorageRole::values, {}}).value());
  }
  std::vector<std::uint32_t> kind(all.size());
  std::iota(kind.begin(), kind.end(), 0U);
  WorldBuilder builder(world_, std::move(all), {kind});

  ++updates_;
  entities_.clear();
  ids_.clear();
  OnExit forget([&] { entities_.clear(); });
  for (std::size_t source = 0; source < packs.size(); ++source) {
    if (Result<void> read = read_pack(builder, packs[source], source); !read) return read;
  }
  std::vector<Entity> gone;
  std::erase_if(known_, [&](const auto& entry) {
    const Known& known = entry.second;
    if (known.update != updates_ && world_.alive(known.entity)) gone.push_back(known.entity);
    return known.update != updates_;
  });
  erase_trees(world_, gone);

  hashes_.resize(entities_.size());
  Result<void> hashed = tables.update();
  if (hashed) hashed = hash_trees(tables, entities_, false, hashes_);
  if (hashed) forget.cancel();
  return hashed;
}

std::optional<std::size_t> Ghosts::source_of(GlobalId id) const {
  const auto found = known_.find(id);
  return found != known_.end() ? std::optional(found->second.source) : std::nullopt;
}

Result<void> Ghosts::check(TableCache& tables) const {
  const auto refusal = [&](std::size_t i, const char* what) {
    return Error("the ghost of " + to_string(ids_[i]) + " was " + what +
                 ", which its owner would never hear of. Send a message to that id.");
  };
  for (std::size_t i = 0; i < entities_.size(); ++i) {
    if (!world_.alive(entities_[i])) return refusal(i, "destroyed");
    if (parent(world_, entities_[i])) return refusal(i, "given a parent");
  }
  std::vector<std::uint64_t> now(entities_.size());
  if (Result<void> hashed = hash_trees(tables, entities_, false, now); !hashed) return hashed;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now[i] != hashes_[i]) return refusal(i, "changed");
  }
  return {};
}

}  // namespace inlay::detail
