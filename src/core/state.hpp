// All of a world's data. Only the kernel includes this.
#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/column.hpp"
#include "core/hooks.hpp"
#include "core/internal/changes.hpp"
#include "core/internal/lifecycle.hpp"
#include "core/match_cache.hpp"
#include "core/messages.hpp"
#include "core/names.hpp"
#include "core/observers.hpp"
#include "core/pointer_lists.hpp"

namespace inlay::detail {

struct ImageStore;

inline constexpr std::uint32_t last_generation = std::numeric_limits<std::uint32_t>::max();
/// One page short of 2^32 slots, so that their count fits 32 bits.
inline constexpr std::uint32_t most_pages = (std::uint32_t{1} << 20) - 1;

/// Why a world refuses changes: a batch of `systems` is running, it is shared through the `guards`
/// of EntityLocks, a snapshot or a restore is `copying`, it was `moved` from, or it is `gone`.
enum class Lock : unsigned char { none, systems, guards, copying, moved, gone };

struct Plan : SpawnPlan {
  /// As `cached_epoch`, for a spawn that is not inline, and so may use the cache in more cases.
  std::uint64_t block_epoch = 0;
  /// Whether the cached block's values go to arrays, and no index must hear of them.
  bool only_sets_bits = false;
  /// How many entities `reserve` has paid for that have not been spawned, in whole blocks.
  std::size_t reserved_blocks = 0;
};

/// Slots of one block that a spawn has taken.
struct Claim {
  std::uint32_t block = 0;
  Word slots = 0;
};

/// A value that is built, but not present in its column.
struct DetachedValue {
  Column* column = nullptr;
  Place place;
};

/// What a World points to. Inline code sees only its base, Storage.
///
/// Freeing is *deferred* while a loop or a DeferralScope is running: a dead entity's slot is not
/// reused, and an empty segment keeps its storage. So whatever the user's code does in a callback
/// or a destructor, the pointers that its caller holds stay good. Blocks with deferred work form a
/// list, which is flushed when the last of those ends.
///
/// A State is counted, so that a query or a token that outlives its world finds an empty, locked
/// one.
struct State : Storage {
  State(WorldOptions options, const void* binary);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  [[nodiscard]] std::uint32_t page_count() const noexcept { return slot_count >> 12; }
  void grow_to(std::size_t pages);
  void reserve_segments(Block& block, std::uint32_t count);
  /// Frees the bulk of the memory, once every value has been destroyed.
  void release_memory() noexcept;

  void set_lock(Lock reason) noexcept;

  /// Whether freed slots and emptied segments must wait.
  [[nodiscard]] bool is_deferring() const noexcept {
    return (deferral_depth | loops.load(std::memory_order_relaxed)) != 0;
  }

  /// Has the block's deferred slots freed, and its empty segments closed, by the next flush.
  void defer_cleanup(std::uint32_t block) noexcept {
    if (std::exchange(blocks[block].waiting, true)) return;
    blocks[block].next_waiting = std::exchange(first_waiting, block);
  }

  void flush_deferred_if_due() noexcept {
    if (first_waiting != no_block && !is_deferring()) flush_deferred();
  }

  // What the calls on one entity read, together

  std::atomic<std::uint32_t> loops{0};
  std::uint32_t deferral_depth = 0;
  std::uint32_t first_waiting = no_block;
  std::uint32_t destroy_observers = 0;

  std::atomic<std::size_t> references{1};
  /// Tells this world from any other that the process has had.
  std::uint64_t id = 0;
  /// The binary that made the world, which is sure to outlast it.
  const void* home_binary = nullptr;
  /// It may be gone once the world is.
  MemoryResource& memory;
  bool checks = false;
  bool poisons = false;
  /// Whether some column has had an on_leave.
  bool has_on_leave = false;
  /// Whether some column has a `make_converter`.
  bool has_redefined = false;
  /// Whether it is the world of a SnapshotView.
  bool is_view = false;
  Lock lock = Lock::none;
  /// How many indexes the world has, of any type.
  std::uint32_t index_count = 0;
  /// How many schedules are running.
  std::uint32_t schedules = 0;
  /// How many of those count no ticks, and whether the innermost that has begun is such a one.
  std::uint32_t frame_schedules = 0;
  bool in_frame = false;
  /// The system that is running with a World&, if any.
  const SystemAccess* lone_system = nullptr;
  /// Counts the loads after which a handle may name an unrelated entity.
  std::uint64_t unrelated_loads = 0;

  // What Storage's pointers point into

