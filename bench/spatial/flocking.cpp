// The flock demo, against the same rules written by hand over a cell list.

#include <cmath>
#include <numeric>

#include "flock/flock.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

using flock::Heading;

/// The sides add up neighbours in different orders, and flocking amplifies the last bits. So each
/// sample starts afresh, and is short, and the checksum rounds.
std::size_t flock_ticks(const Trial& trial) {
  return std::clamp<std::size_t>(trial.passes(), 2, 10);
}

void check_bird(Trial& trial, const flock::Position& place, const Heading& heading) {
  const auto rounded = [](double x) { return static_cast<std::int64_t>(std::llround(64 * x)); };
  trial.check(rounded(place.x), rounded(place.y), rounded(heading.x), rounded(heading.y));
}

template <class Start>
void time_flock(Trial& trial, Start start) {
  for (std::size_t sample = 0; sample < trial.long_samples(); ++sample) {
    inlay::World world = flock::new_flock({static_cast<std::uint32_t>(trial.entities())});
    auto side = start(world);
    side.tick();
    trial.time([&] {
      for (std::size_t tick = flock_ticks(trial); tick > 0; --tick) side.tick();
    });
    trial.end_sample(flock_ticks(trial) * trial.entities());
    side.check(trial);
  }
}

template <std::size_t Threads>
void flock_in_inlay(Trial& trial) {
  struct Side {
    inlay::World& world;
    inlay::Schedule rules = flock::make_rules(Threads);

    void tick() { rules.run(world, 1); }
    void check(Trial& own) const {
      world.each(
          [&](const flock::Position& place, const Heading& way) { check_bird(own, place, way); });
    }
  };
  time_flock(trial, [](inlay::World& world) { return Side{world}; });
}

/// The birds stay in cell order from one tick to the next, so every pass is nearly sequential.
class HandCellList {
 public:
  explicit HandCellList(const inlay::World& world)
      : rules_(world.resource<flock::Rules>()),
        side_(world.resource<flock::Sky>().size[0]),
        width_(static_cast<int>(side_ / rules_.sight)) {
    world.each(
        [&](const flock::Position& place, const Heading& way) { birds_.push_back({place, way}); });
    sorted_ = birds_;
    cells_.resize(birds_.size());
    starts_.resize(static_cast<std::size_t>(width_) * static_cast<std::size_t>(width_) + 2);
  }

  void tick() {
    std::ranges::fill(starts_, 0);
    for (std::size_t i = 0; i < birds_.size(); ++i) {
      const flock::Position place = birds_[i].place;
      cells_[i] = static_cast<std::uint32_t>(cell_at(place.y) * width_ + cell_at(place.x));
      ++starts_[cells_[i] + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = 0; i < birds_.size(); ++i) sorted_[starts_[cells_[i] + 1]++] = birds_[i];
    for (std::uint32_t i = 0; i < birds_.size(); ++i) birds_[i] = steered(i);
  }

  void check(Trial& trial) const {
    for (const Bird& bird : birds_) check_bird(trial, bird.place, bird.heading);
  }

 private:
  struct Bird {
    flock::Position place;
    Heading heading;
  };

  [[nodiscard]] int cell_at(double x) const {
    return std::min(static_cast<int>(x * scale_), width_ - 1);
  }

  [[nodiscard]] Bird steered(std::uint32_t self) const {
    const flock::Rules rules = rules_;
    auto [own, heading] = sorted_[self];
    double turn_x = 0;
    double turn_y = 0;
    int seen = 0;
    const auto look = [&](int first, int last, double shift_x, double shift_y) {
      const std::uint32_t end = starts_[static_cast<std::size_t>(last) + 1];
      for (std::uint32_t i = starts_[static_cast<std::size_t>(first)]; i < end; ++i) {
        const double x = sorted_[i].place.x - (own.x - shift_x);
        const double y = sorted_[i].place.y - (own.y - shift_y);
        const double square = x * x + y * y;
        if (square > rules.sight * rules.sight || i == self) continue;
        const bool is_close = square < rules.separation * rules.separation;
        const double pull = is_close ? rules.cohere - rules.separate : rules.cohere;
        turn_x += pull * x + rules.match * sorted_[i].heading.x;
        turn_y += pull * y + rules.match * sorted_[i].heading.y;
        ++seen;
      }
    };
    const int column = cell_at(own.x);
    for (int row = cell_at(own.y) - 1, last = row + 2; row <= last; ++row) {
      const int laps = row < 0 ? -1 : row == width_ ? 1 : 0;
      const int line = (row - laps * width_) * width_;
      look(line + std::max(column - 1, 0), line + std::min(column + 1, width_ - 1), 0,
           laps * side_);
      if (column == 0) look(line + width_ - 1, line + width_ - 1, -side_, laps * side_);
      if (column == width_ - 1) look(line, line, side_, laps * side_);
    }
    if (seen != 0) {
      heading = {heading.x + turn_x / seen, heading.y + turn_y / seen};
      const double length = std::sqrt(heading.x * heading.x + heading.y * heading.y);
      heading = {heading.x / length, heading.y / length};
    }
    const auto wrapped = [&](double x) { return x < 0 ? x + side_ : x >= side_ ? x - side_ : x; };
    return {{wrapped(own.x + rules.speed * heading.x), wrapped(own.y + rules.speed * heading.y)},
            heading};
  }

  flock::Rules rules_;
  double side_;
  int width_;
  double scale_ = width_ / side_;
  std::vector<Bird> birds_;
  std::vector<Bird> sorted_;
  std::vector<std::uint32_t> cells_;
  std::vector<std::uint32_t> starts_;
};

void flock_by_hand(Trial& trial) {
  time_flock(trial, [](const inlay::World& world) { return HandCellList(world); });
}

const Registration spatial_flocking([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"flock", "a tick of the flock demo", "ns per bird", "inlay", 1'000'000},
       {"flock-threads", "the same on two threads", "ns per bird", "2-threads", 1'000'000}});
  catalog.entries.insert(catalog.entries.end(), {{"flock", "inlay", flock_in_inlay<1>},
                                                 {"flock", "cell-list", flock_by_hand},
                                                 {"flock-threads", "2-threads", flock_in_inlay<2>},
                                                 {"flock-threads", "1-thread", flock_in_inlay<1>}});
  for (const std::size_t birds : {100'000U, 1'000'000U}) {
    catalog.targets.push_back({"flock", Goal::within, 1.25, {"cell-list"}, birds});
    catalog.targets.push_back({"flock-threads", Goal::faster, 1.7, {"1-thread"}, birds});
  }
});

}  // namespace
}  // namespace bench
