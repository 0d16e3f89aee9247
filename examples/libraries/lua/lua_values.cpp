#include "lua_values.hpp"

#include <algorithm>
#include <cstdint>
#include <lua.hpp>
#include <stdexcept>
#include <string>
#include <utility>

namespace scripting {
namespace {

using inlay::Entity;
using inlay::Form;
using inlay::Type;
using inlay::Value;

static_assert(sizeof(lua_Integer) == sizeof(Entity), "a handle needs Lua's 64-bit integers");

/// How deep tables may nest. It stops a table that holds itself.
constexpr int deepest = 64;

void push_list(lua_State* lua, const Value::List& items) {
  lua_createtable(lua, static_cast<int>(items.size()), 0);
  lua_Integer position = 0;
  for (const Value& item : items) {
    item.is_null() ? push_none(lua) : push(lua, item);
    lua_rawseti(lua, -2, ++position);
  }
}

void push_record(lua_State* lua, const Value::Record& members) {
  lua_createtable(lua, 0, static_cast<int>(members.size()));
  for (const Value::Member& member : members) {
    push(lua, member.value);
    lua_setfield(lua, -2, member.name.c_str());
  }
}

std::string read_string(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* const text = lua_tolstring(lua, index, &size);
  return {text, size};
}

Value read_at_depth(lua_State* lua, int index, int depth);

Value read_table(lua_State* lua, int table, int depth) {
  if (depth == deepest || lua_checkstack(lua, 2) == 0) {
    throw std::runtime_error("a table is nested too deep, or holds itself.");
  }
  Value::Record members;
  lua_Integer count = 0;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1), ++count) {
    if (lua_type(lua, -2) != LUA_TSTRING) continue;
    members.push_back({read_string(lua, -2), read_at_depth(lua, -1, depth + 1)});
  }
  if (count != 0 && std::cmp_equal(count, members.size())) {
    // The order of lua_next differs from run to run.
    std::ranges::sort(members, {}, &Value::Member::name);
    return members;
  }
  Value::List items;
  for (lua_Integer position = 1; position <= count; ++position, lua_pop(lua, 1)) {
    if (lua_rawgeti(lua, table, position) == LUA_TNIL) {
      throw std::runtime_error("a table must have only names, or be a sequence without holes.");
    }
    items.push_back(read_at_depth(lua, -1, depth + 1));
  }
  return items;
}

Value read_at_depth(lua_State* lua, int index, int depth) {
  const int type = lua_type(lua, index);
  if (type == LUA_TNIL || type == LUA_TLIGHTUSERDATA) return {};
  if (type == LUA_TBOOLEAN) return lua_toboolean(lua, index) != 0;
  if (lua_isinteger(lua, index) != 0) return lua_tointeger(lua, index);
  if (type == LUA_TNUMBER) return lua_tonumber(lua, index);
  if (type == LUA_TSTRING) return read_string(lua, index);
  if (type == LUA_TTABLE) return read_table(lua, lua_absindex(lua, index), depth);
  throw std::runtime_error(std::string("a world cannot hold a ") + lua_typename(lua, type) + '.');
}

bool can_be_nil(const Type& type) {
  if (type.form() == Form::custom) return can_be_nil(*type.parts()[0]);
  return type.form() == Form::optional || type.form() == Form::entity;
}

/// Puts the fields in their type's order, as Inlay gives them, so that two values can be compared.
Value fit_record(Value::Record given, const Type& type) {
  Value::Record members;
  for (const inlay::Field& field : type.fields()) {
    const auto found = std::ranges::find(given, field.name, &Value::Member::name);
    if (found != given.end()) {
      members.push_back({field.name, fit(std::move(found->value), *field.type)});
      given.erase(found);
    } else if (can_be_nil(*field.type)) {
      members.push_back({field.name, fit({}, *field.type)});
    }
  }
  members.insert(members.end(), given.begin(), given.end());
  return members;
}

/// An alternative goes by its type's name or by its position.
Value fit_variant(Value::Member held, const Type& type) {
  for (std::size_t i = 0; i < type.parts().size(); ++i) {
    if (held.name != type.parts()[i]->name() && held.name != std::to_string(i)) continue;
    return Value::Record{{held.name, fit(std::move(held.value), *type.parts()[i])}};
  }
  return Value::Record{std::move(held)};
}

Value fit_list(Value::List items, const Type& type) {
  for (Value& item : items) {
    const auto* const pair = item.get_if<Value::List>();
    if (type.form() != Form::map) {
      item = fit(std::move(item), *type.parts()[0]);
    } else if (pair != nullptr && pair->size() == 2) {
      item = Value::List{fit(pair->front(), *type.parts()[0]), fit(pair->back(), *type.parts()[1])};
    }
  }
  return items;
}

}  // namespace

void push_none(lua_State* lua) { lua_pushlightuserdata(lua, nullptr); }

void push(lua_State* lua, const Value& value) {
  luaL_checkstack(lua, 2, "a value is nested too deep");
  if (const auto* const truth = value.get_if<bool>()) {
    lua_pushboolean(lua, *truth ? 1 : 0);
  } else if (const auto* const integer = value.get_if<std::int64_t>()) {
    lua_pushinteger(lua, *integer);
  } else if (const auto* const large = value.get_if<std::uint64_t>()) {
    lua_pushinteger(lua, static_cast<lua_Integer>(*large));
  } else if (const auto* const real = value.get_if<double>()) {
    lua_pushnumber(lua, *real);
  } else if (const auto* const text = value.get_if<std::string>()) {
    lua_pushlstring(lua, text->data(), text->size());
  } else if (const auto* const entity = value.get_if<Entity>()) {
    *entity ? lua_pushinteger(lua, static_cast<lua_Integer>(entity->bits()))
            : lua_pushboolean(lua, 0);
  } else if (const auto* const items = value.get_if<Value::List>()) {
    push_list(lua, *items);
  } else if (const auto* const members = value.get_if<Value::Record>()) {
    push_record(lua, *members);
  } else {
    lua_pushnil(lua);
  }
}

Value read(lua_State* lua, int index) { return read_at_depth(lua, index, 0); }

Value fit(Value value, const Type& type) {
  const auto* const integer = value.get_if<std::int64_t>();
  const auto* const items = value.get_if<Value::List>();
  const auto* const members = value.get_if<Value::Record>();
  switch (type.form()) {
    case Form::entity:
      if (integer != nullptr) return Entity::from_bits(static_cast<std::uint64_t>(*integer));
      return value == false || value.is_null() ? Entity{} : value;
    case Form::unsigned_integer:
      return integer != nullptr && type.bytes() == 8 ? static_cast<std::uint64_t>(*integer) : value;
    case Form::record:
      if (items != nullptr && items->empty()) return fit_record({}, type);
      return members != nullptr ? fit_record(*members, type) : value;
    case Form::variant:
      return members != nullptr && members->size() == 1 ? fit_variant(members->front(), type)
                                                        : value;
    case Form::array:
    case Form::list:
    case Form::set:
    case Form::map:
      return items != nullptr ? fit_list(*items, type) : value;
    case Form::optional:
      return value.is_null() ? value : fit(value, *type.parts()[0]);
    case Form::enumeration:
    case Form::custom:
      return fit(value, *type.parts()[0]);
    default:
      return value;
  }
}

}  // namespace scripting
