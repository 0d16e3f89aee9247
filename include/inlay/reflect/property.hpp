#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace inlay {
namespace detail {
struct PropertyAccess;
}

class Schema;

/// A component or a resource, or a part of one. It holds a path and no pointer, so if the entity or
/// the element has gone, a call that returns a Result fails and says so, and it has no children. It
/// must not outlive its schema.
///
///     const Property body = *property(world, schema, comet, "Body");
///     body.find("position.x")->set(2.5).value();
class Property {
 public:
  /// The last step of its path, such as "x" or "[2]".
  [[nodiscard]] const std::string& name() const noexcept { return steps_.back(); }
  /// Such as "Body.position.x".
  [[nodiscard]] std::string path() const;
  [[nodiscard]] const Type& type() const noexcept { return *type_; }

  /// Its fields or elements as they are now: how many, all of them, or one. An optional or a
  /// variant has those of what it holds.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<Property> children() const;
  [[nodiscard]] Result<Property> at(std::size_t position) const;

  /// Follows a name or a path, such as `position.x`, `items[2]` or `prices[gold]`. Letter case is
  /// ignored where that is unambiguous, and a wrong name suggests the nearest.
  [[nodiscard]] Result<Property> find(std::string_view path) const;

  [[nodiscard]] Result<Value> get() const;

  /// As in `3`, `ice`, `41v3`, `none`, `{x: 1, y: 2}` and `["a", "b"]`. A string that is not inside
  /// something else has no quotes. set_text reads it back exactly.
  [[nodiscard]] Result<std::string> text() const;

  /// Marks the value changed and runs on_change. A wrong type or a number out of range fails and
  /// changes nothing. Throws if the property came from a const World, or systems are running.
  Result<void> set(const Value& value) const;

  /// The same from text, which may nest 64 deep. Fields or elements may also be given in order, as
  /// in `1.5; 2`, where a real number may have a decimal comma.
  Result<void> set_text(std::string_view text) const;

 private:
  friend struct detail::PropertyAccess;
  Property() = default;

  detail::WorldRef world_;
  /// Null for a resource.
  Entity entity_;
  bool writable_ = false;
  const Type* root_ = nullptr;
  const Type* type_ = nullptr;
  /// The name of the root, and then names of fields, and positions and keys in brackets.
  std::vector<std::string> steps_;
};

/// The property at a path that starts with a component's name, such as "Body.position.x".
[[nodiscard]] Result<Property> property(World& world, const Schema& schema, Entity entity,
                                        std::string_view path);
[[nodiscard]] Result<Property> property(const World& world, const Schema& schema, Entity entity,
                                        std::string_view path);

/// The same for a resource.
[[nodiscard]] Result<Property> resource_property(World& world, const Schema& schema,
                                                 std::string_view path);
[[nodiscard]] Result<Property> resource_property(const World& world, const Schema& schema,
                                                 std::string_view path);

}  // namespace inlay
