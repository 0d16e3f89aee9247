// Named templates for entities, from XML, JSON or code. docs/blueprints.md describes the files.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/io/detail/blueprint_text.hpp>

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace inlay {

namespace detail {
struct BlueprintLibrary;
}
class Schema;

/// One blueprint, described in code. Blueprints::add checks it.
///
///     Blueprint("frigate").extends("ship").with(Shield{50}).set("Hull.points", 200)
class Blueprint {
 public:
  explicit Blueprint(std::string_view name);

  /// Starts from all that another blueprint has.
  Blueprint& extends(std::string_view base);

  /// Gives each spawned entity this name. A child otherwise has its blueprint's, and a root none.
  Blueprint& named(std::string_view entity_name);

  /// Adds a component, or replaces the inherited one. Its type need not be in the schema.
  template <class T>
  Blueprint& with(const T& component = {}) {
    static_assert(detail::is_copyable<T>, "inlay: a blueprint copies its components.");
    auto kept = std::make_shared<const T>(component);
    text_.components.emplace_back().whole = {detail::copies_of(*kept), kept};
    return *this;
  }

  /// Sets a property, such as "Body.position.x", adding its component if need be. A string is read
  /// as it would be in a file, so for an Entity it is a path to one of the blueprint's own.
  Blueprint& set(std::string_view path, Value value);

  /// Links the entity, by a relation of the schema, to the one at a path such as "..".
  Blueprint& link(std::string_view relation, std::string_view target, Value data = {});

  /// Adds a child, or amends the inherited one of the same name.
  Blueprint& child(Blueprint child);

 private:
  friend class Blueprints;
  detail::BlueprintText text_;
};

/// A set of blueprints. A call that fails changes nothing, and its error has a line for each
/// mistake, as "file:line: cause". Any number of threads may spawn at once, each in its own world.
/// Copies are cheap and independent, and may outlive the schema.
///
///     const inlay::Blueprints ships = *inlay::Blueprints::load(schema, "ships.xml");
///     const inlay::Entity frigate = ships.spawn(world, "frigate", Position{3, 4});
///     ships.spawn_many(world, "fighter", 1000);
class Blueprints {
 public:
  /// None yet.
  explicit Blueprints(const Schema& schema);

  /// A file is XML or JSON, which is told from its contents. Those of one call may extend each
  /// other in any order.
  static Result<Blueprints> load(const Schema& schema, const std::filesystem::path& file);
  static Result<Blueprints> load(const Schema& schema,
                                 const std::vector<std::filesystem::path>& files);
  static Result<Blueprints> load(const Schema& schema,
                                 std::initializer_list<std::filesystem::path> files) {
    return load(schema, std::vector(files));
  }

  /// Each adds blueprints, which may extend those that are there.
  Result<void> add_file(const std::filesystem::path& file);
  Result<void> add_text(std::string_view text, std::string_view source = "the text");
  Result<void> add(const Blueprint& blueprint);

  /// Reads the files again, and returns whether the blueprints changed. Entities that have been
  /// spawned stay as they are. A broken edit keeps the old blueprints and fails once: later calls
  /// return false until the next edit. Call it about once a second, and after a `redefine`.
  Result<bool> reload();

  /// Letter case is ignored where that is unambiguous.
  [[nodiscard]] bool has(std::string_view name) const noexcept;

  /// Sorted.
  [[nodiscard]] std::vector<std::string> names() const;

  /// The value that a blueprint gives its root. Null if there is no such blueprint or component. It
  /// is good until the blueprints next change, and its handles mean nothing.
  template <class T>
  [[nodiscard]] const T* try_get(std::string_view name) const noexcept {
    return static_cast<const T*>(find_value(name, detail::type_info<T>));
  }

  /// Spawns a deep copy, and returns its root. Each override replaces the root's component of that
  /// type, or is added. Observers run once the whole tree is in place. Throws if there is no such
  /// blueprint.
  template <class... Overrides>
  Entity spawn(World& world, std::string_view name, Overrides&&... overrides) const {
    Entity root;
    if constexpr (detail::check_spawn<std::remove_cvref_t<Overrides>...>()) {
      const detail::Part parts[] = {detail::part_of(std::forward<Overrides>(overrides))..., {}};
      root = spawn_one(world, name, {parts, sizeof...(Overrides)});
    }
    return root;
  }

  /// Spawns `count` copies, or none if one throws, and returns their roots. Without children,
  /// links or references, it is as quick as World::spawn_many.
  template <class... Overrides>
  std::vector<Entity> spawn_many(World& world, std::string_view name, std::size_t count,
                                 const Overrides&... overrides) const {
    if constexpr (detail::check_spawn<Overrides...>()) {
      const detail::Part parts[] = {detail::copies_of(overrides)..., {}};
      return spawn_copies(world, name, count, {parts, sizeof...(Overrides)});
    }
    return {};
  }

 private:
  using Parts = std::span<const detail::Part>;
  [[nodiscard]] const void* find_value(std::string_view name,
                                       const detail::TypeInfo& type) const noexcept;
  Entity spawn_one(World& world, std::string_view name, Parts overrides) const;
  std::vector<Entity> spawn_copies(World& world, std::string_view name, std::size_t count,
                                   Parts overrides) const;

  std::shared_ptr<detail::BlueprintLibrary> library_;
  /// What the files held when a reload last failed.
  std::vector<std::string> failed_contents_;
};

}  // namespace inlay
