#pragma once

#include <mutex>

#include "core/internal/snapshot_view.hpp"
#include "history/internal/snapshot_history.hpp"
#include "inspect/source.hpp"

namespace inlay::detail {

/// A running game's past: the states that the page can scrub through, and those from just before
/// each edit.
///
/// Releasing a snapshot may run the destructors of the game's types, so only the game's thread
/// does that. The server's threads read through a SnapshotView, and hand back each snapshot that
/// they are done with.
class KeptStates {
 public:
  /// What is kept beside each snapshot.
  struct Details : KeptTick {
    /// Set, with an empty snapshot, for a world that cannot be copied.
    std::shared_ptr<const std::string> save;
    /// For an undo or a redo point: the change that it is about.
    std::string change;
    /// Why its tick is half run, or empty.
    std::string failure;
  };
  using Entry = SnapshotHistory<Details>::Entry;

  KeptStates(const Schema& schema, std::size_t budget) : schema_(schema), budget_(budget) {}

  // For the game's thread

  /// Throws Error if the world can be neither copied nor saved.
  [[nodiscard]] Entry capture(World& world, std::uint64_t tick, std::string failure);
  void restore(const Entry& entry, World& world) const;
  /// Rises with each capture.
  [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

  /// It replaces any states of its tick or a later one, and those that have been undone.
  void add(Entry entry);
  /// Says that a restore or a load has led to this tick, which undoes the states after it.
  void note_reset(std::uint64_t tick) noexcept { rewound_to_ = std::min(rewound_to_, tick); }
  /// Without a tick, the latest.
  [[nodiscard]] Result<Entry> find(std::optional<std::uint64_t> tick) const;

  void add_undo_point(Entry entry, std::string change) {
    add_point(undo_points_, std::move(entry), std::move(change));
  }
  /// It takes the latest state that has not been undone, unless there is none, or that is half run.
  void add_latest_as_undo_point(std::string change);
  /// Removes an undo point, by default the latest, with the later ones. The next `add` also drops
  /// the states that were kept after it.
  [[nodiscard]] Entry take_undo_point(std::optional<std::uint64_t> serial);

  /// A redo point is the state that an undo left behind.
  void add_redo_point(Entry entry, std::string change) {
    add_point(redo_points_, std::move(entry), std::move(change));
  }
  [[nodiscard]] Entry take_redo_point();
  void forget_redo_points();

  /// Releases the snapshots that the server's threads have handed back.
  void release_returned();

  // For the server's threads

  [[nodiscard]] std::vector<KeptTick> ticks() const;
  [[nodiscard]] JsonDoc undo_points() const { return list(undo_points_); }
  [[nodiscard]] JsonDoc redo_points() const { return list(redo_points_); }
  WorldAtTick open(std::optional<std::uint64_t> tick, WorldSource::Side side);

 private:
  using History = SnapshotHistory<Details>;

  struct OpenState {
    KeptTick shown;
    SnapshotView view;
    /// It takes the place of the view for a state that is a save.
    std::optional<OpenedSave> save;
  };

  void add_point(History& points, Entry entry, std::string change);
  [[nodiscard]] JsonDoc list(const History& points) const;

  const Schema& schema_;
  std::size_t budget_;
  std::uint64_t serial_ = 0;
  /// The states after this tick, and those from this serial on, go at the next `add`.
  std::uint64_t rewound_to_ = UINT64_MAX;
  std::uint64_t undone_from_ = UINT64_MAX;
  OpenState sides_[2];

  mutable std::mutex mutex_;
  History states_;
  History undo_points_;
  History redo_points_;
  std::vector<Snapshot> returned_;
};

}  // namespace inlay::detail