  RecordList<std::uint32_t> generation_list{memory};
  RecordList<Word> alive_list{memory};
  RecordList<Block> block_list{memory};
  RecordList<BlockVersions> entity_version_list{memory};
  /// The pages that every directory and BlockSet has room for.
  std::size_t page_capacity = 0;

  // Columns

  Page empty_page;
  /// For the lists of segments that outgrow their Block.
  PointerLists segment_lists{memory, 24};
  std::vector<std::unique_ptr<Column>> columns;
  /// Goes up when a column is made, or changes its layout or its flags.
  std::uint64_t columns_version = 0;
  /// Open addressing by the hash of the name, at most half full.
  std::vector<Column*> by_name;
  /// An empty column that stands for every type that the world has not met.
  std::unique_ptr<Column> empty_column;
  std::uint64_t resources_made = 0;
  /// See set_type_check.
  Function<void(const TypeInfo&)> type_check;

  // Placement

  /// Blocks that have no kind, and a slot that is not retired.
  BlockSet empty_blocks;
  /// By id.
  std::vector<std::unique_ptr<KindRecord>> kinds;
  std::unordered_multimap<std::uint64_t, KindRecord*> kinds_by_hash;
  /// By the hash of their lists of types.
  std::unordered_multimap<std::uint64_t, Plan> plans;

  Observers observers;
  HookList hooks;
  struct BusySlot* busy = nullptr;

  // Stacks of scratch space: a call uses what lies above the size that it found.

  std::vector<Claim> claims;
  std::vector<DetachedValue> detached_values;
  std::vector<Entity> destruction_queue;
  std::vector<ColumnHead*> plan_scratch;

  // What readers bring up to date

  std::mutex version_mutex;
  std::uint64_t version = 0;
  NameIndex names;
  MatchCache match_cache;

  ImageStore* images = nullptr;
  /// Kept so that a steady rollback allocates nothing.
  std::unique_ptr<struct RestoreLists> restore_lists;

 private:
  void flush_deferred() noexcept;
};

// A const world keeps caches, each behind its own lock, so State is never const.
inline State& state_of(const Storage& storage) noexcept {
  return const_cast<State&>(static_cast<const State&>(storage));
}

inline State& state_of(const World& world) noexcept { return state_of(Internals::storage(world)); }

/// The columns of an entity's components, in no order that may reach a result.
std::vector<ColumnHead*> columns_on(const Storage& storage, Entity entity);

void release(State& state) noexcept;

/// Removes a trivially removable value, if that takes no more than clearing its bit.
INLAY_INLINE bool clear_in_array(State& state, Column& column, std::uint32_t index) noexcept {
  Page& page = *column.pages[page_of(index)];
  const std::uint32_t segment = segment_of(index);
  const Word rest = page.present[segment] & ~bit_at(index);
  if (rest == 0 || has_bit(page.pooled, segment) || column.poisons) return false;
  state.restructure(column, reach_of(index));
  page.present[segment] = rest;
  page.versions.dirty[segment] = true;
  return true;
}

/// Defers freeing (see State), so that a constructor or a destructor may call the world.
class DeferralScope {
 public:
  explicit DeferralScope(State& state) noexcept : state_(state) { ++state.deferral_depth; }
  DeferralScope(const DeferralScope&) = delete;
  DeferralScope& operator=(const DeferralScope&) = delete;
  ~DeferralScope() {
    --state_.deferral_depth;
    state_.flush_deferred_if_due();
  }

 private:
  State& state_;
};

/// Says that a constructor or a destructor is running in one slot of a column, so that it cannot
/// add the same component again. These form a stack.
struct BusySlot {
  BusySlot(State& world, const Column& where, std::uint32_t at) noexcept
      : state(world), column(&where), index(at), outer(std::exchange(world.busy, this)) {}
  BusySlot(const BusySlot&) = delete;
  BusySlot& operator=(const BusySlot&) = delete;
  ~BusySlot() { state.busy = outer; }

  State& state;
  const Column* column;
  std::uint32_t index;
  BusySlot* outer;
};

/// Refuses changes to an unlocked world until the scope ends.
class ScopedLock {
 public:
  ScopedLock(State& state, Lock reason) noexcept : state_(state) { state.set_lock(reason); }
  ScopedLock(const ScopedLock&) = delete;
  ScopedLock& operator=(const ScopedLock&) = delete;
  ~ScopedLock() { state_.set_lock(Lock::none); }

 private:
  State& state_;
};

}  // namespace inlay::detail
