// Lua built as C raises an error with longjmp, which skips destructors, and a C++ exception must
// not cross Lua's frames. Two functions keep them apart, whichever way Lua was built: `protect` for
// every call into Lua that can raise, and `answer` for every call from Lua.

#include "script.hpp"

#include <algorithm>
#include <inlay/dynamic.hpp>
#include <lua.hpp>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "lua_values.hpp"
#include "world_calls.hpp"

namespace scripting {
namespace {

namespace dynamic = inlay::dynamic;
using inlay::Entity;
using inlay::Result;
using inlay::Type;
using inlay::Value;

/// An error that Lua has raised, and so has given a place.
struct LuaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Lua's message handler. It gives the file and the line to an error that lacks them, as one from
/// `assert` does.
int add_place(lua_State* lua) {
  const char* const message = luaL_tolstring(lua, 1, nullptr);
  lua_Debug frame;
  for (int level = 1; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (frame.currentline < 0) continue;
    if (std::string_view(message).starts_with(frame.short_src)) break;
    lua_pushfstring(lua, "%s:%d: %s", frame.short_src, frame.currentline, message);
    break;
  }
  return 1;
}

/// Calls `body`, and catches any Lua error in it. The body must not throw, or own anything that has
/// a destructor. It returns a number of values, and those or else the error are then all of the
/// stack.
template <class Body>
[[nodiscard]] bool protect(lua_State* lua, Body body) {
  const lua_CFunction call = [](lua_State* same) {
    return (*static_cast<Body*>(lua_touserdata(same, 1)))();
  };
  lua_settop(lua, 0);
  lua_pushcfunction(lua, add_place);
  lua_pushcfunction(lua, call);
  lua_pushlightuserdata(lua, &body);
  const int status = lua_pcall(lua, 1, LUA_MULTRET, 1);
  lua_remove(lua, 1);
  return status == LUA_OK;
}

/// Returns `function(arguments)` to Lua, or raises what that throws as a Lua error at the caller's
/// line. It raises only once all that has a destructor is gone.
template <class Function>
int answer(lua_State* lua, Function function) {
  bool succeeded = false;
  {
    Value result;
    try {
      Value::List arguments;
      for (int i = 1; i <= lua_gettop(lua); ++i) arguments.push_back(read(lua, i));
      result = function(Arguments(std::move(arguments)));
      succeeded = true;
    } catch (const std::exception& error) {
      result = error.what();
    } catch (...) {
      result = "a C++ exception was thrown.";
    }
    succeeded &= protect(lua, [&] {
      push(lua, result);
      return 1;
    });
  }
  return succeeded ? 1 : luaL_error(lua, "%s", lua_tostring(lua, -1));
}

/// The component in a term such as `Name?` or `!Name`.
std::string name_in(const std::string& term) {
  if (term.starts_with('!')) return term.substr(1);
  return term.ends_with('?') ? term.substr(0, term.size() - 1) : term;
}

/// Leaves out the fields that are as they were, so that what else has written them is not undone.
/// One that the script has set to nil becomes null, which Inlay refuses.
Value changed_fields(const Value& before, const Value& after, const Type& type) {
  if (type.form() != inlay::Form::record || after.get_if<Value::Record>() == nullptr) return after;
  Value changes = after;
  for (const inlay::Field& field : type.fields()) {
    Value& now = changes[field.name];
    if (now == before[field.name]) {
      changes.take(field.name);
    } else {
      now = changed_fields(before[field.name], now, *field.type);
    }
  }
  return changes;
}

}  // namespace

/// One version of the file, in a Lua state of its own, so that one which fails leaves no trace.
class Script::Version {
 public:
  /// Runs the file, which only declares things, and so leaves the world and the schema alone.
  Version(inlay::World& world, inlay::Schema& schema, const std::string& path)
      : world_(world), schema_(schema) {
    lua_State* const lua = lua_.get();
    if (lua == nullptr) throw std::bad_alloc();
    *static_cast<Version**>(lua_getextraspace(lua)) = this;
    const bool loaded = protect(lua, [&] {
      luaL_openlibs(lua);
      add_globals(lua);
      if (luaL_loadfilex(lua, path.c_str(), "t") != LUA_OK) lua_error(lua);
      lua_call(lua, 0, 0);
      return 0;
    });
    if (!loaded) throw LuaError(lua_tostring(lua, -1));
  }

