// Converts between Lua's values and inlay::Value.
//
// | In a component        | In Lua                                                        |
// |-----------------------|---------------------------------------------------------------|
// | bool, number, string  | the same. A u64 from 2^63 up is negative, as math.ult expects |
// | enum                  | its name, or the number of a combination of flags             |
// | Entity                | an integer, or false if it is null                            |
// | struct, variant       | a table with names                                            |
// | array, list, set, map | a sequence. A map's elements are {key, value}                 |
// | an empty optional     | nil, but `none` in a sequence, which cannot hold nil          |
//
// A Lua error and a C++ exception must not meet, so each function says which it can give.
#pragma once

#include <inlay/reflect.hpp>

struct lua_State;

namespace scripting {

/// May raise a Lua error, when memory runs out. It never throws.
void push(lua_State* lua, const inlay::Value& value);

/// Pushes the value that scripts know as `none`.
void push_none(lua_State* lua);

/// Throws on what a component cannot hold, such as a function. It never raises a Lua error.
inlay::Value read(lua_State* lua, int index);

/// Settles what Lua leaves open, such as whether an integer is a handle, by the type that `value`
/// is meant for. What does not fit stays as it is, for Inlay to refuse.
inlay::Value fit(inlay::Value value, const inlay::Type& type);

}  // namespace scripting
