#include "world_calls.hpp"

#include <cstdint>
#include <inlay/dynamic.hpp>
#include <vector>

#include "lua_values.hpp"

namespace scripting {
namespace {

namespace dynamic = inlay::dynamic;
using inlay::Entity;
using inlay::Schema;
using inlay::Type;
using inlay::Value;
using inlay::World;

Entity entity_in(const Arguments& arguments) {
  if (arguments[0] == false) return {};
  return Entity::from_bits(static_cast<std::uint64_t>(arguments.as<std::int64_t>(0, "an entity")));
}

const Type& type_in(const Schema& schema, const Arguments& arguments, std::size_t position) {
  return **schema.find(arguments.as<std::string>(position, "a type's name"));
}

Value copy_or_nil(dynamic::ConstRef value) { return value ? value.to_value() : Value(); }

Value spawn(World& world, const Schema& schema, const Arguments& arguments) {
  std::vector<dynamic::Init> components;
  if (arguments[0] != Value::List{}) {
    for (const auto& [name, value] : arguments.as<Value::Record>(0, "components by name")) {
      const Type& type = **schema.find(name);
      components.emplace_back(type, fit(value, type));
    }
  }
  return *dynamic::spawn(world, components);
}

Value destroy(World& world, const Schema&, const Arguments& arguments) {
  return world.destroy(entity_in(arguments));
}

Value alive(World& world, const Schema&, const Arguments& arguments) {
  return world.alive(entity_in(arguments));
}

Value get(World& world, const Schema& schema, const Arguments& arguments) {
  return copy_or_nil(dynamic::try_get(world, entity_in(arguments), type_in(schema, arguments, 1)));
}

Value set(World& world, const Schema& schema, const Arguments& arguments) {
  const Type& type = type_in(schema, arguments, 1);
  dynamic::set(world, entity_in(arguments), {type, fit(arguments[2], type)}).value();
  return {};
}

Value remove(World& world, const Schema& schema, const Arguments& arguments) {
  return dynamic::remove(world, entity_in(arguments), type_in(schema, arguments, 1));
}

Value resource(World& world, const Schema& schema, const Arguments& arguments) {
  return copy_or_nil(dynamic::try_resource(world, type_in(schema, arguments, 0)));
}

Value set_resource(World& world, const Schema& schema, const Arguments& arguments) {
  const Type& type = type_in(schema, arguments, 0);
  dynamic::set_resource(world, {type, fit(arguments[1], type)}).value();
  return {};
}

}  // namespace

std::span<const WorldCall> world_calls() noexcept {
  static constexpr WorldCall calls[] = {{"spawn", spawn},       {"destroy", destroy},
                                        {"alive", alive},       {"get", get},
                                        {"set", set},           {"remove", remove},
                                        {"resource", resource}, {"set_resource", set_resource}};
  return calls;
}

}  // namespace scripting
