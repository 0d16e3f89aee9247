// Components and queries by the names of their types, for editors, consoles and scripts.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {

class Schema;

/// Those of the entity's components that the schema knows, by name. None if it is dead.
[[nodiscard]] std::vector<const Type*> components(const World& world, const Schema& schema,
                                                  Entity entity);

/// Adds a default value, to which `initial` has been set unless it is null, and runs on_add. It
/// fails if the entity is dead or has the component.
Result<void> add_component(World& world, const Schema& schema, Entity entity, std::string_view name,
                           const Value& initial = {});

/// It fails if the entity is dead or lacks the component.
Result<void> remove_component(World& world, const Schema& schema, Entity entity,
                              std::string_view name);

/// A query whose terms are chosen at run time. It behaves as a Query does, and must not outlive its
/// schema.
class NamedQuery {
 public:
  /// A term is a component's name, which is read. `Name&` is written, `Name?` is optional, `Name&?`
  /// is both, and `!Name` must be absent. On a const World, nothing can be written.
  static Result<NamedQuery> make(World& world, const Schema& schema,
                                 const std::vector<std::string>& terms);
  static Result<NamedQuery> make(const World& world, const Schema& schema,
                                 const std::vector<std::string>& terms);

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::vector<Entity> entities() const;

  /// Calls `callback(entity, values)` for each match. `values` is a `std::span<void* const>` with
  /// the address of each term's component, or null if it is absent. Type::fields gives the offsets.
  template <class F>
  void each(F&& callback) const {
    auto visit = [&](Entity entity, std::span<void* const> values) { callback(entity, values); };
    each_erased(&visit, [](void* self, Entity entity, std::span<void* const> values) {
      (*static_cast<decltype(visit)*>(self))(entity, values);
    });
  }

 private:
  NamedQuery() = default;
  void each_erased(void* self, void (*visit)(void*, Entity, std::span<void* const>)) const;

  detail::StorageRef storage_;
  /// Those that were named, and perhaps one that leaves out disabled entities.
  std::vector<detail::TermInfo> terms_;
  std::size_t named_ = 0;
};

}  // namespace inlay
