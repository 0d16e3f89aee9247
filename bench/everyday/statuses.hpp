#pragma once

#include "everyday/scene.hpp"

// Twelve statuses of 8 bytes, each added to a random 2% of the entities. The loops read Status.

namespace bench::everyday {

template <class World>
class Afflicted {
 public:
  explicit Afflicted(Trial& trial) : trial_(trial), handles_(trial.entities()) {
    std::uint32_t id = 0;
    for (auto& handle : handles_) {
      handle = world_.spawn(position_of(id), velocity_of(id), Health{100});
      ++id;
    }
    queue_ = gather(handles_, pick(handles_.size(), handles_.size()));
    while (next_gainer_ < holders_) gain();
    for_each_number<11>([&]<int Id>() {
      for (const std::uint32_t index : pick(holders_, handles_.size(), Id + 2)) {
        world_.add(handles_[index], floats_of<Effect<Id>>(index));
      }
    });
  }

  void time_alone() {
    auto query = world_.template query<Status>();
    time([&] { query.each([](Status& status) { status.damage += status.speed; }); });
  }

  /// Before each pass, `turnover` of the holders lose the status and as many others gain it.
  void time_join(std::size_t turnover) {
    auto query = world_.template query<Health, const Status>();
    time([&] {
      for (std::size_t i = 0; i < turnover; ++i) lose();
      for (std::size_t i = 0; i < turnover; ++i) gain();
      query.each([](Health& health, const Status& status) { health.points -= status.damage; });
    });
  }

  void time_churn() { time_join(std::max<std::size_t>(holders_ / 20, 1)); }

 private:
  void gain() {
    world_.add(queue_[next_gainer_], status_of(static_cast<std::uint32_t>(next_gainer_)));
    if (++next_gainer_ == queue_.size()) next_gainer_ = 0;
  }

  void lose() {
    world_.template remove<Status>(queue_[next_loser_]);
    if (++next_loser_ == queue_.size()) next_loser_ = 0;
  }

  template <class Pass>
  void time(Pass pass) {
    time_passes(trial_, 20 * trial_.passes(), holders_, pass);
    check_present<Health, Status, Effect<10>>(trial_, world_, handles_);
  }

  Trial& trial_;
  World world_;
  Handles<World> handles_;
  std::size_t holders_ = handles_.size() / 50;
  /// A ring of all entities, in random order. Those from the next loser up to the next gainer hold
  /// the Status.
  Handles<World> queue_;
  std::size_t next_loser_ = 0;
  std::size_t next_gainer_ = 0;
};

}  // namespace bench::everyday
