#include <inlay/schedule/tracker.hpp>

#include <array>

#include "core/messages.hpp"
#include "core/versions.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {

/// A tracker cannot rely on change marks alone, because a restore or a load replaces them with the
/// rest of the world. So it keeps its own record of which entities had the type, and compares that
/// with the world in each block whose version has changed. A transient mark then tells which of the
/// surviving values were written.
class ErasedTracker::Record {
 public:
  Record(State& state, const TypeInfo& type) : storage_(state) {
    require_unlocked(state, "Tracker");
    // A column lasts as long as its world, so a new tracker reuses the mark of one that is gone.
    for (std::size_t number = 0; unchanged_ == nullptr || unchanged_->used_by_tracker; ++number) {
      const std::string name = "tracker " + std::to_string(number);
      unchanged_ = &ensure_mark(state, type, {name, true, true});
    }
    unchanged_->used_by_tracker = true;
  }

  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;

  ~Record() {
    unchanged_->used_by_tracker = false;
    // Marks that stay behind cost time, but the next tracker ignores them.
    if (!storage_->locked) clear_marks(*unchanged_);
  }

  const Changes& update() {
    require_unlocked(*storage_, "Tracker::update");
    require_no_loop(*storage_, "Tracker::update");
    changes_.added.clear();
    changes_.changed.clear();
    changes_.removed.clear();
    blocks_.clear();
    changed_blocks(*storage_, unchanged_->followed, cursor_, blocks_);
    // A load changes every block that has a value before or after it, so all of those are listed.
    const std::uint64_t loads = state_of(*storage_).unrelated_loads;
    const bool same_entities = std::exchange(unrelated_loads_, loads) == loads;
    for (const std::uint32_t block : blocks_) compare(block, same_entities);
    return changes_;
  }

 private:
  /// Which slots of one block had the type at the last update, and which entities those held.
  struct Known {
    Word present = 0;
    std::array<std::uint32_t, 64> generations{};
  };

  void compare(std::uint32_t block, bool same_entities) {
    const Column& column = *unchanged_->followed;
    const Word present = presence(column, block);
    const Word unchanged = column.type.aliased ? 0 : presence(*unchanged_, block);
    Known& known = known_[block];
    for (const std::uint32_t slot : SetBits(present | known.present)) {
      const Entity now = storage_->entity_at(index_at(block, slot));
      const Entity then = make_entity(now.index(), known.generations[slot]);
      if (same_entities && has_bit(present & known.present, slot) && now == then) {
        if (!has_bit(unchanged, slot)) changes_.changed.push_back(now);
        continue;
      }
      if (has_bit(known.present, slot)) changes_.removed.push_back(then);
      if (has_bit(present, slot)) changes_.added.push_back(now);
      known.generations[slot] = now.generation();
    }
    known.present = present;
    if (present == 0) {
      known_.erase(block);
    } else {
      unchanged_->open_segment(block).present[block & 63] = present;
    }
  }

  StorageRef storage_;
  Column* unchanged_ = nullptr;
  ChangeCursor cursor_;
  std::uint64_t unrelated_loads_ = 0;
  std::vector<std::uint32_t> blocks_;
  std::unordered_map<std::uint32_t, Known> known_;
  Changes changes_;
};

ErasedTracker::ErasedTracker(World& world, const TypeInfo& type)
    : record_(std::make_unique<Record>(state_of(world), type)) {}

ErasedTracker::ErasedTracker(ErasedTracker&& other) noexcept = default;
ErasedTracker& ErasedTracker::operator=(ErasedTracker&& other) noexcept = default;
ErasedTracker::~ErasedTracker() = default;

const Changes& ErasedTracker::update() {
  if (!record_) fail("Tracker::update: this tracker has been moved from.");
  return record_->update();
}

}  // namespace inlay::detail