  /// Gives the schema the file's components, and converts the world's values.
  void install() {
    for (const auto& [name, fields, description] : components_) {
      if (!schema_.find(name)) schema_.define(name, fields, description).value();
    }
    dynamic::redefine(world_, schema_, components_).value();
    for (const auto& component : components_) types_.push_back(*schema_.find(component.name));
  }

  /// Whether its components still have the fields that it gave them.
  [[nodiscard]] bool fits_schema() const {
    return std::ranges::all_of(
        types_, [&](const Type* type) { return *schema_.find(type->name()) == type; });
  }

  [[nodiscard]] bool has_run() const { return has_run_; }

  Result<void> run(float dt) {
    Result<void> outcome;
    running_ = true;
    for (auto system = systems_.begin(); outcome && system != systems_.end(); ++system) {
      try {
        run_system(*system, dt);
      } catch (const LuaError& error) {
        outcome = inlay::Error(error.what());
      } catch (const std::exception& error) {
        outcome = inlay::Error(system->place + "system " + system->name + ": " + error.what());
      }
    }
    running_ = false;
    has_run_ = true;
    return outcome;
  }

 private:
  struct System {
    std::string name;
    std::vector<std::string> terms;
    /// Its key in Lua's registry.
    int function = 0;
    /// The file and the line, as in "game.lua:12: ".
    std::string place;
  };

  static Version& of(lua_State* lua) { return **static_cast<Version**>(lua_getextraspace(lua)); }

  static void add_globals(lua_State* lua) {
    lua_register(lua, "component", call_component);
    lua_register(lua, "system", call_system);
    push_none(lua);
    lua_setglobal(lua, "none");
    lua_newtable(lua);
    for (const WorldCall& call : world_calls()) {
      lua_pushlightuserdata(lua, const_cast<WorldCall*>(&call));
      lua_pushcclosure(lua, call_world, 1);
      lua_setfield(lua, -2, call.name);
    }
    lua_setglobal(lua, "world");
  }

  static int call_component(lua_State* lua) {
    Version& self = of(lua);
    if (self.running_) return luaL_error(lua, "a system cannot do this.");
    return answer(lua, [&](const Arguments& arguments) {
      self.components_.push_back(component_from(arguments));
      return Value();
    });
  }

  static int call_system(lua_State* lua) {
    Version& self = of(lua);
    if (self.running_) return luaL_error(lua, "a system cannot do this.");
    luaL_checktype(lua, 3, LUA_TFUNCTION);
    lua_settop(lua, 3);
    lua_pushinteger(lua, luaL_ref(lua, LUA_REGISTRYINDEX));
    luaL_where(lua, 1);
    return answer(lua, [&](const Arguments& arguments) {
      self.systems_.push_back(self.system_from(arguments));
      return Value();
    });
  }

  static int call_world(lua_State* lua) {
    Version& self = of(lua);
    if (!self.running_) return luaL_error(lua, "only a system can use the world.");
    const auto& call = *static_cast<const WorldCall*>(lua_touserdata(lua, lua_upvalueindex(1)));
    return answer(lua, [&](const Arguments& arguments) {
      return call.function(self.world_, self.schema_, arguments);
    });
  }

  static dynamic::TypeDefinition component_from(const Arguments& arguments) {
    dynamic::TypeDefinition component{arguments.as<std::string>(0, "a name"), {}};
    for (const Value& item : arguments.as<Value::List>(1, "a list of fields")) {
      const Arguments field(Arguments({item}).as<Value::List>(0, "{name, type, initial value}"));
      component.fields.push_back({field.as<std::string>(0, "a field's name"),
                                  field.as<std::string>(1, "a field's type"), field[2]});
    }
    return component;
  }

