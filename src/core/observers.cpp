#include "core/observers.hpp"

#include <algorithm>

#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

ObserverList& list_for(Observers& observers, ObserverEvent event, Column* column) noexcept {
  if (column != nullptr) {
    if (event == ObserverEvent::add) return column->observers.on_add;
    return event == ObserverEvent::remove ? column->observers.on_remove
                                          : column->observers.on_change;
  }
  if (event == ObserverEvent::spawn) return observers.on_spawn;
  return event == ObserverEvent::destroy ? observers.on_destroy : observers.on_reset;
}

ObserverRecord* find_observer(const Observers& observers, std::uint64_t order) noexcept {
  const auto found = std::ranges::lower_bound(observers.all, order, {}, &ObserverRecord::order);
  return found != observers.all.end() && (*found)->order == order ? found->get() : nullptr;
}

INLAY_NOINLINE void delete_disconnected(State& state) noexcept {
  Observers& observers = state.observers;
  // One at a time and from the end, because a callback's destructor may disconnect others.
  ++observers.depth;
  while (std::exchange(observers.has_disconnected, false)) {
    for (std::size_t i = observers.all.size(); i-- > 0;) {
      if (observers.all[i]->connected) continue;
      const std::unique_ptr<ObserverRecord> observer = std::move(observers.all[i]);
      observers.all.erase(observers.all.begin() + static_cast<std::ptrdiff_t>(i));
      std::erase(*observer->list, observer.get());
      if (observer->column != nullptr) observer->column->update_flags();
      if (observer->list == &observers.on_destroy) --state.destroy_observers;
      state.set_lock(state.lock);
    }
  }
  --observers.depth;
}

/// Counts a call that runs observers, and pops the dispatches that it pushed.
class DispatchScope {
 public:
  explicit DispatchScope(State& state) noexcept : state_(state), base_(state.observers.innermost) {
    ++state.observers.depth;
  }
  DispatchScope(const DispatchScope&) = delete;
  DispatchScope& operator=(const DispatchScope&) = delete;

  INLAY_INLINE ~DispatchScope() {
    state_.observers.innermost = base_;
    if (--state_.observers.depth == 0 && state_.observers.has_disconnected) {
      delete_disconnected(state_);
    }
  }

  /// The innermost dispatch of the calls around this one.
  [[nodiscard]] Dispatch* base() const noexcept { return base_; }

 private:
  State& state_;
  Dispatch* base_;
};

/// Runs the next observer in a dispatch's list, if it is still connected.
INLAY_INLINE void run_one(State& state, Dispatch& dispatch, FirstFailure& failure) {
  const ObserverRecord& observer = *(*dispatch.list)[dispatch.next++];
  if (observer.connected)
    failure.attempt([&] { observer.callback(*state.owner, dispatch.entity); });
}

/// Runs the observers of a change that has only one list, which is not empty. Returns whether its
/// value or entity is still there.
INLAY_INLINE bool run_list(State& state, Entity entity, Column* column, const ObserverList& list,
                           bool departure, FirstFailure& failure) {
  const DispatchScope scope(state);
  Dispatch dispatch{entity, column, &list, scope.base(), state.observers.registered, 0, departure};
  state.observers.innermost = &dispatch;
  const std::size_t end = list.size();
  do {
    run_one(state, dispatch, failure);
  } while (dispatch.next < end && !dispatch.cancelled);
  return !dispatch.cancelled;
}

INLAY_INLINE void announce(State& state, Entity entity, Column* column, const ObserverList& list) {
  if (list.empty()) return;
  FirstFailure failure;
  run_list(state, entity, column, list, false, failure);
  failure.rethrow();
}

/// Runs the observers of a spawn or a destroy, whose lists are merged in the order registered.
class MergedDispatch {
 public:
  MergedDispatch(State& state, std::uint64_t newest) noexcept
      : state_(state), scope_(state), newest_(newest) {}
  MergedDispatch(const MergedDispatch&) = delete;
  MergedDispatch& operator=(const MergedDispatch&) = delete;
  ~MergedDispatch() { state_.observers.pooled = first_; }

