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

void delete_disconnected(State& state) noexcept {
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
      if (observer->list == &observers.on_destroy) --state.slow_destroys;
      state.set_lock(state.lock);
    }
  }
  --observers.depth;
}

/// Owns the dispatches that one call pushes on the stack, and runs their observers.
class DispatchScope {
 public:
  explicit DispatchScope(State& state) noexcept
      : state_(state), dispatches_(state.observers.dispatches), first_(dispatches_.size()) {
    ++state.observers.depth;
    ++state.slow_destroys;
  }
  DispatchScope(const DispatchScope&) = delete;
  DispatchScope& operator=(const DispatchScope&) = delete;

  ~DispatchScope() {
    forget();
    --state_.slow_destroys;
    if (--state_.observers.depth == 0 && state_.observers.has_disconnected) {
      delete_disconnected(state_);
    }
  }

  std::size_t post(Entity entity, ObserverEvent event, Column* column) {
    dispatches_.push_back({entity, column, event, 0, newest_});
    return dispatches_.size() - 1;
  }

  void forget() noexcept { dispatches_.resize(first_); }

  /// Runs the earliest observer left among the dispatches from `first` on that `wanted` accepts.
  /// False if there is none.
  template <class Wanted>
  bool run_next(std::size_t first, Wanted wanted, FirstFailure& failure) {
    Dispatch* chosen = nullptr;
    const ObserverRecord* earliest = nullptr;
    for (Dispatch& dispatch : std::span(dispatches_).subspan(first)) {
      const ObserverRecord* const due =
          dispatch.cancelled || !wanted(dispatch) ? nullptr : next_due(dispatch);
      if (due == nullptr || (earliest != nullptr && due->order >= earliest->order)) continue;
      earliest = due;
      chosen = &dispatch;
    }
    if (chosen == nullptr) return false;
    chosen->passed = earliest->order;
    failure.attempt([&, entity = chosen->entity] { earliest->callback(*state_.owner, entity); });
    return true;
  }

  void run_all(FirstFailure& failure) {
    const auto any = [](const Dispatch&) { return true; };
    while (run_next(first_, any, failure)) {
    }
  }

 private:
  [[nodiscard]] const ObserverRecord* next_due(const Dispatch& dispatch) const noexcept {
    const ObserverList& list = list_for(state_.observers, dispatch.event, dispatch.column);
    for (auto at = std::ranges::upper_bound(list, dispatch.passed, {}, &ObserverRecord::order);
         at != list.end() && (*at)->order <= dispatch.newest; ++at) {
      if ((*at)->connected) return *at;
    }
    return nullptr;
  }

  State& state_;
  std::vector<Dispatch>& dispatches_;
  std::size_t first_;
  std::uint64_t newest_ = state_.observers.registered;
};

void announce(State& state, Entity entity, ObserverEvent event, Column* column) {
  if (list_for(state.observers, event, column).empty()) return;
  FirstFailure failure;
  DispatchScope scope(state);
  scope.post(entity, event, column);
  scope.run_all(failure);
  failure.rethrow();
}

bool is_departure(const Dispatch& dispatch) noexcept {
  return dispatch.event == ObserverEvent::remove || dispatch.event == ObserverEvent::destroy;
}

const Dispatch* find_departure(const State& state, Entity entity, const Column* column) noexcept {
  for (const Dispatch& dispatch : state.observers.dispatches) {
    if (dispatch.entity == entity && dispatch.column == column && is_departure(dispatch) &&
        !dispatch.cancelled) {
      return &dispatch;
    }
  }
  return nullptr;
}

}  // namespace

void announce_spawns(State& state, std::span<ColumnHead* const> columns,
                     std::span<const Entity> born) {
  const auto is_observed = [](const ColumnHead* head) {
    return !column_of(*head).observers.on_add.empty();
  };
  if (state.observers.on_spawn.empty() && std::ranges::none_of(columns, is_observed)) return;

  const std::uint32_t bulk = born.size() > 1 ? 1 : 0;
  for (ColumnHead* head : columns) column_of(*head).observers.bulk_spawns += bulk;
  const OnExit finish([&] {
    for (ColumnHead* head : columns) {
      Column& column = column_of(*head);
      if (bulk != 0 && --column.observers.bulk_spawns == 0) column.observers.lost_in_bulk.clear();
    }
  });

  FirstFailure failure;
  DispatchScope scope(state);
  for (const Entity entity : born) {
    if (!state.is_alive(entity)) continue;
    scope.post(entity, ObserverEvent::spawn, nullptr);
    for (ColumnHead* head : columns) {
      Column& column = column_of(*head);
      if (is_observed(head) && has_value(column, entity.index()) &&
          !column.observers.lost_in_bulk.contains(entity)) {
        scope.post(entity, ObserverEvent::add, &column);
      }
    }
    scope.run_all(failure);
    scope.forget();
  }
  failure.rethrow();
}

