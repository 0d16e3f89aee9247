// Changes the layouts of columns. Like a restore, it first builds every new value beside the old
// one, then swaps them in a step that cannot fail, and destroys the old values last.

#include "core/internal/conversion.hpp"

#include <list>

#include "core/replacement.hpp"

namespace inlay::detail {
namespace {

/// One column on its way to another layout.
class LayoutChange {
 public:
  LayoutChange(Column& column, const TypeInfo& type)
      : column_(column), new_(type, column.state), old_(column.type, column.state) {}
  LayoutChange(const LayoutChange&) = delete;
  LayoutChange& operator=(const LayoutChange&) = delete;

  /// Destroys the new values if there was no commit, and the old ones if there was.
  ~LayoutChange() {
    for (const DetachedSegment& detached : segments_) owner_->destroy(detached.segment);
    if (resource_ != nullptr) destroy_resource(owner_->type, resource_);
  }

  Result<void> prepare(const Converter& convert) {
    std::vector<std::uint32_t> blocks;
    column_.blocks.each([&](std::uint32_t block) { blocks.push_back(block); });
    segments_.reserve(blocks.size());
    for (const std::uint32_t block : blocks) {
      const Word present = presence(column_, block);
      const SegmentForm form =
          has_bit(column_.page_of_block(block).pooled, block) && !column_.type.indirect
              ? SegmentForm::pooled
              : SegmentForm::array;
      segments_.push_back({&column_, block, {new_.new_storage(form, count_bits(present | 1)), 0}});
      for (const std::uint32_t slot : SetBits(present)) {
        const std::uint32_t index = index_at(block, slot);
        Outcome problem;
        const auto build = [&](void* place) {
          problem = convert(place, column_.value_at(index));
          return !problem;
        };
        if (new_.append(segments_.back().segment, slot, build)) continue;
        return problem->error(describe_entity(column_.state, column_.state.entity_at(index)) +
                              ": " + std::string(new_.type.name));
      }
    }
    if (column_.resource == nullptr) return {};
    void* const place = allocate_resource(column_.state, new_.type);
    OnExit undo([&] { free_resource(new_.type, place); });
    if (const Outcome problem = convert(place, column_.resource)) {
      return problem->error("the resource " + std::string(new_.type.name));
    }
    undo.cancel();
    resource_ = place;
    return {};
  }

  void commit() noexcept {
    for (DetachedSegment& detached : segments_) {
      detached.segment.storage = column_.exchange_storage(detached.block, detached.segment.storage);
      mark_written(column_, detached.block, detached.segment.present);
    }
    std::swap(column_.resource, resource_);
    column_.resource_dirty = true;
    column_.change_layout(new_);
    old_.swap_memory(new_);
    owner_ = &old_;
  }

 private:
  Column& column_;
  ValueStore new_;
  ValueStore old_;
  /// Whose memory `segments_` and `resource_` are in.
  ValueStore* owner_ = &new_;
  std::vector<DetachedSegment> segments_;
  void* resource_ = nullptr;
};

}  // namespace

Result<void> change_layouts(World& world, std::span<const TypeInfo* const> types,
                            ConverterFactory make_converter) {
  State& state = state_of(world);
  require_idle(state, "redefine");
  std::vector<Column*> columns;
  bool changes_values = false;
  for (const TypeInfo* type : types) {
    columns.push_back(&column_named(state, *type));
    changes_values = changes_values || columns.back()->type.layout_hash != type->layout_hash;
  }
  if (changes_values) run_hooks(world, {LifecycleEvent::world_resetting});
  {
    const DeferralScope deferral(state);
    std::list<LayoutChange> changes;
    const ScopedLock no_changes(state, Lock::copying);
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (columns[i]->type.layout_hash == types[i]->layout_hash) continue;
      const Converter convert = make_converter(columns[i]->type, *types[i]);
      Result<void> prepared = changes.emplace_back(*columns[i], *types[i]).prepare(convert);
      if (!prepared) return prepared;
    }
    for (LayoutChange& change : changes) change.commit();
    for (Column* column : columns) column->make_converter = make_converter;
    state.has_redefined = true;
    if (!changes_values) return {};
    state.restructure();
    ++state.resets;
  }
  announce_reset(state, ResetCause::redefine, true);
  return {};
}

Snapshot with_current_layouts(State& state, const Snapshot& snapshot) {
  std::vector<const TypeInfo*> current;
  ConverterFactory make_converter = nullptr;
  for (const ColumnImage& image : Internals::image(snapshot)->columns) {
    const Column* const column = look_up(state, image.type->type);
    if (column == nullptr || column->make_converter == nullptr ||
        column->type.layout_hash == image.type->type.layout_hash) {
      continue;
    }
    current.push_back(&column->type);
    make_converter = column->make_converter;
  }
  if (current.empty()) return snapshot;
  World staging({.checks = false});
  staging.restore(snapshot);
  if (const Result<void> changed = change_layouts(staging, current, make_converter); !changed) {
    fail(std::string("restore: the snapshot is from before a redefine, and cannot be converted: ") +
         changed.error().what());
  }
  return staging.snapshot();
}

}  // namespace inlay::detail
