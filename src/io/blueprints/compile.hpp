// Compiles blueprints from the form in which they were written to one that is quick to spawn.
//
// A BlueprintText holds names and unparsed values. Compiling one takes two passes:
//
// 1. Merge. Extends is followed, base first, to make one tree of entities. A child with an
// inherited
//    child's name joins that entity. Each component gets a list of layers: what each blueprint on
//    the chain says about it, in order.
// 2. Build. Each component's value is built once, from its default, by applying the properties of
//    its layers. That value is its prototype. A path to another entity of the blueprint becomes a
//    placeholder handle.
//
// So spawning parses nothing. It copies the prototypes, and swaps the placeholders for the handles
// of the new entities. Compiling goes on after a mistake, so that one error lists them all.
#pragma once

#include <map>
#include <set>

#include "core/internal/changes.hpp"
#include "io/blueprints/files.hpp"
#include "reflect/internal/registry.hpp"

namespace inlay::detail {

inline constexpr std::uint32_t no_node = UINT32_MAX;

/// Within a prototype, the handle that means one of the blueprint's own entities, by its position.
/// No living entity has generation zero.
constexpr Entity placeholder(std::uint32_t node) noexcept {
  return make_entity(UINT32_MAX - node, 0);
}

/// One component or link of a blueprint.
struct BlueprintComponent {
  Prototype prototype;
  /// Null for a type that the schema lacks.
  const Shape* shape = nullptr;
  bool has_placeholders = false;
  /// For a link, the position of its target.
  std::uint32_t target = no_node;
};

/// One entity of a blueprint.
struct BlueprintNode {
  std::uint32_t parent = no_node;
  std::vector<BlueprintComponent> components;
  std::vector<BlueprintComponent> links;
};

/// A blueprint's entities in depth-first order, so that a parent comes before its children.
using CompiledBlueprint = std::vector<BlueprintNode>;
using BlueprintsByName = std::map<std::string, CompiledBlueprint, std::less<>>;
using BlueprintSources = std::vector<std::shared_ptr<const BlueprintSource>>;

/// A piece of parsed text, with the position of its source, so that an error can name the file.
template <class Text>
struct Located {
  const Text* text = nullptr;
  std::size_t source = 0;
};

/// Compiled blueprints, and the texts that are needed to compile more that extend them.
///
/// It does not change while it is shared, by copies of a Blueprints or by a spawn that is running.
/// So a spawn survives a reload that one of its own observers makes.
struct BlueprintLibrary {
  explicit BlueprintLibrary(const SharedRegistry& types) noexcept : registry(types) {}

  SharedRegistry registry;
  /// The registry's count when the first of them was compiled.
  std::uint64_t redefinitions = registry->redefinitions;
  BlueprintSources sources;
  std::map<std::string, Located<BlueprintText>> texts;
  BlueprintsByName compiled;
  /// In lower case, the names that an Extends found only by ignoring case.
  std::set<std::string> inexact_bases;
  /// Roughly the bytes that compiling them has taken, which is limited.
  std::size_t cost = 0;
};

/// Adds the blueprints of more sources, or fails and changes nothing. The error lists every
/// mistake, those that the sources already have included. A library that is shared is copied first.
Result<void> compile_blueprints(BlueprintSources added, std::shared_ptr<BlueprintLibrary>& library);

/// Each spawns every entity of every copy, or none if something throws. Each returns the roots.
Entity spawn_blueprint(World& world, const CompiledBlueprint& blueprint,
                       std::span<const Part> overrides);
std::vector<Entity> spawn_blueprint_many(World& world, const CompiledBlueprint& blueprint,
                                         std::span<const Part> overrides, std::size_t count);

}  // namespace inlay::detail
