// The last step of a load: moves one world's contents into another. Each column takes the other's
// segments and the pools that hold them, so no value is copied or moved, and queries and observers
// stay attached to the world that the user has. As in a restore, `prepare` does all that can throw.

#include <algorithm>

#include "core/placement.hpp"
#include "core/replacement.hpp"
#include "core/resources.hpp"

namespace inlay::detail {
namespace {

class Adoption {
 public:
  Adoption(State& to, State& from) noexcept : to_(to), from_(from), deferral_(to), orphans_(to) {}

  void prepare(bool same_entities) {
    to_.grow_to(from_.page_count());
    from_.grow_to(to_.page_count());
    for (const auto& column : from_.columns) {
      if (!column->type.transient) column_for(to_, column->type);
    }
    std::size_t old_segments = 0;
    for (const auto& column : to_.columns) {
      if (column->type.transient) continue;
      Column& source = column_for(from_, column->type);
      pairs_.push_back({column.get(), &source});
      old_segments += column->open_segments;
      source.blocks.each([&](std::uint32_t block) {
        column->prepare_to_attach(block, from_.blocks[block].segment_count);
      });
    }
    old_segments_.reserve(old_segments);
    for (const auto& kind : from_.kinds) {
      std::vector<ColumnHead*> columns;
      for (const Column* column : kind->columns) columns.push_back(&column_for(to_, column->type));
      kinds_.push_back(&kind_of(to_, columns));
    }
    for (std::uint32_t block = 0; block < to_.slot_count >> 6; ++block) {
      const KindRecord* const kind = from_.blocks[block].kind;
      if (kind != nullptr) prepare_for_block(to_, kinds_[kind->id], block);
      orphans_.find(block, same_entities ? from_.alive[block] : 0,
                    from_.generations + (block << 6));
    }
  }

  void commit() noexcept {
    orphans_.extract();
    for (std::uint32_t block = 0; block < to_.slot_count >> 6; ++block) {
      const KindRecord* const kind = from_.blocks[block].kind;
      overwrite_block(to_, block, kind != nullptr ? kinds_[kind->id] : nullptr, from_.alive[block],
                      from_.generations + (block << 6));
    }
    for (const Pair& pair : pairs_) exchange(*pair.to, *pair.from);
    to_.resources_made += from_.resources_made;
    to_.restructure();
    ++to_.resets;

    orphans_.dispose();
    for (const DetachedSegment& old : old_segments_) old.column->destroy(old.segment);
  }

 private:
  struct Pair {
    Column* to;
    Column* from;
  };

  /// Leaves the old resource, and the pools that hold the old segments, to `source`.
  void exchange(Column& column, Column& source) noexcept {
    const std::size_t first_old = old_segments_.size();
    column.blocks.each([&](std::uint32_t block) {
      old_segments_.push_back({&source, block, column.detach(block)});
    });
    source.blocks.each([&](std::uint32_t block) { column.attach(block, source.detach(block)); });
    for (const DetachedSegment& old : std::span(old_segments_).subspan(first_old)) {
      note_replaced(column, old.block);
    }
    column.swap_memory(source);
    column.openings_to_survey = 0;
    std::swap(column.resource, source.resource);
    source.resource_record.order = std::exchange(column.resource_record.order,
                                                 to_.resources_made + source.resource_record.order);
    column.resource_dirty = true;
  }

  State& to_;
  State& from_;
  DeferralScope deferral_;
  Orphans orphans_;
  std::vector<Pair> pairs_;
  std::vector<KindRecord*> kinds_;
  std::vector<DetachedSegment> old_segments_;
};

}  // namespace

void adopt(World& world, std::unique_ptr<World> from, bool same_entities) {
  State& state = state_of(world);
  require_idle(state, "load");
  require_idle(Internals::storage(*from), "load");
  run_hooks(*state.owner, {LifecycleEvent::world_resetting});
  {
    const std::unique_ptr<World> source = std::move(from);
    Adoption adoption(state, state_of(*source));
    adoption.prepare(same_entities);
    if (!same_entities) ++state.unrelated_loads;
    adoption.commit();
  }
  announce_reset(state, ResetCause::load, same_entities);
}

}  // namespace inlay::detail
