#include <inlay/io/upgrades.hpp>

#include "core/internal/changes.hpp"
#include "io/saves/conversion.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay {

using namespace detail;

namespace {

/// "Type" or "Type.member", which nothing has been declared for yet.
void require_new_path(const char* call, const Evolution& evolution, std::string_view path) {
  const std::size_t dot = path.find('.');
  require_valid_name(call, path.substr(0, dot));
  if (dot != std::string_view::npos) require_valid_name(call, path.substr(dot + 1));
  if (evolution.renamed.contains(path) || evolution.dropped.contains(path)) {
    fail(call + (": " + shown(path) + " has already been renamed or dropped."));
  }
}

/// Calls `change` on each item of a list, or on the value itself if it is no list.
template <class Change>
void each_item(Value& value, const Change& change) {
  const auto* const list = value.get_if<Value::List>();
  if (list == nullptr) return change(value);
  for (Value& item : const_cast<Value::List&>(*list)) change(item);
}

}  // namespace

void Migration::each(std::string_view type, const std::function<void(Value&)>& change) {
  for (auto& [entity, value] : conversion_->open(type).values) change(value);
  if (Value* const resource = try_edit_resource(type)) change(*resource);
  for (Conversion::PendingTable* local : conversion_->open_locals(type)) {
    if (local->resource) change(*local->resource);
  }
  for (auto& [entity, links] : conversion_->open(type, StorageRole::links).values) {
    each_item(links, [&](Value& link) { change(link["data"]); });
  }
  if (std::optional<Value>& queue = conversion_->open(type, StorageRole::events).resource) {
    each_item((*queue)["values"], change);
  }
}

std::vector<Entity> Migration::entities(std::string_view type) {
  std::vector<Entity> found;
  for (const auto& [entity, value] : conversion_->open(type).values) found.push_back(entity);
  return found;
}

Value* Migration::try_edit(Entity entity, std::string_view type) {
  auto& values = conversion_->open(type).values;
  const auto found = values.find(entity);
  return found != values.end() ? &found->second : nullptr;
}

void Migration::set(Entity entity, std::string_view type, Value value) {
  const World& world = conversion_->old_world();
  if (!world.alive(entity)) fail_dead(world, entity, "Migration::set");
  conversion_->open(type).values.insert_or_assign(entity, std::move(value));
}

Value Migration::take(Entity entity, std::string_view type) {
  auto node = conversion_->open(type).values.extract(entity);
  if (node) return std::move(node.mapped());
  fail("Migration::take: entity " + to_string(entity) + " has no " + std::string(type) +
       ". Use try_edit if it may be absent.");
}

Value* Migration::try_edit_resource(std::string_view type) {
  std::optional<Value>& resource = conversion_->open(type).resource;
  return resource ? &*resource : nullptr;
}

void Migration::set_resource(std::string_view type, Value value) {
  conversion_->open(type).resource = std::move(value);
}

Value Migration::take_resource(std::string_view type) {
  if (auto resource = std::exchange(conversion_->open(type).resource, {})) return *resource;
  fail("Migration::take_resource: the save has no resource " + std::string(type) +
       ". Use try_edit_resource if it may be absent.");
}

Upgrades::Upgrades(Schema& schema) : registry_(&registry_of(schema)) {}

Upgrades Upgrades::rename(std::string_view old_name, std::string_view new_name) const {
  require_new_path("rename", registry_->evolution, old_name);
  // The new name of a field may repeat its type.
  const std::string_view owner = old_name.substr(0, old_name.find('.') + 1);
  if (new_name.starts_with(owner)) new_name.remove_prefix(owner.size());
  require_valid_name("rename", new_name);
  registry_->evolution.renamed.emplace(old_name, new_name);
  return *this;
}

Upgrades Upgrades::drop(std::string_view name) const {
  require_new_path("drop", registry_->evolution, name);
  registry_->evolution.dropped.emplace(name);
  return *this;
}

Upgrades Upgrades::migrate(std::uint32_t version, std::function<void(Migration&)> step) const {
  Evolution& evolution = registry_->evolution;
  if (version == 0 || evolution.steps.contains(version) || !step) {
    fail("migrate: each version from 1 up has one step, and " + std::to_string(version) +
         " cannot have this one.");
  }
  evolution.steps.emplace(version, std::move(step));
  evolution.version = std::max(evolution.version, version);
  return *this;
}

}  // namespace inlay