  INLAY_INLINE void post(Entity entity, Column* column, const ObserverList& list, bool departure) {
    Observers& observers = state_.observers;
    if (!INLAY_LIKELY(observers.pooled < observers.pool.size())) grow_pool(observers);
    // In place: assigning goes through a temporary, whose wide loads stall on its narrow stores.
    observers.innermost = ::new (observers.pool[observers.pooled++].get())
        Dispatch{entity, column, &list, observers.innermost, newest_, 0, departure};
  }

  /// Runs the earliest observer left among the dispatches above `base` that `wanted` accepts. False
  /// if there is none.
  template <class Wanted>
  bool run_next(const Dispatch* base, Wanted wanted, FirstFailure& failure) {
    Dispatch* chosen = nullptr;
    std::uint32_t position = 0;
    std::uint64_t earliest = ~std::uint64_t{0};
    for (Dispatch* at = state_.observers.innermost; at != base; at = at->outer) {
      if (at->cancelled || !wanted(*at)) continue;
      const ObserverList& list = *at->list;
      std::uint32_t due = at->next;
      while (due < list.size() && !list[due]->connected) ++due;
      if (due == list.size() || list[due]->order > std::min(at->newest, earliest)) continue;
      earliest = list[due]->order;
      chosen = at;
      position = due;
    }
    if (chosen == nullptr) return false;
    chosen->next = position;
    run_one(state_, *chosen, failure);
    return true;
  }

  /// Runs and pops what has been posted.
  void run_all(FirstFailure& failure) {
    const auto any = [](const Dispatch&) { return true; };
    while (run_next(scope_.base(), any, failure)) {
    }
    state_.observers.innermost = scope_.base();
    state_.observers.pooled = first_;
  }

 private:
  INLAY_NOINLINE static void grow_pool(Observers& observers) {
    observers.pool.push_back(std::make_unique<Dispatch>());
  }

  State& state_;
  DispatchScope scope_;
  std::size_t first_ = state_.observers.pooled;
  std::uint64_t newest_;
};

Dispatch* find_departure(const State& state, Entity entity, const Column* column) noexcept {
  for (Dispatch* at = state.observers.innermost; at != nullptr; at = at->outer) {
    if (at->entity == entity && at->column == column && at->departure && !at->cancelled) return at;
  }
  return nullptr;
}

INLAY_NOINLINE void note_lost_in_bulk(Column& column, Entity entity) noexcept {
  column.observers.lost_in_bulk.insert(entity);
}

/// Whether a spawned entity still has the value that it was spawned with.
INLAY_INLINE bool keeps_spawned(const Column& column, Entity entity) noexcept {
  return has_value(column, entity.index()) &&
         (column.observers.bulk_spawns == 0 || !column.observers.lost_in_bulk.contains(entity));
}

INLAY_NOINLINE void announce_spawns_merged(State& state, std::span<ColumnHead* const> columns,
                                           std::span<const Entity> born) {
  const bool bulk = born.size() > 1;
  if (bulk) {
    for (ColumnHead* head : columns) ++column_of(*head).observers.bulk_spawns;
  }
  const OnExit finish([&] {
    if (!bulk) return;
    for (ColumnHead* head : columns) {
      ColumnObservers& observers = column_of(*head).observers;
      if (--observers.bulk_spawns == 0) observers.lost_in_bulk.clear();
    }
  });

  FirstFailure failure;
  MergedDispatch merged(state, state.observers.registered);
  for (const Entity entity : born) {
    if (!state.is_alive(entity)) continue;
    if (!state.observers.on_spawn.empty()) {
      merged.post(entity, nullptr, state.observers.on_spawn, false);
    }
    for (ColumnHead* head : columns) {
      Column& column = column_of(*head);
      if (!column.observers.on_add.empty() && keeps_spawned(column, entity)) {
        merged.post(entity, &column, column.observers.on_add, false);
      }
    }
    merged.run_all(failure);
  }
  failure.rethrow();
}

/// Calls `visit(column)` for each of the entity's values that has an on_remove.
template <class Visit>
INLAY_INLINE void each_observed_removal(const State& state, Entity entity, Visit visit) {
  for (const Page* page : state.blocks[block_of(entity.index())].segments()) {
    Column& column = *page->column;
    if (!column.observers.on_remove.empty() && has_value(column, entity.index())) visit(column);
  }
}

