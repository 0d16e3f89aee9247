#pragma once

#include <array>
#include <string>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

// These scenarios need more of a world: Snapshot, save(snapshot), restore(snapshot) and
// edit<T>(handle).

namespace bench {

enum class Written { all, stretch };

/// A world, and a rollback ring that holds its latest snapshots.
template <class World>
class Rollback {
 public:
  Rollback(Trial& trial, Written written)
      : trial_(trial), written_(written), handles_(populate(world_, trial.entities())) {
    for (auto& snapshot : ring_) {
      write();
      world_.save(snapshot);
    }
  }

  /// Each new snapshot replaces the oldest, whose release is part of the cost.
  void time_snapshots() {
    time_after_writes([&] { world_.save(ring_[saved_++ % ring_.size()]); });
    for (const std::size_t age : {std::size_t{1}, ring_.size()}) {
      world_.restore(ring_[(saved_ + ring_.size() - age) % ring_.size()]);
      check_movers(trial_, world_, handles_);
    }
  }

  void time_restores() {
    time_after_writes([&] { world_.restore(ring_.back()); });
    check_movers(trial_, world_, handles_);
  }

 private:
  template <class Work>
  void time_after_writes(Work work) {
    for (std::size_t sample = 0; sample < 2 * trial_.samples(); ++sample) {
      for (std::size_t pass = 0; pass < trial_.passes(); ++pass) {
        write();
        trial_.time(work);
      }
      trial_.end_sample(trial_.passes() * handles_.size());
    }
  }

  /// Changes both components of every entity, or of the next hundredth of them.
  void write() {
    const auto change = [](Position& position, Velocity& velocity) {
      position.x += 1;
      velocity.y += 1;
    };
    if (written_ == Written::all) return world_.template query<Position, Velocity>().each(change);
    const std::size_t length = handles_.size() / 100;
    const std::size_t first = writes_++ % 100 * length;
    for (std::size_t i = first; i < first + length; ++i) {
      change(world_.template edit<Position>(handles_[i]),
             world_.template edit<Velocity>(handles_[i]));
    }
  }

  Trial& trial_;
  Written written_;
  World world_;
  Handles<World> handles_;
  std::array<typename World::Snapshot, 8> ring_;
  std::size_t saved_ = 0;
  std::size_t writes_ = 0;
};

template <class World>
void add_snapshot_entries(Catalog& catalog, const std::string& side) {
  using Ring = Rollback<World>;
  const auto add = [&](const char* scenario, void (*run)(Trial&)) {
    catalog.entries.push_back({scenario, side, run});
  };
  add("snapshot-all", [](Trial& trial) { Ring(trial, Written::all).time_snapshots(); });
  add("snapshot-stretch", [](Trial& trial) { Ring(trial, Written::stretch).time_snapshots(); });
  add("restore-all", [](Trial& trial) { Ring(trial, Written::all).time_restores(); });
  add("restore-stretch", [](Trial& trial) { Ring(trial, Written::stretch).time_restores(); });
}

}  // namespace bench
