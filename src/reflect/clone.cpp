#include "reflect/internal/clone.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <unordered_map>

#include "core/internal/changes.hpp"
#include "core/internal/types.hpp"
#include "reflect/internal/assign.hpp"
#include "reflect/internal/auxiliary.hpp"

namespace inlay {
namespace detail {
namespace {

/// Copies a set of entities in passes: it spawns them all, so that each handle has its counterpart,
/// and then copies components, parents and links. An exception destroys the copies again, before
/// any observer has seen them. If it `merges`, it behaves as merge_entities describes.
class Cloner {
 public:
  Cloner(const World& from, const Registry& registry, std::span<const Entity> originals, World& to,
         bool merges)
      : from_(from), to_(to), registry_(registry), originals_(originals), merges_(merges) {}

  std::vector<Entity> run() {
    require_unlocked(to_, "clone");
    for (const Entity original : originals_) check(original);

    std::vector<Entity> copies;
    copies.reserve(originals_.size());
    OnExit undo([&] { destroy_unannounced(to_, copies); });
    for (const Entity original : originals_) {
      copy_of_[original] = copies.emplace_back(spawn_unannounced(to_, kind_for(original)));
    }
    for (const Entity original : originals_) copy_components(original);
    for (const Entity original : originals_) copy_family(original);
    for (const Entity original : originals_) copy_links(original);
    undo.cancel();
    if (!merges_) announce_spawned(to_, copies);
    return copies;
  }

 private:
  void check(Entity original) {
    if (!from_.alive(original)) fail_dead(from_, original, "clone");
    const auto refuse = [&](const std::string& why) {
      fail("clone: " + describe_entity(from_, original) + why);
    };
    if (!copy_of_.emplace(original, Entity{}).second) refuse(" is listed twice.");
    for (const ColumnView column : columns_on(from_, original)) {
      const TypeInfo& type = column.type();
      const TypeRole role = type.role;
      if (type.transient || (role != TypeRole::user && role != TypeRole::link)) continue;
      const std::string name = user_name_of(type);
      if (!type.copyable && !merges_) refuse(" has a " + name + ", which cannot be copied.");
      if (!type.tag && registry_.find(type) == nullptr) {
        refuse(" has a " + name +
               ", which is not in the schema, so its handles are unknown. Add it.");
      }
    }
  }

  KindView kind_for(Entity original) {
    const KindView own = entity_block(from_, block_of(original.index())).kind;
    if (&from_ == &to_) return own;
    KindView& kind = kinds_[own.id()];
    if (!kind) {
      std::vector<const TypeInfo*> types;
      for (const ColumnView column : columns_of(own)) types.push_back(&column.type());
      kind = ensure_kind(to_, types);
    }
    return kind;
  }

  [[nodiscard]] Entity mapped(Entity entity) const {
    const auto found = copy_of_.find(entity);
    if (found != copy_of_.end()) return found->second;
    return &from_ == &to_ ? entity : Entity{};
  }

  void copy_components(Entity original) {
    const std::uint32_t index = mapped(original).index();
    for (const ColumnView column : columns_on(from_, original)) {
      const TypeInfo& type = column.type();
      const TypeRole role = type.role;
      if (type.transient || (role != TypeRole::user && role != TypeRole::name)) continue;
      const void* const value = column.value(original.index());
      auto build = [&](void* place) {
        type.copyable ? copy_value(type, place, value)
                      : build_copy(*registry_.find(type), place, value);
      };
      import_values(to_, block_of(index), bit_at(index), part_calling(type, build));
      if (const Shape* const shape = registry_.find(type)) {
        remap(original, *shape, find_column(to_, type).value(index));
      }
    }
  }

  void copy_family(Entity original) {
    const Entity old_parent = parent(from_, original);
    if (!copy_of_.contains(old_parent) && mapped(old_parent)) {
      set_parent(to_, mapped(original), old_parent);
    }
    for (const Entity child : children(from_, original)) {
      if (copy_of_.contains(child)) set_parent(to_, mapped(child), mapped(original));
    }
  }

  void copy_links(Entity original) {
    for (const ColumnView column : columns_on(from_, original)) {
      if (column.type().role != TypeRole::link) continue;
      const Shape& relation = *registry_.find(column.type());
      for (const LinkView& link : links_of(relation, from_, original)) {
        const Entity target = mapped(*link.target);
        if (!target) continue;
        const TemporaryValue data(relation, link.data);
        remap(original, relation, data.get());
        relation.binding.relation->add(to_, mapped(original), target, data.get());
      }
    }
  }

  void remap(Entity original, const Shape& shape, void* value) {
    if (change_entities(shape, value, merges_ ? keep_distinct_ : map_or_null_, keep_distinct_))
      return;
    fail("the " + shape.name() + " of " + describe_entity(from_, original) +
         " cannot be copied: a set or a map in it would lose entries, because their keys would "
         "become equal.");
  }

  /// A handle that is never alive, since no entity has generation zero, and is another for each
  /// outsider. It comes from a hash, so that the order of an unordered container does not show.
  Entity placeholder_for(Entity outsider) {
    // Clear of the indices that worlds use first, and of blueprints' placeholders, which are the
    // last.
    constexpr std::uint32_t first = 1U << 31;
    constexpr std::uint32_t count = 1U << 30;
    for (std::uint64_t hash = mix_hash(0, outsider.bits());; ++hash) {
      const Entity placeholder = make_entity(first + static_cast<std::uint32_t>(hash % count), 0);
      if (outsiders_.try_emplace(placeholder, outsider).first->second == outsider)
        return placeholder;
    }
  }

  const World& from_;
  World& to_;
  const Registry& registry_;
  std::span<const Entity> originals_;
  bool merges_;
  std::unordered_map<Entity, Entity> copy_of_;
  /// The handle from outside the set that each placeholder stands for.
  std::unordered_map<Entity, Entity> outsiders_;
  /// By the id of the original's kind.
  std::unordered_map<std::uint32_t, KindView> kinds_;
  EntityChange map_or_null_{[this](Entity& entity) { entity = mapped(entity); }};
  EntityChange keep_distinct_{[this](Entity& entity) {
    const Entity copy = mapped(entity);
    entity = entity && !copy ? placeholder_for(entity) : copy;
  }};
};

}  // namespace

std::vector<Entity> merge_entities(const World& world, const Registry& registry,
                                   std::span<const Entity> entities, World& destination) {
  return Cloner(world, registry, entities, destination, true).run();
}

void destroy_unannounced(World& world, std::span<const Entity> unannounced) noexcept {
  for (const Entity entity : unannounced) {
    set_parent(world, entity, {});
    for (const ColumnView column : columns_on(world, entity)) {
      if (column.type().role == TypeRole::link) {
        remove_value(world, entity, column.type());
      }
    }
  }
  for (const Entity entity : unannounced) erase_unannounced(world, entity);
}

}  // namespace detail

Entity clone(World& world, const Schema& schema, Entity root) {
  return clone(world, schema, root, world);
}

Entity clone(const World& world, const Schema& schema, Entity root, World& destination) {
  if (!world.alive(root)) detail::fail_dead(world, root, "clone");
  return clone_all(world, schema, subtree(world, root), destination).front();
}

std::vector<Entity> clone_all(const World& world, const Schema& schema,
                              std::span<const Entity> entities, World& destination) {
  return detail::Cloner(world, registry_of(schema), entities, destination, false).run();
}

}  // namespace inlay