  [[nodiscard]] System system_from(const Arguments& arguments) const {
    System system{arguments.as<std::string>(0, "a name"),
                  {},
                  arguments[2].as<int>(),
                  arguments[3].as<std::string>()};
    for (const Value& term : arguments.as<Value::List>(1, "a list of components")) {
      const std::string name = name_in(system.terms.emplace_back(term.as<std::string>()));
      const bool is_own =
          std::ranges::count(components_, name, &dynamic::TypeDefinition::name) != 0;
      if (!is_own) schema_.find(name).value();
    }
    return system;
  }

  /// Types are looked up on each run, since this script or another may have redefined them.
  void run_system(const System& system, float dt) {
    std::vector<const Type*> types;
    for (const std::string& term : system.terms) {
      if (!term.starts_with('!')) types.push_back(*schema_.find(name_in(term)));
    }
    const inlay::NamedQuery query = *inlay::NamedQuery::make(world_, schema_, system.terms);
    query.each([&](Entity entity, std::span<void* const>) { visit(system, dt, entity, types); });
  }

  void visit(const System& system, float dt, Entity entity, const std::vector<const Type*>& types) {
    lua_State* const lua = lua_.get();
    const Value handle = entity;
    Value::List before;
    for (const Type* type : types) {
      const dynamic::ConstRef component = dynamic::try_get(world_, entity, *type);
      before.push_back(component ? component.to_value() : Value());
    }

    // The tables are pushed twice, so that they stay on the stack after the call.
    const int count = static_cast<int>(types.size());
    const bool called = protect(lua, [&] {
      for (const Value& component : before) push(lua, component);
      luaL_checkstack(lua, count + 3, "a system has too many components");
      lua_rawgeti(lua, LUA_REGISTRYINDEX, system.function);
      lua_pushnumber(lua, dt);
      push(lua, handle);
      for (int i = 0; i < count; ++i) lua_pushvalue(lua, -count - 3);
      lua_call(lua, count + 2, 0);
      return count;
    });
    if (!called) throw LuaError(lua_tostring(lua, -1));

    for (std::size_t i = 0; i < types.size(); ++i) {
      const Type& type = *types[i];
      if (before[i].is_null() || !dynamic::try_get(world_, entity, type)) continue;
      const Value after = fit(read(lua, static_cast<int>(i) + 1), type);
      if (after == before[i]) continue;
      dynamic::edit(world_, entity, type).assign(changed_fields(before[i], after, type)).value();
    }
  }

  inlay::World& world_;
  inlay::Schema& schema_;
  std::vector<dynamic::TypeDefinition> components_;
  std::vector<const Type*> types_;
  std::vector<System> systems_;
  bool running_ = false;
  bool has_run_ = false;
  /// It is last, and so is closed first, because closing it runs the script's finalisers.
  std::unique_ptr<lua_State, decltype(&lua_close)> lua_{luaL_newstate(), lua_close};
};

Script::Script(inlay::World& world, inlay::Schema& schema, std::filesystem::path path)
    : world_(world), schema_(schema), path_(std::move(path)) {}

Script::~Script() = default;

Result<void> Script::load() {
  std::error_code missing;
  written_ = std::filesystem::last_write_time(path_, missing);
  try {
    auto next = std::make_unique<Version>(world_, schema_, path_.string());
    next->install();
    if (current_ && current_->has_run()) fallback_ = std::move(current_);
    current_ = std::move(next);
    return {};
  } catch (const LuaError& error) {
    return inlay::Error(error.what());
  } catch (const std::exception& error) {
    return inlay::Error(path_.string() + ": " + error.what());
  }
}

Result<void> Script::load_if_changed() {
  std::error_code missing;
  return std::filesystem::last_write_time(path_, missing) != written_ ? load() : Result<void>();
}

Result<void> Script::run(float dt) {
  if (!current_) return {};
  Result<void> outcome = current_->run(dt);
  if (!outcome) {
    if (fallback_ && !fallback_->fits_schema()) fallback_.reset();
    current_ = std::move(fallback_);
  }
  return outcome;
}

}  // namespace scripting
