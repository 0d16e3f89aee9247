#include <inlay/dynamic/trackers.hpp>
#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <array>
#include <memory>

#include "core/internal/changes.hpp"
#include "core/internal/lifecycle.hpp"
#include "dynamic/prepared_value.hpp"
#include "reflect/internal/auxiliary.hpp"

namespace inlay::dynamic {

using namespace detail;

namespace {

void require_trackable(const World& world, const char* call) {
  require_unlocked(world, call);
  require_no_loop(world, call);
}

/// Keeps a copy of which entities each block had, and compares it with the blocks that changed.
class EntityTracker {
 public:
  explicit EntityTracker(const World& world)
      : world_(world, "Tracker::update"),
        hook_(world, {LifecycleEvent::world_reset}, [this](const LifecycleEvent& event) {
          same_entities_ = same_entities_ && event.same_entities;
        }) {}

  const Changes& update() {
    require_trackable(*world_, "Tracker::update");
    changes_.added.clear();
    changes_.removed.clear();
    blocks_.clear();
    changed_entity_blocks(*world_, cursor_, blocks_);
    known_.resize(std::max<std::size_t>(known_.size(), block_count(*world_)));
    if (same_entities_) {
      for (const std::uint32_t block : blocks_) compare(block);
    } else {
      for (std::uint32_t block = 0; block < known_.size(); ++block) compare(block);
    }
    same_entities_ = true;
    return changes_;
  }

 private:
  struct Known {
    Word alive = 0;
    std::array<std::uint32_t, 64> generations{};
  };

  void compare(std::uint32_t number) {
    const EntityBlock now = entity_block(*world_, number);
    Known& known = known_[number];
    for (const std::uint32_t slot : SetBits(now.alive | known.alive)) {
      const Entity entity = now.entity(slot);
      const Entity old = make_entity(entity.index(), known.generations[slot]);
      if (same_entities_ && has_bit(now.alive & known.alive, slot) && entity == old) continue;
      if (has_bit(known.alive, slot)) changes_.removed.push_back(old);
      if (has_bit(now.alive, slot)) changes_.added.push_back(entity);
      known.generations[slot] = entity.generation();
    }
    known.alive = now.alive;
  }

  WorldRef world_;
  ChangeCursor cursor_;
  /// False after a load that may have given old handles to unrelated entities.
  bool same_entities_ = true;
  std::vector<std::uint32_t> blocks_;
  std::vector<Known> known_;
  Changes changes_;
  LifecycleHook hook_;
};

Function<const Changes&()> track_column(World& world, const TypeInfo& type) {
  return Function<const Changes&()>(
      [tracker = ErasedTracker(world, type)]() mutable -> const Changes& {
        return tracker.update();
      });
}

const TypeInfo& tracked_info(const Type& type) {
  const Shape* const links = auxiliary_of(shape_of(type), StorageRole::links);
  return *(links != nullptr ? *links : component_shape(type, "Tracker")).binding.info;
}

}  // namespace

Tracker::Tracker(World& world, const Type& type)
    : Tracker(track_column(world, tracked_info(type))) {}

Tracker Tracker::entities(World& world) {
  require_unlocked(world, "Tracker");
  return Tracker(Update([tracker = std::make_unique<EntityTracker>(world)]() -> const Changes& {
    return tracker->update();
  }));
}

Tracker Tracker::names(World& world) { return Tracker(track_column(world, type_info<Name>)); }

// Every child has Siblings, and set_parent always writes it.
Tracker Tracker::hierarchy(World& world) {
  return Tracker(track_column(world, type_info<Siblings>));
}

const Changes& Tracker::update() {
  if (!update_) fail("Tracker::update: this tracker has been moved from.");
  return update_();
}

ResourceTracker::ResourceTracker(const World& world, const Type& type)
    : update_([own = WorldRef(world, "ResourceTracker::update"),
               info = component_shape(type, "ResourceTracker").binding.info,
               cursor = ChangeCursor(), existed = false]() mutable {
        require_trackable(*own, "ResourceTracker::update");
        const ColumnView column = find_column_by_name(*own, *info);
        const bool changed = column.resource_changed(cursor);
        const bool exists = column.resource() != nullptr;
        if (std::exchange(existed, exists) != exists) {
          return exists ? ResourceChange::added : ResourceChange::removed;
        }
        return exists && changed ? ResourceChange::changed : ResourceChange::none;
      }) {}

ResourceChange ResourceTracker::update() {
  if (!update_) fail("ResourceTracker::update: this tracker has been moved from.");
  return update_();
}

}  // namespace inlay::dynamic