/// Runs what is left of a destroy whose own dispatch is on the stack.
INLAY_NOINLINE void announce_destroy_merged(State& state, const Dispatch& destroy,
                                            FirstFailure& failure) {
  const Entity entity = destroy.entity;
  const auto is_ours = [&](const Dispatch& dispatch) {
    return dispatch.entity == entity && dispatch.departure;
  };
  MergedDispatch merged(state, destroy.newest);
  while (true) {
    each_observed_removal(state, entity, [&](Column& column) {
      if (find_departure(state, entity, &column) != nullptr) return;
      merged.post(entity, &column, column.observers.on_remove, true);
    });
    // Only a structural change can give the entity more.
    for (const Structure scanned = state.structure; state.structure == scanned;) {
      if (!merged.run_next(nullptr, is_ours, failure)) return;
    }
  }
}

void announce_drop(State& state, const DroppedValue& dropped, FirstFailure& failure) {
  const DispatchScope scope(state);
  const ObserverList& list = dropped.column->observers.on_remove;
  for (std::size_t i = 0, end = list.size(); i < end; ++i) {
    if (!list[i]->connected || list[i]->move_dropped == nullptr) continue;
    state.observers.next_dropped = dropped.value;
    failure.attempt([&] { list[i]->callback(*state.owner, dropped.entity); });
  }
  dropped.column->dispose({dropped.value, SegmentForm::pooled});
}

}  // namespace

const ObserverRecord* ColumnObservers::first_on_drop() const noexcept {
  for (const ObserverRecord* observer : on_remove) {
    if (observer->move_dropped != nullptr) return observer;
  }
  return nullptr;
}

ResetCause reset_cause(const Storage& storage) noexcept {
  return state_of(storage).observers.reset_cause;
}

const void* dropped_value(Storage& storage, Entity entity, const TypeInfo& type) {
  const void* const dropped = std::exchange(state_of(storage).observers.next_dropped, nullptr);
  return dropped != nullptr ? dropped
                            : column_of(find_column(storage, type)).value_at(entity.index());
}

void announce_spawns(State& state, std::span<ColumnHead* const> columns,
                     std::span<const Entity> born) {
  std::size_t lists = state.observers.on_spawn.empty() ? 0 : 1;
  Column* observed = nullptr;
  for (ColumnHead* head : columns) {
    if (column_of(*head).observers.on_add.empty()) continue;
    observed = &column_of(*head);
    ++lists;
  }
  if (lists == 0) return;
  if (lists > 1 || born.size() != 1) return announce_spawns_merged(state, columns, born);
  const Entity entity = born[0];
  if (!state.is_alive(entity) || (observed != nullptr && !keeps_spawned(*observed, entity))) return;
  announce(state, entity, observed,
           observed != nullptr ? observed->observers.on_add : state.observers.on_spawn);
}

void announce_add(Storage& storage, Entity entity, ColumnHead& column) {
  announce(state_of(storage), entity, &column_of(column), column_of(column).observers.on_add);
}

bool remove_observed(Storage& storage, Entity entity, Page& page) {
  State& state = state_of(storage);
  Column& column = *page.column;
  if (state.observers.depth != 0) return remove_value(state, entity, column.type);
  column.has_removals = true;
  FirstFailure failure;
  const ObserverList& list = column.observers.on_remove;
  if (list.empty() || run_list(state, entity, &column, list, true, failure)) {
    // Deleting an observer that disconnected itself ran destructors, which may have done anything.
    if (!INLAY_LIKELY(state.is_current(entity, state.slot_count) && column.trivially_removable &&
                      clear_in_array(state, column, entity.index()))) {
      discard_value(state, entity, column);
    }
  }
  failure.rethrow();
  return true;
}

void announce_change(Storage& storage, Entity entity, ColumnHead& column) {
  // Assigning the value ran the user's code, which may have removed it.
  if (!holds(storage, column, entity)) return;
  announce(state_of(storage), entity, &column_of(column), column_of(column).observers.on_change);
}

