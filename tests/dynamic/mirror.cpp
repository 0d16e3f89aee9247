#include "mirror.hpp"

#include <inlay/relation.hpp>

#include <set>

namespace outside {

namespace dynamic = inlay::dynamic;
using inlay::Entity;

Mirror::Mirror(inlay::World& from, const inlay::Schema& schema, inlay::World& to)
    : from_(from),
      to_(to),
      entities_(dynamic::Tracker::entities(from)),
      names_(dynamic::Tracker::names(from)),
      hierarchy_(dynamic::Tracker::hierarchy(from)) {
  std::vector<const inlay::Type*> types = schema.types();
  types.push_back(&schema.type<inlay::Disabled>());
  for (const inlay::Type* type : types) {
    const dynamic::TypeTraits traits = dynamic::traits_of(*type);
    if (traits.transient || !traits.copyable) continue;
    (traits.relation ? relations_ : components_).push_back({type, dynamic::Tracker(from, *type)});
    if (traits.component) resources_.push_back({type, dynamic::ResourceTracker(from, *type)});
  }
}

Entity Mirror::copy_of(Entity original) const {
  const auto found = copies_.find(original);
  return found != copies_.end() ? found->second : Entity{};
}

dynamic::Object Mirror::translated(dynamic::ConstRef value) const {
  return *dynamic::remap_entities(dynamic::Object(value),
                                  [this](Entity original) { return copy_of(original); });
}

/// Calls `send(original, copy)` for each living entity that the tracker lists.
template <class Send>
std::size_t Mirror::send_changes(dynamic::Tracker& tracker, Send send) {
  const inlay::Changes& changes = tracker.update();
  std::set<Entity> listed;
  for (const auto* list : {&changes.removed, &changes.added, &changes.changed}) {
    for (const Entity original : *list) {
      if (copies_.contains(original)) listed.insert(original);
    }
  }
  for (const Entity original : listed) send(original, copy_of(original));
  return listed.size();
}

void Mirror::send_entities(Traffic& sent) {
  const inlay::Changes& changes = entities_.update();
  for (const Entity original : changes.removed) {
    const Entity copy = copies_.extract(original).mapped();
    // A child that has been moved elsewhere must not go with its old parent.
    for (const Entity child : inlay::children(to_, copy)) inlay::set_parent(to_, child, {});
    to_.destroy(copy);
  }
  for (const Entity original : changes.added) copies_[original] = to_.spawn();
  sent.destroys = changes.removed.size();
  sent.spawns = changes.added.size();
}

void Mirror::send_hierarchy(Traffic& sent) {
  // All are taken out first, so that no cycle forms on the way.
  std::set<Entity> parents;
  sent.children = send_changes(hierarchy_, [&](Entity original, Entity copy) {
    inlay::set_parent(to_, copy, {});
    if (const Entity parent = inlay::parent(from_, original)) parents.insert(parent);
  });
  for (const Entity parent : parents) {
    for (const Entity child : inlay::children(from_, parent)) {
      inlay::set_parent(to_, copy_of(child), copy_of(parent));
    }
  }
}

Traffic Mirror::sync() {
  Traffic sent;
  send_entities(sent);
  send_hierarchy(sent);
  sent.names = send_changes(
      names_, [&](Entity original, Entity copy) { to_.set_name(copy, from_.name(original)); });
  for (Tracked& each : components_) {
    sent.values += send_changes(each.tracker, [&](Entity original, Entity copy) {
      if (const dynamic::ConstRef value = dynamic::try_get(from_, original, *each.type)) {
        dynamic::set(to_, copy, translated(value).ref()).value();
      } else {
        dynamic::remove(to_, copy, *each.type);
      }
    });
  }
  for (Tracked& each : relations_) {
    sent.links += send_changes(each.tracker, [&](Entity original, Entity copy) {
      dynamic::unlink(to_, copy, *each.type);
      for (const Entity target : dynamic::targets(from_, original, *each.type)) {
        const dynamic::ConstRef data = dynamic::find_link(from_, original, target, *each.type);
        dynamic::link(to_, copy, copy_of(target), translated(data).ref()).value();
      }
    });
  }
  for (TrackedResource& each : resources_) {
    const dynamic::ResourceChange change = each.tracker.update();
    if (change == dynamic::ResourceChange::none) continue;
    ++sent.values;
    if (change == dynamic::ResourceChange::removed) {
      dynamic::remove_resource(to_, *each.type);
    } else {
      dynamic::set_resource(to_, translated(dynamic::resource(from_, *each.type)).ref()).value();
    }
  }
  return sent;
}

}  // namespace outside
