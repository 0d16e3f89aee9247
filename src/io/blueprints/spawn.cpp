#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <cstring>

#include "io/blueprints/compile.hpp"
#include "reflect/internal/clone.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

bool is_overridden(const BlueprintComponent& component, std::span<const Part> overrides) noexcept {
  return std::ranges::any_of(overrides, [&](const Part& part) {
    return same_type(*part.type, *component.prototype.part.type);
  });
}

std::vector<Part> parts_of(const BlueprintNode& node, std::span<const Part> overrides) {
  std::vector<Part> parts;
  parts.reserve(node.components.size() + overrides.size());
  for (const BlueprintComponent& component : node.components) {
    if (!is_overridden(component, overrides)) parts.push_back(component.prototype.part);
  }
  parts.insert(parts.end(), overrides.begin(), overrides.end());
  return parts;
}

/// Whether the blueprint is one entity that refers to none, so that an ordinary spawn can make it.
bool is_single(const CompiledBlueprint& blueprint) noexcept {
  return blueprint.size() == 1 && blueprint[0].links.empty() &&
         std::ranges::none_of(blueprint[0].components, &BlueprintComponent::has_placeholders);
}

/// A block's worth of copies of a bitwise value, so that filling a block is one memcpy.
class RepeatedValue {
 public:
  RepeatedValue(const TypeInfo& type, const void* value)
      : size_(type.size), bytes_(64 * type.size) {
    for (std::size_t at = 0; at < bytes_.size(); at += size_)
      std::memcpy(&bytes_[at], value, size_);
  }

  static void build(void* place, std::size_t count, void* self) noexcept {
    const auto& repeated = *static_cast<const RepeatedValue*>(self);
    std::memcpy(place, repeated.bytes_.data(), count * repeated.size_);
  }

 private:
  std::size_t size_;
  std::vector<char> bytes_;
};

/// Spawns copies of a blueprint that has children, links or placeholders. All the entities of a
/// copy are spawned empty first, so that every handle is known when their values are copied.
/// Observers run only once all the copies are whole. If anything throws before that, all are
/// destroyed.
class TreeSpawner {
 public:
  TreeSpawner(World& world, const CompiledBlueprint& blueprint, std::span<const Part> overrides)
      : world_(world), blueprint_(blueprint), overrides_(overrides) {
    for (const BlueprintNode& node : blueprint) {
      parts_.push_back(parts_of(node, parts_.empty() ? overrides : std::span<const Part>()));
      std::vector<const TypeInfo*> types;
      for (const Part& part : parts_.back()) {
        if (!part.type->transient) types.push_back(part.type);
      }
      kinds_.push_back(ensure_kind(world, types));
    }
  }

  void run(std::span<Entity> roots) {
    spawned_.reserve(roots.size() * blueprint_.size());
    OnExit undo([&] { destroy_unannounced(world_, spawned_); });
    for (Entity& root : roots) {
      first_ = spawned_.size();
      for (const KindView kind : kinds_) spawned_.push_back(spawn_unannounced(world_, kind));
      for (std::size_t node = 0; node < blueprint_.size(); ++node) fill(node);
      root = spawned_[first_];
    }
    undo.cancel();
    announce_spawned(world_, spawned_);
  }

 private:
  void fill(std::size_t position) {
    const BlueprintNode& node = blueprint_[position];
    const Entity entity = spawned_[first_ + position];
    const std::uint32_t index = entity.index();
    for (const Part& part : parts_[position]) {
      import_values(world_, block_of(index), bit_at(index), part);
    }
    for (const BlueprintComponent& each : node.components) {
      if (!each.has_placeholders || (position == 0 && is_overridden(each, overrides_))) continue;
      resolve(*each.shape, find_column(world_, *each.shape->binding.info).value(index));
    }
    if (position != 0) set_parent(world_, entity, spawned_[first_ + node.parent]);
    for (const BlueprintComponent& link : node.links) {
      const TemporaryValue data(*link.shape, link.prototype.value.get());
      if (link.has_placeholders) resolve(*link.shape, data.get());
      link.shape->binding.relation->add(world_, entity, spawned_[first_ + link.target], data.get());
    }
  }

  void resolve(const Shape& shape, void* value) const {
    if (change_entities(shape, value, resolve_)) return;
    fail("spawn: a set or a map in " + shape.name() +
         " would lose entries, because their keys would become equal.");
  }

  World& world_;
  const CompiledBlueprint& blueprint_;
  std::span<const Part> overrides_;
  // By position in the blueprint
  std::vector<std::vector<Part>> parts_;
  std::vector<KindView> kinds_;

  std::vector<Entity> spawned_;
  /// Where the tree that is being filled starts in `spawned_`.
  std::size_t first_ = 0;
  Function<void(Entity&)> resolve_{[this](Entity& entity) {
    const std::uint32_t node = UINT32_MAX - entity.index();
    if (entity == placeholder(node) && node < blueprint_.size()) entity = spawned_[first_ + node];
  }};
};

}  // namespace

Entity spawn_blueprint(World& world, const CompiledBlueprint& blueprint,
                       std::span<const Part> overrides) {
  require_unlocked(world, "spawn");
  Entity root;
  is_single(blueprint) ? spawn_parts(world, parts_of(blueprint[0], overrides), {&root, 1})
                       : TreeSpawner(world, blueprint, overrides).run({&root, 1});
  return root;
}

std::vector<Entity> spawn_blueprint_many(World& world, const CompiledBlueprint& blueprint,
                                         std::span<const Part> overrides, std::size_t count) {
  if (!is_single(blueprint)) {
    if (count > UINT32_MAX / blueprint.size()) {
      fail("spawn_many: " + std::to_string(count) + " copies do not fit in a world.");
    }
    std::vector<Entity> roots(count);
    require_unlocked(world, "spawn");
    TreeSpawner(world, blueprint, overrides).run(roots);
    return roots;
  }

  std::vector<Part> parts(overrides.begin(), overrides.end());
  std::vector<RepeatedValue> repeated;
  repeated.reserve(blueprint[0].components.size());
  for (const BlueprintComponent& component : blueprint[0].components) {
    if (is_overridden(component, overrides)) continue;
    Part& part = parts.emplace_back(component.prototype.part);
    if (!part.type->bitwise || part.type->indirect || part.type->tag || count < 64) continue;
    part.source = &repeated.emplace_back(*part.type, component.prototype.value.get());
    part.build = &RepeatedValue::build;
  }
  return spawn_many_parts(world, parts, count);
}

}  // namespace inlay::detail