void announce_add(State& state, Entity entity, Column& column) {
  announce(state, entity, ObserverEvent::add, &column);
}

void announce_change(Storage& storage, Entity entity, ColumnHead& column) {
  // Assigning the value ran the user's code, which may have removed it.
  if (!holds(storage, column, entity)) return;
  announce(state_of(storage), entity, ObserverEvent::change, &column_of(column));
}

void announce_reset(State& state, bool same_entities) {
  run_hooks(*state.owner, {LifecycleEvent::world_reset, same_entities});
  announce(state, {}, ObserverEvent::reset, nullptr);
}

bool is_leaving(const State& state, Entity entity, const Column* column) noexcept {
  const Dispatch* const dispatch = find_departure(state, entity, column);
  return dispatch != nullptr && (column == nullptr || dispatch->passed != 0);
}

bool announce_remove(State& state, Entity entity, Column& column, FirstFailure& failure) {
  if (column.observers.on_remove.empty()) return true;
  DispatchScope scope(state);
  const std::size_t own = scope.post(entity, ObserverEvent::remove, &column);
  // A destroy may have posted a dispatch that it has not started on. This one replaces it.
  for (Dispatch& dispatch : std::span(state.observers.dispatches).first(own)) {
    if (dispatch.entity == entity && dispatch.column == &column && is_departure(dispatch)) {
      dispatch.cancelled = true;
    }
  }
  scope.run_all(failure);
  return !state.observers.dispatches[own].cancelled;
}

void announce_destroy(State& state, Entity entity, FirstFailure& failure) {
  if (state.observers.all.empty()) return;
  DispatchScope scope(state);
  scope.post(entity, ObserverEvent::destroy, nullptr);
  const auto is_ours = [&](const Dispatch& dispatch) {
    return dispatch.entity == entity && is_departure(dispatch);
  };
  do {
    const Block& block = state.blocks[block_of(entity.index())];
    for (const Page* page : block.segments()) {
      Column& column = *page->column;
      if (!column.observers.on_remove.empty() && has_value(column, entity.index()) &&
          find_departure(state, entity, &column) == nullptr) {
        scope.post(entity, ObserverEvent::remove, &column);
      }
    }
  } while (scope.run_next(0, is_ours, failure));
}

void cancel_dispatches(State& state, Entity entity, Column* column) noexcept {
  for (Dispatch& dispatch : state.observers.dispatches) {
    if (dispatch.entity == entity && (column == nullptr || dispatch.column == column)) {
      dispatch.cancelled = true;
    }
  }
  if (column != nullptr && column->observers.bulk_spawns != 0)
    column->observers.lost_in_bulk.insert(entity);
}

void disconnect_all(State& state) noexcept {
  state.observers.silenced = true;
  for (const auto& observer : state.observers.all) observer->connected = false;
  state.observers.has_disconnected = true;
  delete_disconnected(state);
}

}  // namespace detail

Observer World::connect(detail::ObserverEvent event, const detail::TypeInfo* type,
                        Callback callback) {
  detail::State& state = detail::state_of(*storage_);
  if (state.locked) detail::fail_locked(state, "adding an observer");
  detail::Observers& observers = state.observers;
  if (observers.silenced) return {};
  detail::Column* const column = type != nullptr ? &detail::column_for(state, *type) : nullptr;
  detail::ObserverList& list = detail::list_for(observers, event, column);
  detail::make_room(list, 1);
  observers.all.push_back(std::make_unique<detail::ObserverRecord>(
      detail::ObserverRecord{observers.registered + 1, std::move(callback), &list, column}));
  list.push_back(observers.all.back().get());
  if (column != nullptr) column->update_flags();
  if (event == detail::ObserverEvent::destroy) ++state.slow_destroys;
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
