// Blueprints that are ready to spawn, and how they come from their texts.
#pragma once

#include <map>
#include <set>

#include "core/internal/changes.hpp"
#include "io/blueprints/files.hpp"
#include "reflect/internal/registry.hpp"

namespace inlay::detail {

inline constexpr std::uint32_t no_member = UINT32_MAX;

/// Within a prototype, a handle to one of the blueprint's own entities. No entity has it.
constexpr Entity stand_in(std::uint32_t member) noexcept {
  return make_entity(UINT32_MAX - member, 0);
}

/// One component or link of a blueprint.
struct Ingredient {
  Prototype prototype;
  /// Null for a type that the schema lacks.
  const Shape* shape = nullptr;
  bool has_stand_ins = false;
  /// For a link.
  std::uint32_t target = no_member;
};

/// One entity of a blueprint.
struct BlueprintMember {
  std::uint32_t parent = no_member;
  std::vector<Ingredient> components;
  std::vector<Ingredient> links;
};

/// Its members, each followed by its children's subtrees.
using Recipe = std::vector<BlueprintMember>;
using Recipes = std::map<std::string, Recipe, std::less<>>;
using BlueprintSources = std::vector<std::shared_ptr<const BlueprintSource>>;

/// Something that was written, and in which source.
template <class Text>
struct Cited {
  const Text* text = nullptr;
  std::size_t source = 0;
};

/// Blueprints that are ready to spawn, and what is needed to compile more that extend them.
struct CompiledBlueprints {
  BlueprintSources sources;
  std::map<std::string, Cited<BlueprintText>> texts;
  Recipes recipes;
  /// In lower case, the names that an Extends found only by ignoring case.
  std::set<std::string> inexact_bases;
  /// What they count against the limit on all blueprints.
  std::size_t work = 0;
};

/// Adds the blueprints of more sources, or fails and changes nothing. The error lists every
/// mistake, those that the sources already have included.
Result<void> compile_blueprints(const Registry& registry, const BlueprintSources& added,
                                CompiledBlueprints& compiled);

/// Spawns one copy for each of `roots`, or none.
void spawn_recipe(World& world, const Recipe& recipe, std::span<const Part> overrides,
                  std::span<Entity> roots);
std::vector<Entity> spawn_recipe_many(World& world, const Recipe& recipe,
                                      std::span<const Part> overrides, std::size_t count);

}  // namespace inlay::detail
