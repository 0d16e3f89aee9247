#include "core/observers.hpp"

#include <algorithm>

#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

Listeners& listeners_of(Observers& observers, Occasion occasion, Column* column) noexcept {
  if (column != nullptr) {
    if (occasion == Occasion::add) return column->on_add;
    return occasion == Occasion::remove ? column->on_remove : column->on_change;
  }
  if (occasion == Occasion::spawn) return observers.on_spawn;
  return occasion == Occasion::destroy ? observers.on_destroy : observers.on_reset;
}

Listener* find_listener(const Observers& observers, std::uint64_t order) noexcept {
  const auto found = std::ranges::lower_bound(observers.all, order, {}, &Listener::order);
  return found != observers.all.end() && (*found)->order == order ? found->get() : nullptr;
}

void delete_disconnected(State& state) noexcept {
  Observers& observers = state.observers;
  // One at a time and from the end, because a callback's destructor may disconnect others.
  ++observers.depth;
  while (std::exchange(observers.has_disconnected, false)) {
    for (std::size_t i = observers.all.size(); i-- > 0;) {
      if (observers.all[i]->connected) continue;
      const std::unique_ptr<Listener> listener = std::move(observers.all[i]);
      observers.all.erase(observers.all.begin() + static_cast<std::ptrdiff_t>(i));
      std::erase(*listener->list, listener.get());
      if (listener->column != nullptr) listener->column->review();
      if (listener->list == &observers.on_destroy) --state.fussy_destroys;
      state.set_lock(state.lock);
    }
  }
  --observers.depth;
}

/// One call's notices.
class Round {
 public:
  explicit Round(State& state) noexcept
      : state_(state), notices_(state.observers.notices), first_(notices_.size()) {
    ++state.observers.depth;
    ++state.fussy_destroys;
  }
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  ~Round() {
    forget();
    --state_.fussy_destroys;
    if (--state_.observers.depth == 0 && state_.observers.has_disconnected) {
      delete_disconnected(state_);
    }
  }

  std::size_t post(Entity entity, Occasion occasion, Column* column) {
    notices_.push_back({entity, column, occasion, 0, newest_});
    return notices_.size() - 1;
  }

  void forget() noexcept { notices_.resize(first_); }

  /// Runs the earliest observer left among the notices from `first` on that `wanted` accepts.
  /// False if there is none.
  template <class Wanted>
  bool run_next(std::size_t first, Wanted wanted, FirstFailure& failure) {
    Notice* chosen = nullptr;
    const Listener* earliest = nullptr;
    for (Notice& notice : std::span(notices_).subspan(first)) {
      const Listener* const due = notice.cancelled || !wanted(notice) ? nullptr : next_due(notice);
      if (due == nullptr || (earliest != nullptr && due->order >= earliest->order)) continue;
      earliest = due;
      chosen = &notice;
    }
    if (chosen == nullptr) return false;
    chosen->passed = earliest->order;
    failure.attempt([&, entity = chosen->entity] { earliest->callback(*state_.owner, entity); });
    return true;
  }

  void run_all(FirstFailure& failure) {
    const auto any = [](const Notice&) { return true; };
    while (run_next(first_, any, failure)) {
    }
  }

 private:
  [[nodiscard]] const Listener* next_due(const Notice& notice) const noexcept {
    const Listeners& list = listeners_of(state_.observers, notice.occasion, notice.column);
    for (auto at = std::ranges::upper_bound(list, notice.passed, {}, &Listener::order);
         at != list.end() && (*at)->order <= notice.newest; ++at) {
      if ((*at)->connected) return *at;
    }
    return nullptr;
  }

  State& state_;
  std::vector<Notice>& notices_;
  std::size_t first_;
  std::uint64_t newest_ = state_.observers.registered;
};

void announce(State& state, Entity entity, Occasion occasion, Column* column) {
  if (listeners_of(state.observers, occasion, column).empty()) return;
  FirstFailure failure;
  Round round(state);
  round.post(entity, occasion, column);
  round.run_all(failure);
  failure.rethrow();
}

bool is_departure(const Notice& notice) noexcept {
  return notice.occasion == Occasion::remove || notice.occasion == Occasion::destroy;
}

const Notice* find_departure(const State& state, Entity entity, const Column* column) noexcept {
  for (const Notice& notice : state.observers.notices) {
    if (notice.entity == entity && notice.column == column && is_departure(notice) &&
        !notice.cancelled) {
      return &notice;
    }
  }
  return nullptr;
}

}  // namespace

