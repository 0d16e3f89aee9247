#include <inlay/dynamic/systems.hpp>

#include <algorithm>

#include "core/internal/types.hpp"
#include "dynamic/events.hpp"
#include "dynamic/prepared_value.hpp"
#include "reflect/internal/by_name.hpp"
#include "schedule/internal/systems.hpp"

namespace inlay {
namespace detail {

/// A system that add_system has added: what it declared, against which each use is checked.
struct DynamicSystem {
  struct Use {
    const Shape* shape;
    bool writes;
  };

  /// The position of a use of the type, or the size of the list.
  static std::size_t position_in(const std::vector<Use>& uses, const Type& type, bool writes) {
    const TypeInfo* const info = shape_of(type).binding.info;
    const auto found = std::ranges::find_if(uses, [&](const Use& use) {
      const TypeInfo& own = *use.shape->binding.info;
      return use.writes == writes && info != nullptr && own.layout_hash == info->layout_hash &&
             same_type(own, *info);
    });
    return static_cast<std::size_t>(found - uses.begin());
  }

  static void declare(std::vector<Use>& uses, const std::vector<const Type*>& types, bool writes,
                      const Shape& (*checked)(const Type&, const char*)) {
    for (const Type* type : types) {
      if (type == nullptr) fail("add_system: a list of types holds a null pointer.");
      const Shape& shape = checked(*type, "add_system");
      if (position_in(uses, shape, writes) == uses.size()) uses.push_back({&shape, writes});
    }
  }

  void operator()(const SystemRun& run) const { body(dynamic::SystemContext(*this, run)); }

  std::function<void(const dynamic::SystemContext&)> body;
  std::vector<NamedQuery> queries;
  std::vector<Use> resources;
  /// In the order of SystemDeclaration::queues.
  std::vector<Use> events;
  bool commands = false;
  bool reads_world = false;
  bool writes_world = false;
};

}  // namespace detail

namespace dynamic {

using namespace detail;

namespace {

[[noreturn]] void fail_undeclared(const SystemRun& run, const char* call, const std::string& fix) {
  run.fail(std::string(call) + ": the system has not declared this. " + fix +
           " in its SystemAccess.");
}

std::size_t declared_position(const SystemRun& run, const std::vector<DynamicSystem::Use>& uses,
                              const Type& type, bool writes, const char* call, const char* list) {
  const std::size_t position = DynamicSystem::position_in(uses, type, writes);
  if (position == uses.size()) fail_undeclared(run, call, "Add " + type.name() + " to " + list);
  return position;
}

[[noreturn]] void fail_missing_resource(const SystemRun& run, const char* call, const Type& type) {
  run.fail(std::string(call) + ": the world has no " + type.name() +
           " resource. Add it with set_resource, or use try_resource if it may be absent.");
}

}  // namespace

const NamedQuery& SystemContext::query(std::size_t position) const {
  if (position < system_.queries.size()) return system_.queries[position];
  fail_undeclared(run_, "query", "Add query " + std::to_string(position) + " to queries");
}

ConstRef SystemContext::try_resource(const Type& type) const {
  declared_position(run_, system_.resources, type, false, "resource", "reads_resources");
  return {type, run_.resource(*shape_of(type).binding.info, false)};
}

ConstRef SystemContext::resource(const Type& type) const {
  if (const ConstRef value = try_resource(type)) return value;
  fail_missing_resource(run_, "resource", type);
}

Ref SystemContext::edit_resource(const Type& type) const {
  declared_position(run_, system_.resources, type, true, "edit_resource", "writes_resources");
  if (void* const value = run_.resource(*shape_of(type).binding.info, true)) return {type, value};
  fail_missing_resource(run_, "edit_resource", type);
}

void SystemContext::read(const Type& type,
                         const std::function<void(ConstRef, const Envelope&)>& callback) const {
  const std::size_t position =
      declared_position(run_, system_.events, type, false, "read", "reads_events");
  if (!callback) run_.fail("read: the callback is an empty function.");
  run_.read(position, [&](const void* event, const Envelope& envelope) {
    callback({type, event}, envelope);
  });
}

Result<EventId> SystemContext::send(const Init& event, EventId cause) const {
  const std::size_t position =
      declared_position(run_, system_.events, event.type(), true, "send", "sends_events");
  Result<Object> value = PreparedValue::object_for(event, "send");
  if (!value) return value.error();
  return run_.send(position, value->edit().address(), cause);
}

Commands& SystemContext::commands() const {
  if (!system_.commands) fail_undeclared(run_, "commands", "Set commands");
  return run_.commands();
}

Relations SystemContext::relations() const noexcept { return run_.world(); }

const World& SystemContext::world() const {
  if (!system_.reads_world && !system_.writes_world)
    fail_undeclared(run_, "world", "Set reads_world");
  return run_.world();
}

World& SystemContext::edit_world() const {
  if (!system_.writes_world) fail_undeclared(run_, "edit_world", "Set writes_world");
  return run_.world();
}

System add_system(Schedule& schedule, std::string_view name, const SystemAccess& access,
                  std::function<void(const SystemContext&)> body) {
  if (!body) fail("add_system: the body is an empty function.");
  DynamicSystem system;
  SystemDeclaration declared;
  system.body = std::move(body);
  declared.commands = system.commands = access.commands;
  declared.reads_world = system.reads_world = access.reads_world;
  declared.writes_world = system.writes_world = access.writes_world;
  for (const std::vector<QueryTerm>& terms : access.queries) {
    const Result<NamedQuery> query = NamedQueryAccess::compile(terms, true);
    if (!query) {
      fail("add_system: query " + std::to_string(system.queries.size()) + ": " +
           query.error().what());
    }
    system.queries.push_back(*query);
    declared.queries.push_back(NamedQueryAccess::inside(*query));
  }
  DynamicSystem::declare(system.resources, access.reads_resources, false, component_shape);
  DynamicSystem::declare(system.resources, access.writes_resources, false, component_shape);
  DynamicSystem::declare(system.resources, access.writes_resources, true, component_shape);
  DynamicSystem::declare(system.events, access.reads_events, false, event_shape);
  DynamicSystem::declare(system.events, access.sends_events, true, event_shape);
  for (const auto [shape, writes] : system.resources) {
    declared.resources.push_back({shape->binding.info, writes});
  }
  for (const auto [shape, writes] : system.events) {
    declared.queues.push_back({shape->binding.events, writes});
  }
  return add_runtime_system(schedule, name, std::move(declared),
                            Function<void(const SystemRun&)>(std::move(system)));
}

}  // namespace dynamic
}  // namespace inlay
