// The types and the fixture that the dynamic module's tests share.
#pragma once

#include <inlay/dynamic.hpp>
#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/expect_error.hpp"

namespace dynamic_test {

struct Position {
  float x = 0, y = 0;
};
struct Label {
  std::string text = "none";
  int size = 1;
};
struct Frozen {};
/// Large enough to be indirect.
struct Cargo {
  std::array<std::int32_t, 64> holds{};
};
struct Orders {
  inlay::Entity leader;
  std::map<inlay::Entity, int> grudges;
};
/// It cannot be copied.
struct Socket {
  std::unique_ptr<int> handle = std::make_unique<int>(7);
  int port = 0;
};
/// It has no default.
struct Scale {
  Scale(float across, float down) : x(across), y(down) {}
  float x, y;
};
struct Texture {
  int id = 0;
};
struct Hit {
  int damage = 0;
};
struct Targets {
  int priority = 0;
};
struct Likes {
  inlay::Entity introduced_by;
};

}  // namespace dynamic_test

template <>
struct inlay::Traits<dynamic_test::Texture> {
  static constexpr bool transient = true;
};
template <>
struct inlay::Traits<dynamic_test::Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<dynamic_test::Likes> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};

namespace dynamic_test {

namespace dynamic = inlay::dynamic;
using dynamic::ConstRef;
using dynamic::Object;
using dynamic::SystemContext;
using inlay::Entity;
using inlay::NamedQuery;
using inlay::QueryBlock;
using inlay::QueryTerm;
using inlay::Type;
using inlay::Value;
using inlay::World;
using testing::HasSubstr;
using Entities = std::vector<Entity>;
using Types = std::vector<const Type*>;

inline inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Position, Label, Frozen, Cargo, Orders, Texture, Hit, Targets, Likes>();
  schema.add<Socket>("Socket").field("port", &Socket::port);
  schema.add<Scale>("Scale").field("x", &Scale::x).field("y", &Scale::y);
  schema.define("Mana", {{"points", "i32", 10}}).value();
  schema.define("Book", {{"spells", "vector<string>"}, {"owner", "Entity"}}).value();
  schema.define("Cursed", {}).value();
  dynamic::define_event(schema, "Shout", {{"words", "string"}, {"by", "Entity"}}).value();
  return schema;
}

inline Value with(const char* field, Value value) {
  return Value::Record{{field, std::move(value)}};
}

template <class T>
std::string why(const inlay::Result<T>& result) {
  return result ? "it succeeded" : result.error().what();
}

struct Fixture : testing::Test {
  const Type& named(const char* name) const { return **schema.find(name); }
  int points(Entity entity) const {
    return dynamic::get(world, entity, mana).to_value()["points"].as<int>();
  }
  NamedQuery query(const std::vector<QueryTerm>& terms) { return *NamedQuery::make(world, terms); }

  inlay::Schema schema = make_schema();
  const Type& position = named("Position");
  const Type& label = named("Label");
  const Type& frozen = named("Frozen");
  const Type& cargo = named("Cargo");
  const Type& orders = named("Orders");
  const Type& socket = named("Socket");
  const Type& scale = named("Scale");
  const Type& texture = named("Texture");
  const Type& hit = named("Hit");
  const Type& targets = named("Targets");
  const Type& likes = named("Likes");
  const Type& mana = named("Mana");
  const Type& book = named("Book");
  const Type& cursed = named("Cursed");
  const Type& shout = named("Shout");
  World world;
  inlay::Schedule schedule;
};

}  // namespace dynamic_test
