#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <cstring>

#include "io/blueprints/compile.hpp"
#include "reflect/internal/clone.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

bool is_overridden(const Ingredient& component, std::span<const Part> overrides) noexcept {
  return std::ranges::any_of(overrides, [&](const Part& part) {
    return same_type(*part.type, *component.prototype.part.type);
  });
}

std::vector<Part> parts_of(const BlueprintMember& member, std::span<const Part> overrides) {
  std::vector<Part> parts;
  parts.reserve(member.components.size() + overrides.size());
  for (const Ingredient& component : member.components) {
    if (!is_overridden(component, overrides)) parts.push_back(component.prototype.part);
  }
  parts.insert(parts.end(), overrides.begin(), overrides.end());
  return parts;
}

/// Whether one ordinary spawn makes it.
bool is_single(const Recipe& recipe) noexcept {
  return recipe.size() == 1 && recipe[0].links.empty() &&
         std::ranges::none_of(recipe[0].components, &Ingredient::has_stand_ins);
}

/// A block's worth of copies of a bitwise value, so that filling a block is one memcpy.
class Pattern {
 public:
  Pattern(const TypeInfo& type, const void* value) : size_(type.size), bytes_(64 * type.size) {
    for (std::size_t at = 0; at < bytes_.size(); at += size_)
      std::memcpy(&bytes_[at], value, size_);
  }

  static void build(void* place, std::size_t count, void* self) noexcept {
    const auto& pattern = *static_cast<const Pattern*>(self);
    std::memcpy(place, pattern.bytes_.data(), count * pattern.size_);
  }

 private:
  std::size_t size_;
  std::vector<char> bytes_;
};

/// Spawns trees of entities, of which nothing is left unless all are finished.
class TreeSpawner {
 public:
  TreeSpawner(World& world, const Recipe& recipe, std::span<const Part> overrides)
      : world_(world), recipe_(recipe), overrides_(overrides) {
    for (const BlueprintMember& member : recipe) {
      parts_.push_back(parts_of(member, parts_.empty() ? overrides : std::span<const Part>()));
      std::vector<const TypeInfo*> types;
      for (const Part& part : parts_.back()) {
        if (!part.type->transient) types.push_back(part.type);
      }
      kinds_.push_back(ensure_kind(world, types));
    }
  }

  void run(std::span<Entity> roots) {
    born_.reserve(roots.size() * recipe_.size());
    OnExit undo([&] { take_back(world_, born_); });
    for (Entity& root : roots) {
      first_ = born_.size();
      for (const KindView kind : kinds_) born_.push_back(spawn_unannounced(world_, kind));
      for (std::size_t member = 0; member < recipe_.size(); ++member) fill(member);
      root = born_[first_];
    }
    undo.cancel();
    announce_spawned(world_, born_);
  }

 private:
  void fill(std::size_t position) {
    const BlueprintMember& member = recipe_[position];
    const Entity entity = born_[first_ + position];
    const std::uint32_t index = entity.index();
    for (const Part& part : parts_[position]) {
      import_values(world_, block_of(index), bit_at(index), part);
    }
    for (const Ingredient& each : member.components) {
      if (!each.has_stand_ins || (position == 0 && is_overridden(each, overrides_))) continue;
      resolve(*each.shape, find_column(world_, *each.shape->binding.info).value(index));
    }
    if (position != 0) set_parent(world_, entity, born_[first_ + member.parent]);
    for (const Ingredient& link : member.links) {
      const Scratch data(*link.shape, link.prototype.value.get());
      if (link.has_stand_ins) resolve(*link.shape, data.get());
      link.shape->binding.relation->add(world_, entity, born_[first_ + link.target], data.get());
    }
  }

  void resolve(const Shape& shape, void* value) const {
    if (change_entities(shape, value, resolve_)) return;
    fail("spawn: a set or a map in " + shape.name() +
         " would lose entries, because their keys would become equal.");
  }

  World& world_;
  const Recipe& recipe_;
  std::span<const Part> overrides_;
  // By member
  std::vector<std::vector<Part>> parts_;
  std::vector<KindView> kinds_;

  std::vector<Entity> born_;
  /// Where the tree that is being filled starts in `born_`.
  std::size_t first_ = 0;
  Function<void(Entity&)> resolve_{[this](Entity& entity) {
    const std::uint32_t member = UINT32_MAX - entity.index();
    if (entity == stand_in(member) && member < recipe_.size()) entity = born_[first_ + member];
  }};
};

}  // namespace

void spawn_recipe(World& world, const Recipe& recipe, std::span<const Part> overrides,
                  std::span<Entity> roots) {
  require_unlocked(world, "spawn");
  if (is_single(recipe)) return spawn_parts(world, parts_of(recipe[0], overrides), roots);
  TreeSpawner(world, recipe, overrides).run(roots);
}

std::vector<Entity> spawn_recipe_many(World& world, const Recipe& recipe,
                                      std::span<const Part> overrides, std::size_t count) {
  if (!is_single(recipe)) {
    if (count > UINT32_MAX / recipe.size()) {
      fail("spawn_many: " + std::to_string(count) + " copies do not fit in a world.");
    }
    std::vector<Entity> roots(count);
    spawn_recipe(world, recipe, overrides, roots);
    return roots;
  }

  std::vector<Part> parts(overrides.begin(), overrides.end());
  std::vector<Pattern> patterns;
  patterns.reserve(recipe[0].components.size());
  for (const Ingredient& component : recipe[0].components) {
    if (is_overridden(component, overrides)) continue;
    Part& part = parts.emplace_back(component.prototype.part);
    if (!part.type->bitwise || part.type->indirect || part.type->tag || count < 64) continue;
    part.source = &patterns.emplace_back(*part.type, component.prototype.value.get());
    part.build = &Pattern::build;
  }
  return spawn_many_parts(world, parts, count);
}

}  // namespace inlay::detail