void announce_spawns(State& state, std::span<ColumnHead* const> columns,
                     std::span<const Entity> born) {
  const auto is_observed = [](const ColumnHead* head) { return !column_of(*head).on_add.empty(); };
  if (state.observers.on_spawn.empty() && std::ranges::none_of(columns, is_observed)) return;

  const std::uint32_t bulk = born.size() > 1 ? 1 : 0;
  for (ColumnHead* head : columns) column_of(*head).bulk_spawns += bulk;
  const OnExit finish([&] {
    for (ColumnHead* head : columns) {
      Column& column = column_of(*head);
      if (bulk != 0 && --column.bulk_spawns == 0) column.lost_in_bulk.clear();
    }
  });

  FirstFailure failure;
  Round round(state);
  for (const Entity entity : born) {
    if (!state.is_alive(entity)) continue;
    round.post(entity, Occasion::spawn, nullptr);
    for (ColumnHead* head : columns) {
      Column& column = column_of(*head);
      if (is_observed(head) && has_value(column, entity.index()) &&
          !column.lost_in_bulk.contains(entity)) {
        round.post(entity, Occasion::add, &column);
      }
    }
    round.run_all(failure);
    round.forget();
  }
  failure.rethrow();
}

void announce_add(State& state, Entity entity, Column& column) {
  announce(state, entity, Occasion::add, &column);
}

void announce_change(Storage& storage, Entity entity, ColumnHead& column) {
  // Assigning the value ran the user's code, which may have removed it.
  if (!holds(storage, column, entity)) return;
  announce(state_of(storage), entity, Occasion::change, &column_of(column));
}

void announce_reset(State& state) {
  tend_resources(state, {});
  announce(state, {}, Occasion::reset, nullptr);
}

bool is_leaving(const State& state, Entity entity, const Column* column) noexcept {
  const Notice* const notice = find_departure(state, entity, column);
  return notice != nullptr && (column == nullptr || notice->passed != 0);
}

bool announce_remove(State& state, Entity entity, Column& column, FirstFailure& failure) {
  if (column.on_remove.empty()) return true;
  Round round(state);
  const std::size_t own = round.post(entity, Occasion::remove, &column);
  // A destroy may have posted a notice that it has not started on. This one replaces it.
  for (Notice& notice : std::span(state.observers.notices).first(own)) {
    if (notice.entity == entity && notice.column == &column && is_departure(notice)) {
      notice.cancelled = true;
    }
  }
  round.run_all(failure);
  return !state.observers.notices[own].cancelled;
}

void announce_destroy(State& state, Entity entity, FirstFailure& failure) {
  if (state.observers.all.empty()) return;
  Round round(state);
  round.post(entity, Occasion::destroy, nullptr);
  const auto is_ours = [&](const Notice& notice) {
    return notice.entity == entity && is_departure(notice);
  };
  do {
    const Block& block = state.blocks[block_of(entity.index())];
    for (const Page* page : block.cells()) {
      Column& column = *page->column;
      if (!column.on_remove.empty() && has_value(column, entity.index()) &&
          find_departure(state, entity, &column) == nullptr) {
        round.post(entity, Occasion::remove, &column);
      }
    }
  } while (round.run_next(0, is_ours, failure));
}

void cancel_notices(State& state, Entity entity, Column* column) noexcept {
  for (Notice& notice : state.observers.notices) {
    if (notice.entity == entity && (column == nullptr || notice.column == column)) {
      notice.cancelled = true;
    }
  }
  if (column != nullptr && column->bulk_spawns != 0) column->lost_in_bulk.insert(entity);
}

void disconnect_all(State& state) noexcept {
  state.observers.silenced = true;
  for (const auto& listener : state.observers.all) listener->connected = false;
  state.observers.has_disconnected = true;
  delete_disconnected(state);
}

}  // namespace detail

Observer World::connect(detail::Occasion occasion, const detail::TypeInfo* type,
                        Callback callback) {
  detail::State& state = detail::state_of(*storage_);
  if (state.locked) detail::fail_locked(state, "adding an observer");
  detail::Observers& observers = state.observers;
  if (observers.silenced) return {};
  detail::Column* const column = type != nullptr ? &detail::column_for(state, *type) : nullptr;
  detail::Listeners& list = detail::listeners_of(observers, occasion, column);
  detail::make_room(list, 1);
  observers.all.push_back(std::make_unique<detail::Listener>(
      detail::Listener{observers.registered + 1, std::move(callback), &list, column}));
  list.push_back(observers.all.back().get());
  if (column != nullptr) column->review();
  if (occasion == detail::Occasion::destroy) ++state.fussy_destroys;
  state.set_lock(state.lock);
  return {state, ++observers.registered};
}

void Observer::disconnect() noexcept {
  if (!connected()) return;
  detail::State& state = detail::state_of(*storage_);
  detail::find_listener(state.observers, order_)->connected = false;
  state.observers.has_disconnected = true;
  // Deleting it may delete this token too.
  if (state.observers.depth == 0 && !state.locked) detail::delete_disconnected(state);
}

bool Observer::connected() const noexcept {
  if (!storage_) return false;
  const detail::Listener* const listener =
      detail::find_listener(detail::state_of(*storage_).observers, order_);
  return listener != nullptr && listener->connected;
}

}  // namespace inlay
