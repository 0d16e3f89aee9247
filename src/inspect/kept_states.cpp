#include "inspect/kept_states.hpp"

#include <ranges>

#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_states = 2000;
constexpr std::size_t most_undo_points = 100;

/// These saves are the game's own, so they need no limits.
LoadOptions as_restore() {
  return {.max_bytes = UINT64_MAX / 2, .max_slots = UINT32_MAX, .keep_transients = true};
}

void append(SnapshotHistory<KeptStates::Details>& history, KeptStates::Entry entry) {
  const std::size_t heap_bytes = entry.extra.save ? entry.extra.save->size() : 0;
  history.push_back(std::move(entry.snapshot));
  history.set_extra(history.entries().size() - 1, std::move(entry.extra), heap_bytes);
}

template <class Predicate>
void pop_while(SnapshotHistory<KeptStates::Details>& history, Predicate holds) {
  while (!history.entries().empty() && holds(history.entries().back().extra)) history.pop_back();
}

}  // namespace

KeptStates::Entry KeptStates::capture(World& world, std::uint64_t tick, std::string failure) {
  Entry entry;
  entry.extra.failure = std::move(failure);
  entry.extra.tick = tick;
  entry.extra.serial = ++serial_;
  if (!catching([&] { entry.snapshot = world.snapshot(); })) {
    entry.extra.save =
        std::make_shared<const std::string>(*save_bytes(world, schema_, {.compress = false}));
  }
  return entry;
}

void KeptStates::restore(const Entry& entry, World& world) const {
  entry.extra.save ? load_bytes(world, schema_, *entry.extra.save, as_restore()).value()
                   : world.restore(entry.snapshot);
}

void KeptStates::add(Entry entry) {
  const std::lock_guard lock(mutex_);
  pop_while(states_, [&](const Details& kept) {
    return kept.tick >= entry.extra.tick || kept.tick > rewound_to_ || kept.serial >= undone_from_;
  });
  rewound_to_ = undone_from_ = UINT64_MAX;
  append(states_, std::move(entry));
  states_.trim(budget_, most_states, 2);
}

Result<KeptStates::Entry> KeptStates::find(std::optional<std::uint64_t> tick) const {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : states_.entries() | std::views::reverse) {
    if (!tick || entry.extra.tick == *tick) return entry;
  }
  return Error(tick ? "no state is kept of tick " + std::to_string(*tick) + '.'
                    : "no state is kept yet.");
}

void KeptStates::add_point(History& points, Entry entry, std::string change) {
  entry.extra.change = std::move(change);
  const std::lock_guard lock(mutex_);
  append(points, std::move(entry));
  points.trim(budget_ / 4, most_undo_points, 2);
}

void KeptStates::add_latest_as_undo_point(std::string change) {
  // Only this thread changes the states, so it may read them without the lock.
  for (const Entry& entry : states_.entries() | std::views::reverse) {
    if (entry.extra.tick > rewound_to_) continue;
    if (entry.extra.failure.empty()) add_undo_point(entry, std::move(change));
    return;
  }
}

KeptStates::Entry KeptStates::take_undo_point(std::optional<std::uint64_t> serial) {
  const std::lock_guard lock(mutex_);
  for (Entry point : undo_points_.entries() | std::views::reverse) {
    if (serial && point.extra.serial != *serial) continue;
    undone_from_ = point.extra.serial;
    pop_while(undo_points_, [&](const Details& kept) { return kept.serial >= undone_from_; });
    return point;
  }
  fail(serial ? "that change can no longer be undone." : "there is nothing to undo.");
}

KeptStates::Entry KeptStates::take_redo_point() {
  const std::lock_guard lock(mutex_);
  if (redo_points_.entries().empty()) fail("there is nothing to redo.");
  Entry point = redo_points_.entries().back();
  redo_points_.pop_back();
  return point;
}

void KeptStates::forget_redo_points() {
  const std::lock_guard lock(mutex_);
  redo_points_ = {};
}

void KeptStates::release_returned() {
  const std::lock_guard lock(mutex_);
  returned_.clear();
}

std::vector<KeptTick> KeptStates::ticks() const {
  const std::lock_guard lock(mutex_);
  std::vector<KeptTick> all;
  all.reserve(states_.entries().size());
  for (const Entry& entry : states_.entries()) all.push_back(entry.extra);
  return all;
}

JsonDoc KeptStates::list(const History& points) const {
  const std::lock_guard lock(mutex_);
  JsonDoc all = JsonDoc::array();
  for (const Entry& point : points.entries()) {
    all.push_back({{"id", point.extra.serial},
                   {"tick", point.extra.tick},
                   {"change", point.extra.change},
                   {"half_run", !point.extra.failure.empty()}});
  }
  return all;
}

WorldAtTick KeptStates::open(std::optional<std::uint64_t> tick, WorldSource::Side side) {
  Entry entry = *find(tick);
  const OnExit hand_back([&] {
    const std::lock_guard lock(mutex_);
    returned_.push_back(std::move(entry.snapshot));
  });
  OpenState& state = sides_[side];
  if (state.shown.serial != entry.extra.serial) {
    if (entry.extra.save) {
      state.save = *open_save_bytes(*entry.extra.save, as_restore());
    } else {
      state.view.exchange(entry.snapshot);
      state.save.reset();
    }
    state.shown = entry.extra;
  }
  if (state.save) return {state.save->world, state.save->schema, schema_, state.shown.tick};
  return {state.view.world(), schema_, schema_, state.shown.tick};
}

}  // namespace inlay::detail
