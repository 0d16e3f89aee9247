#include <inlay/dynamic/world.hpp>

#include <algorithm>
#include <cstring>

#include "core/internal/edits.hpp"
#include "dynamic/prepared_value.hpp"

namespace inlay::dynamic {

using namespace detail;

namespace {

using PreparedValues = std::vector<PreparedValue>;

const TypeInfo& component_info(const Type& type, const char* call) {
  return *component_shape(type, call).binding.info;
}

Result<PreparedValue> prepare_one(const Init& init, const char* call) {
  component_shape(init.type(), call);
  return PreparedValue::make(init, call);
}

Result<PreparedValues> prepare_all(const std::vector<Init>& components, const char* call) {
  PreparedValues values;
  values.reserve(components.size());
  for (const Init& init : components) {
    Result<PreparedValue> value = prepare_one(init, call);
    if (!value) return value.error();
    for (const PreparedValue& earlier : values) {
      if (!same_type(earlier.type(), value->type())) continue;
      fail(std::string(call) + ": an entity has one component of each type, but this list names " +
           init.type().name() + " twice.");
    }
    values.push_back(std::move(*value));
  }
  return values;
}

std::vector<Part> parts_for(const PreparedValues& values) {
  std::vector<Part> parts(values.size());
  std::ranges::transform(values, parts.begin(), &PreparedValue::part);
  return parts;
}

/// Builds the values of one type for a spawn_many with a Fill. The kernel asks for them in the
/// order of the new entities.
class FilledValues {
 public:
  FilledValues(const PreparedValue& start, std::size_t component, const Fill& fill)
      : start_(start.part()), repeats_(start.repeats_bytes()), component_(component), fill_(fill) {}

  [[nodiscard]] Part part() noexcept {
    return {start_.type, this, [](void* place, std::size_t count, void* self) {
              static_cast<FilledValues*>(self)->build(place, count);
            }};
  }

 private:
  void build(void* place, std::size_t count) {
    const TypeInfo& type = *start_.type;
    if (type.tag) return;
    const std::size_t bytes = count * type.size;
    if (bytes <= run_.size()) {
      std::memcpy(place, run_.data(), bytes);
    } else {
      start_.build(place, count, start_.source);
      if (repeats_) run_.assign(static_cast<char*>(place), static_cast<char*>(place) + bytes);
    }
    // A type that has a destructor is built one value at a time.
    OnExit undo([&] {
      if (type.destroy != nullptr) type.destroy(type, place);
    });
    fill_(component_, built_, count, place);
    undo.cancel();
    built_ += count;
  }

