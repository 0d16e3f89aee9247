#include <inlay/core/detail/erased.hpp>
#include <inlay/reflect/clone.hpp>
#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <unordered_map>

#include "core/messages.hpp"
#include "core/types.hpp"
#include "reflect/purpose.hpp"
#include "reflect/walk.hpp"

namespace inlay {
namespace detail {
namespace {

class Cloner {
 public:
  Cloner(const World& from, const Schema& schema, std::span<const Entity> originals, World& to)
      : from_(Internals::storage(from)),
        to_(Internals::storage(to)),
        registry_(registry_of(schema)),
        originals_(originals) {}

  std::vector<Entity> run() {
    require_unlocked(to_, "clone");
    for (const Entity original : originals_) check(original);

    std::vector<Entity> copies;
    copies.reserve(originals_.size());
    OnExit undo([&] { take_back(copies); });
    for (const Entity original : originals_) {
      copy_of_[original] = copies.emplace_back(spawn_unannounced(to_, kind_for(original)));
    }
    for (const Entity original : originals_) copy_components(original);
    for (const Entity original : originals_) copy_family(original);
    for (const Entity original : originals_) copy_links(original);
    undo.cancel();
    announce_births(to_, copies);
    return copies;
  }

 private:
  void check(Entity original) {
    if (!from_.is_alive(original)) fail_dead(from_, original, "clone");
    const auto refuse = [&](const std::string& why) {
      fail("clone: " + describe_entity(from_, original) + why);
    };
    if (!copy_of_.emplace(original, Entity{}).second) refuse(" is listed twice.");
    for (const ColumnHead* column : columns_on(from_, original)) {
      const TypeInfo& type = type_of(*column);
      const Purpose purpose = purpose_of(type);
      if (type.transient || (purpose != Purpose::component && purpose != Purpose::link)) continue;
      const std::string name = user_name_of(type);
      if (!type.copyable) refuse(" has a " + name + ", which cannot be copied.");
      if (!type.tag && registry_.find(type) == nullptr) {
        refuse(" has a " + name +
               ", which is not in the schema, so its handles are unknown. Add it.");
      }
    }
  }

  KindRecord& kind_for(Entity original) {
    KindRecord* const own = from_.blocks[block_of(original.index())].kind;
    if (&from_ == &to_) return *own;
    KindRecord*& kind = kinds_[own];
    if (kind == nullptr) {
      std::vector<const TypeInfo*> types;
      for (const ColumnHead* column : columns_of(*own)) types.push_back(&type_of(*column));
      kind = &ensure_kind(to_, types);
    }
    return *kind;
  }

  [[nodiscard]] Entity mapped(Entity entity) const {
    const auto found = copy_of_.find(entity);
    if (found != copy_of_.end()) return found->second;
    return &from_ == &to_ ? entity : Entity{};
  }

  void copy_components(Entity original) {
    const std::uint32_t index = mapped(original).index();
    for (const ColumnHead* column : columns_on(from_, original)) {
      const TypeInfo& type = type_of(*column);
      const Purpose purpose = purpose_of(type);
      if (type.transient || (purpose != Purpose::component && purpose != Purpose::name)) continue;
      std::pair source(&type, erased_value(*column, original.index()));
      import_values(to_, block_of(index), bit_at(index),
                    {&type, &source, [](void* place, std::size_t, void* self) {
                       const auto [info, value] = *static_cast<decltype(source)*>(self);
                       copy_value(*info, place, value);
                     }});
      if (const Shape* const shape = registry_.find(type)) {
        change_entities(*shape, erased_value(find_column(to_, type), index), remap_);
      }
    }
  }

  void copy_family(Entity original) {
    const Entity old_parent = parent(*from_.owner, original);
    if (!copy_of_.contains(old_parent) && mapped(old_parent)) {
      set_parent(*to_.owner, mapped(original), old_parent);
    }
    for (const Entity child : children(*from_.owner, original)) {
      if (copy_of_.contains(child)) set_parent(*to_.owner, mapped(child), mapped(original));
    }
  }

  void copy_links(Entity original) {
    for (const ColumnHead* column : columns_on(from_, original)) {
      if (purpose_of(type_of(*column)) != Purpose::link) continue;
      const Shape& relation = *registry_.find(type_of(*column));
      std::vector<MapEntry> links;
      relation.relation->list(from_, original, links);
      for (const MapEntry& link : links) {
        const Entity target = mapped(as<Entity>(link.key));
        if (!target) continue;
        const Scratch data(relation, link.value);
        change_entities(relation, data.get(), remap_);
        relation.relation->add(*to_.owner, mapped(original), target, data.get());
      }
    }
  }

  /// The copies let go of the entities outside the set before they go themselves.
  void take_back(std::span<const Entity> copies) const noexcept {
    for (const Entity copy : copies) {
      set_parent(*to_.owner, copy, {});
      for (const ColumnHead* column : columns_on(to_, copy)) {
        if (purpose_of(type_of(*column)) == Purpose::link) {
          remove_value(to_, copy, type_of(*column));
        }
      }
    }
    for (const Entity copy : copies) erase_unannounced(to_, copy);
  }

  const Storage& from_;
  Storage& to_;
  const Registry& registry_;
  std::span<const Entity> originals_;
  std::unordered_map<Entity, Entity> copy_of_;
  std::unordered_map<const KindRecord*, KindRecord*> kinds_;
  Function<void(Entity&)> remap_{[this](Entity& entity) { entity = mapped(entity); }};
};

}  // namespace
}  // namespace detail

Entity clone(World& world, const Schema& schema, Entity root) {
  return clone(world, schema, root, world);
}

Entity clone(const World& world, const Schema& schema, Entity root, World& destination) {
  if (!world.alive(root)) fail_dead(detail::Internals::storage(world), root, "clone");
  return clone_all(world, schema, subtree(world, root), destination).front();
}

std::vector<Entity> clone_all(const World& world, const Schema& schema,
                              std::span<const Entity> entities, World& destination) {
  return detail::Cloner(world, schema, entities, destination).run();
}

}  // namespace inlay
