#pragma once

#include "dynamic/mirror.hpp"
#include "dynamic/types.hpp"

namespace dynamic_test {

/// A world, and a mirror of it whose handles are not the same.
struct Mirrored : Fixture {
  Mirrored() {
    copy.spawn_many(1000, Frozen{});
    copy.clear();
  }

  /// All that a world holds, with each of its entities called by its place in `order`.
  std::string dump(const World& of, const Entities& order) const {
    const auto rank = [&](Entity entity) {
      const auto found = std::ranges::find(order, entity);
      return found != order.end()
                 ? Entity::from_bits(static_cast<std::uint64_t>(found - order.begin()) + 1)
                 : Entity{};
    };
    const auto text = [&](ConstRef value) {
      return value.type().name() +
             to_string(dynamic::remap_entities(Object(value), rank)->ref().to_value());
    };
    std::string all = std::to_string(of.size());
    for (const Type* type : dynamic::contents(of, schema).resources) {
      all += text(dynamic::resource(of, *type));
    }
    for (const Entity entity : order) {
      all.append("\n").append(of.name(entity));
      for (const Type* type : components(of, schema, entity))
        all += text(dynamic::get(of, entity, *type));
      for (const Entity child : children(of, entity)) all += " child " + to_string(rank(child));
      for (const Type* type : {&targets, &likes}) {
        for (const Entity target : dynamic::targets(of, entity, *type)) {
          all += to_string(rank(target)) + text(dynamic::find_link(of, entity, target, *type));
        }
      }
    }
    return all;
  }

  Entities everyone() const { return world.query<const inlay::Disabled*>().entities(); }

  /// Syncs, and expects the two worlds to be equal.
  outside::Traffic sync() {
    const outside::Traffic sent = mirror.sync();
    Entities copies;
    for (const Entity original : everyone()) copies.push_back(mirror.copy_of(original));
    EXPECT_EQ(dump(copy, copies), dump(world, everyone()));
    return sent;
  }

  World copy;
  outside::Mirror mirror{world, schema, copy};
};

}  // namespace dynamic_test