void announce_reset(State& state, ResetCause cause, bool same_entities) {
  // A hook may restore the world again.
  const std::vector<DroppedValue> dropped = std::exchange(state.observers.dropped, {});
  FirstFailure failure;
  failure.attempt([&] { run_hooks(*state.owner, {LifecycleEvent::world_reset, same_entities}); });
  for (const DroppedValue& value : dropped) announce_drop(state, value, failure);
  state.observers.reset_cause = cause;
  failure.attempt([&] { announce(state, {}, nullptr, state.observers.on_reset); });
  failure.rethrow();
}

bool is_leaving(const State& state, Entity entity, const Column* column) noexcept {
  const Dispatch* const dispatch = find_departure(state, entity, column);
  return dispatch != nullptr && (column == nullptr || dispatch->next != 0);
}

bool announce_remove(State& state, Entity entity, Column& column, FirstFailure& failure) {
  if (column.observers.on_remove.empty()) return true;
  // A destroy may have posted a dispatch that it has not started on. This one replaces it.
  if (Dispatch* const posted = find_departure(state, entity, &column)) posted->cancelled = true;
  return run_list(state, entity, &column, column.observers.on_remove, true, failure);
}

void announce_destroy(State& state, Entity entity, FirstFailure& failure) {
  Observers& observers = state.observers;
  if (observers.all.empty()) return;
  std::size_t count = observers.on_destroy.size();
  Column* observed = nullptr;
  each_observed_removal(state, entity, [&](Column& column) {
    count += column.observers.on_remove.size();
    observed = &column;
  });
  const DispatchScope scope(state);
  if (count == 0) return;
  const std::uint64_t newest = observers.registered;
  Dispatch destroy{entity, nullptr, &observers.on_destroy, scope.base(), newest, 0, true};
  Dispatch removal{entity, observed, nullptr, &destroy, newest, 0, true};
  observers.innermost = &destroy;
  // One observer needs no merging, unless it gives the entity more.
  if (count == 1 && scope.base() == nullptr) {
    if (observed != nullptr) {
      removal.list = &observed->observers.on_remove;
      observers.innermost = &removal;
    }
    const Structure scanned = state.structure;
    run_one(state, *observers.innermost, failure);
    if (state.structure == scanned) return;
  }
  announce_destroy_merged(state, destroy, failure);
}

void cancel_dispatches(State& state, Entity entity, Column* column) noexcept {
  for (Dispatch* at = state.observers.innermost; at != nullptr; at = at->outer) {
    if (at->entity == entity && (column == nullptr || at->column == column)) at->cancelled = true;
  }
  if (column != nullptr && column->observers.bulk_spawns != 0) note_lost_in_bulk(*column, entity);
}

void disconnect_all(State& state) noexcept {
  state.observers.silenced = true;
  for (const auto& observer : state.observers.all) observer->connected = false;
  state.observers.has_disconnected = true;
  delete_disconnected(state);
}

}  // namespace detail

Observer World::connect(detail::ObserverEvent event, const detail::TypeInfo* type,
                        Callback callback, detail::MoveValue move_dropped) {
  detail::State& state = detail::state_of(*storage_);
  if (state.locked) detail::fail_locked(state, "adding an observer");
  detail::Observers& observers = state.observers;
  if (observers.silenced) return {};
  detail::Column* const column = type != nullptr ? &detail::column_for(state, *type) : nullptr;
  detail::ObserverList& list = detail::list_for(observers, event, column);
  detail::make_room(list, 1);
  observers.all.push_back(std::make_unique<detail::ObserverRecord>(detail::ObserverRecord{
      observers.registered + 1, std::move(callback), &list, column, move_dropped}));
  list.push_back(observers.all.back().get());
  if (column != nullptr) column->update_flags();
  if (event == detail::ObserverEvent::destroy) ++state.destroy_observers;
  state.set_lock(state.lock);
  return {state, ++observers.registered};
}

void Observer::disconnect() noexcept {
  if (!connected()) return;
  detail::State& state = detail::state_of(*storage_);
  detail::find_observer(state.observers, order_)->connected = false;
  state.observers.has_disconnected = true;
  // Deleting it may delete this token too.
  if (state.observers.depth == 0 && !state.locked) detail::delete_disconnected(state);
}

bool Observer::connected() const noexcept {
  if (!storage_) return false;
  const detail::ObserverRecord* const observer =
      detail::find_observer(detail::state_of(*storage_).observers, order_);
  return observer != nullptr && observer->connected;
}

}  // namespace inlay