  Part start_;
  bool repeats_;
  /// If values start with the same bytes, the longest run of them so far.
  std::vector<char> run_;
  std::size_t component_;
  const Fill& fill_;
  std::size_t built_ = 0;
};

Entity spawn_prepared(World& world, const PreparedValues& values) {
  Entity born;
  spawn_parts(world, parts_for(values), {&born, 1});
  return born;
}

void set_prepared(World& world, Entity entity, PreparedValue& value) {
  if (edit_value(world, entity, value.type()) == nullptr) {
    add_value(world, entity, value.part(), "set");
    return;
  }
  rebuild_value(world, entity, value.replacement());
  const ColumnView column = find_column(world, value.type());
  if (column.contains(entity)) column.touch(entity);
}

Observer observe_type(World& world, ObserverEvent event, const Type& type,
                      std::function<void(World&, Entity)> observer, const char* call) {
  if (!observer) fail(std::string(call) + ": the observer is an empty function.");
  return observe(world, event, component_info(type, call),
                 Function<void(World&, Entity)>(std::move(observer)));
}

void require_equally_long(std::size_t entities, std::size_t values, const char* call) {
  if (entities == values) return;
  fail(std::string(call) + ": there are " + std::to_string(entities) + " entities, and room for " +
       std::to_string(values) + " addresses.");
}

void sort_by_name(std::vector<const Type*>& types) {
  std::ranges::sort(
      types, {}, [](const Type* type) -> const std::string& { return shape_of(*type).own_name; });
}

}  // namespace

Result<Entity> spawn(World& world, const std::vector<Init>& components) {
  require_unlocked(world, "spawn");
  const Result<PreparedValues> values = prepare_all(components, "spawn");
  if (!values) return values.error();
  return spawn_prepared(world, *values);
}

Result<std::vector<Entity>> spawn_many(World& world, std::size_t count,
                                       const std::vector<Init>& components) {
  require_unlocked(world, "spawn_many");
  const Result<PreparedValues> values = prepare_all(components, "spawn_many");
  if (!values) return values.error();
  return spawn_many_parts(world, parts_for(*values), count);
}

Result<std::vector<Entity>> spawn_many(World& world, std::size_t count,
                                       const std::vector<Init>& components, const Fill& fill) {
  require_unlocked(world, "spawn_many");
  if (!fill) fail("spawn_many: the function that fills the values is empty.");
  const Result<PreparedValues> values = prepare_all(components, "spawn_many");
  if (!values) return values.error();
  std::vector<FilledValues> filled;
  filled.reserve(values->size());
  for (const PreparedValue& value : *values) filled.emplace_back(value, filled.size(), fill);
  std::vector<Part> parts(filled.size());
  std::ranges::transform(filled, parts.begin(), &FilledValues::part);
  return spawn_many_parts(world, parts, count);
}

ConstRef get(const World& world, Entity entity, const Type& type) {
  const TypeInfo& info = component_info(type, "get");
  if (const void* value = find_column(world, info).find(entity)) return {type, value};
  fail_absent(world, entity, info, "get", "try_get");
}

ConstRef try_get(const World& world, Entity entity, const Type& type) {
  return {type, find_column(world, component_info(type, "try_get")).find(entity)};
}

Ref edit(World& world, Entity entity, const Type& type) {
  require_unlocked(world, "edit");
  const TypeInfo& info = component_info(type, "edit");
  if (void* const value = edit_value(world, entity, info)) return {type, value};
  fail_absent(world, entity, info, "edit", "try_get");
}

void try_get_many(const World& world, std::span<const Entity> entities, const Type& type,
                  std::span<const void*> values) {
  require_equally_long(entities.size(), values.size(), "try_get_many");
  find_column(world, component_info(type, "try_get_many")).find_all(entities, values.data());
}

void try_edit_many(World& world, std::span<const Entity> entities, const Type& type,
                   std::span<void*> values) {
  require_unlocked(world, "try_edit_many");
  require_equally_long(entities.size(), values.size(), "try_edit_many");
  edit_values(world, entities, component_info(type, "try_edit_many"), values.data());
}

void touch(World& world, Entity entity, const Type& type) {
  require_unlocked(world, "touch");
  const TypeInfo& info = component_info(type, "touch");
  const ColumnView column = find_column(world, info);
  if (!column.contains(entity)) fail_absent(world, entity, info, "touch", "try_get");
  column.touch(entity);
}

Result<void> set(World& world, Entity entity, const Init& component) {
  require_unlocked(world, "set");
  if (!world.alive(entity)) fail_dead(world, entity, "set<" + component.type().name() + '>');
  Result<PreparedValue> value = prepare_one(component, "set");
  if (!value) return value.error();
  set_prepared(world, entity, *value);
  return {};
}

bool remove(World& world, Entity entity, const Type& type) {
  return remove_value(world, entity, component_info(type, "remove"));
}

ConstRef resource(const World& world, const Type& type) {
  const TypeInfo& info = component_info(type, "resource");
  if (const void* value = find_column(world, info).resource()) return {type, value};
  fail_no_resource(world, info, "resource");
}

ConstRef try_resource(const World& world, const Type& type) {
  return {type, find_column(world, component_info(type, "try_resource")).resource()};
}

Ref edit_resource(World& world, const Type& type) {
  require_unlocked(world, "edit_resource");
  const TypeInfo& info = component_info(type, "edit_resource");
  if (void* const value = find_column(world, info).edit_resource()) return {type, value};
  fail_no_resource(world, info, "edit_resource");
}

Result<void> set_resource(World& world, const Init& value) {
  require_unlocked(world, "set_resource");
  Result<PreparedValue> prepared = prepare_one(value, "set_resource");
  if (!prepared) return prepared.error();
  if (find_column(world, prepared->type()).edit_resource() != nullptr) {
    rebuild_resource(world, prepared->replacement());
  } else {
    put_resource(world, prepared->part(), "set_resource");
  }
  return {};
}

bool remove_resource(World& world, const Type& type) {
  return detail::remove_resource(world, component_info(type, "remove_resource"));
}

// A pending command keeps its schema, which may be gone by the time that it is applied.

Result<void> spawn(Commands& commands, const std::vector<Init>& components,
                   std::function<void(World&, Entity)> then) {
  Result<PreparedValues> values = prepare_all(components, "spawn");
  if (!values) return values.error();
  std::vector<SharedRegistry> schemas;
  schemas.reserve(components.size());
  for (const Init& init : components) schemas.emplace_back(*shape_of(init.type()).registry);
  for (PreparedValue& value : *values) value.detach();
  commands.run([kept = std::move(schemas), own = std::move(*values),
                callback = std::move(then)](World& world) {
    const Entity born = spawn_prepared(world, own);
    if (callback && world.alive(born)) callback(world, born);
  });
  return {};
}

Result<void> set(Commands& commands, Entity entity, const Init& component) {
  Result<PreparedValue> value = prepare_one(component, "set");
  if (!value) return value.error();
  value->detach();
  commands.run([kept = SharedRegistry(*shape_of(component.type()).registry), entity,
                own = std::move(*value)](World& world) mutable {
    if (world.alive(entity)) set_prepared(world, entity, own);
  });
  return {};
}

void remove(Commands& commands, Entity entity, const Type& type) {
  commands.run([kept = SharedRegistry(*shape_of(type).registry), entity,
                info = &component_info(type, "remove")](World& world) {
    remove_value(world, entity, *info);
  });
}

Observer on_add(World& world, const Type& type, std::function<void(World&, Entity)> observer) {
  return observe_type(world, ObserverEvent::add, type, std::move(observer), "on_add");
}

Observer on_remove(World& world, const Type& type, std::function<void(World&, Entity)> observer) {
  return observe_type(world, ObserverEvent::remove, type, std::move(observer), "on_remove");
}

Observer on_change(World& world, const Type& type, std::function<void(World&, Entity)> observer) {
  return observe_type(world, ObserverEvent::change, type, std::move(observer), "on_change");
}

Contents contents(const World& world, const Schema& schema) {
  Contents found;
  for (const ColumnView column : all_columns(world)) {
    const TypeInfo& info = column.type();
    const auto [shape, role] = registry_of(schema).identify(info);
    if (shape == nullptr) {
      const bool is_state = info.role == TypeRole::user || info.role == TypeRole::link;
      if (is_state && !info.transient && !column.empty())
        found.unknown.push_back(user_name_of(info));
    } else if (role <= StorageRole::links && !registry_of(schema).hides(*shape)) {
      if (column.resource() != nullptr) found.resources.push_back(shape);
      if (!column.has_components()) continue;
      (role == StorageRole::links ? found.relations : found.components).push_back(shape);
    }
  }
  for (auto* types : {&found.components, &found.resources, &found.relations}) sort_by_name(*types);
  std::ranges::sort(found.unknown);
  return found;
}

std::vector<const Type*> kind(const World& world, const Schema& schema, Entity entity) {
  if (!world.alive(entity)) fail_dead(world, entity, "kind");
  std::vector<const Type*> types;
  for (const ColumnView column : columns_of(entity_block(world, block_of(entity.index())).kind)) {
    if (const Shape* const shape = registry_of(schema).find(column.type())) types.push_back(shape);
  }
  sort_by_name(types);
  return types;
}

}  // namespace inlay::dynamic
