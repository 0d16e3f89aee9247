// Random changes to a grid's entities and shape, across snapshots, with lookups against brute
// force.

#include <algorithm>
#include <set>

#include "spatial/places.hpp"
#include "support/property.hpp"

namespace {

struct Tally {
  int count = 0;
};

template <std::size_t D>
class Board {
 public:
  explicit Board(support::Tape& tape) : tape_(tape), random_{tape.below(1U << 31)} { reshape(); }

  void play() {
    inlay::Snapshot past = world_.snapshot();
    while (!tape_.ended()) {
      const Entities all = world_.query<const Cell, const inlay::Disabled*>().entities();
      const Entity one = all.empty() ? world_.spawn(any_cell()) : random_.pick(all);
      const std::uint32_t choice = tape_.below(46);
      if (choice < 6) {
        world_.spawn(any_cell(), Prey{});
      } else if (choice < 8) {
        world_.spawn_many(tape_.below(40), any_cell());
      } else if (choice < 12) {
        world_.edit<Cell>(one) = any_cell();
      } else if (choice < 15) {
        world_.set(one, any_cell());
      } else if (choice < 20) {
        world_.destroy(one);
      } else if (choice < 21) {
        tape_.one_in(2) ? void(world_.remove<Cell>(one)) : world_.disable(one);
      } else if (choice < 22) {
        world_.each([&](Entity entity, Cell& cell, const Prey&) {
          cell = any_cell();
          REQUIRE(prey_.first(cell) <= entity && prey_.first(cell));
        });
      } else if (choice < 24) {
        past = world_.snapshot();
      } else if (choice < 25) {
        world_.restore(past);
      } else if (choice < 26) {
        tape_.one_in(2) ? reshape() : world_.shrink_to_fit();
      } else if (choice < 29) {
        world_.has<Prey>(one) ? void(world_.remove<Prey>(one)) : world_.set(one, Prey{});
      } else if (choice < 31) {
        world_.has<Tally>(one) ? void(world_.remove<Tally>(one)) : world_.set(one, Tally{});
      } else if (choice < 32) {
        tape_.one_in(4) ? void(world_.remove_all<Prey>())
                        : world_.each([](Tally& tally) { ++tally.count; });
      } else {
        check(counted_prey_, world_.query<const Cell, With<Prey, Tally>>());
        check(others_, world_.query<const Cell, inlay::Without<Prey>>());
        check(everyone_, world_.query<const Cell>());
        check(prey_, world_.query<const Cell, With<Prey>>());
      }
    }
  }

 private:
  using Cell = std::array<int, D>;

  [[nodiscard]] GridSpace<Cell> space() const { return world_.resource<GridSpace<Cell>>(); }

  void reshape() {
    GridSpace<Cell> next;
    const bool is_vast = tape_.one_in(3);
    for (int& size : next.size) {
      size =
          is_vast ? 1000 * static_cast<int>(tape_.below(3)) : 1 + static_cast<int>(tape_.below(7));
    }
    next.periodic = next.size != Cell{} && tape_.one_in(2);
    world_.set_resource(next);
    world_.each([&](Cell& cell, const inlay::Disabled*) { cell = next.confine(cell); });
  }

  Cell near_origin() {
    Cell cell;
    for (int& x : cell) x = random_.between(-4, 7);
    return cell;
  }

  /// On a periodic grid, it may need wrapping.
  Cell any_cell() { return space().periodic ? near_origin() : space().confine(near_origin()); }

  /// By the shortest way, and forwards where both are as short.
  [[nodiscard]] Cell offset(const Cell& from, Cell to) const {
    for (std::size_t i = 0; i < D; ++i) {
      to[i] -= from[i];
      const int size = space().periodic ? space().size[i] : 0;
      if (size != 0) to[i] = (to[i] % size + size) % size;
      if (size != 0 && 2 * to[i] > size) to[i] -= size;
    }
    return to;
  }

  static bool covers(inlay::Neighbourhood wanted, const Cell& offset) {
    int steps = 0;
    for (const int x : offset) {
      steps = wanted.has_diagonals ? std::max(steps, std::abs(x)) : steps + std::abs(x);
    }
    return steps >= wanted.min_radius && steps <= wanted.radius;
  }

  template <class Matches>
  Entities brute_force(const Matches& matches, const Cell& centre, inlay::Neighbourhood wanted) {
    std::set<std::pair<Cell, Entity>> ordered;
    matches.each([&](Entity entity, const Cell& cell) {
      Cell way = offset(centre, cell);
      std::ranges::reverse(way);
      if (covers(wanted, way)) ordered.emplace(way, entity);
    });
    Entities expected;
    for (const auto& [way, entity] : ordered) expected.push_back(entity);
    return expected;
  }

  template <class Lookup, class Matches>
  void check(const Lookup& grid, const Matches& matches) {
    const Cell centre = near_origin();
    const Entities here = brute_force(matches, centre, inlay::moore(0, 0));
    Entities found;
    grid.at(centre, into(found));
    REQUIRE(found == here && grid.count(centre) == here.size());
    REQUIRE(grid.first(centre) == (here.empty() ? Entity() : here[0]));

    const int radius = random_.chance(0.1) ? 2000 : random_.below(5);
    const inlay::Neighbourhood wanted{radius, random_.between(0, std::clamp(radius, 1, 3)),
                                      random_.chance(0.5)};
    REQUIRE(around(grid, centre, wanted) == brute_force(matches, centre, wanted));
    if (wanted.radius < 5) check_cells(centre, wanted);

    if (std::ranges::count(space().size, 0) != 0) return;
    if (const auto empty = grid.try_random_empty(random_)) {
      REQUIRE(space().confine(*empty) == *empty);
      REQUIRE(brute_force(matches, *empty, inlay::moore(0, 0)).empty());
    } else {
      space().cells_around({}, inlay::moore(7, 0),
                           [&](const Cell& cell) { REQUIRE(grid.first(cell)); });
    }
  }

  void check_cells(const Cell& centre, inlay::Neighbourhood wanted) {
    std::multiset<Cell> cells;
    space().cells_around(centre, wanted, [&](const Cell& cell) { cells.insert(cell); });
    std::set<Cell> expected;
    for (int number = 0; number < (D == 2 ? 81 : 729); ++number) {
      Cell cell = centre;
      for (int rest = number; int& x : cell) x += std::exchange(rest, rest / 9) % 9 - 4;
      if (space().periodic) cell = space().confine(cell);
      if (space().confine(cell) == cell && covers(wanted, offset(centre, cell)))
        expected.insert(cell);
    }
    REQUIRE(std::ranges::equal(cells, expected));
    if (cells.empty()) {
      REQUIRE(support::refuses([&] { return space().random_around(centre, wanted, random_); },
                               {"no cell"}));
    } else {
      REQUIRE(cells.contains(space().random_around(centre, wanted, random_)));
    }
  }

  support::Tape& tape_;
  inlay::Random random_;
  World world_;
  Grid<Cell> everyone_{world_};
  Grid<Cell, With<Prey>> prey_{world_};
  Grid<Cell, With<Prey, Tally>> counted_prey_{world_};
  Grid<Cell, inlay::Without<Prey>> others_{world_};
};

TEST(GridModel, LookupsInThePlaneAgreeWithBruteForce) {
  EXPECT_TRUE(support::holds_for_all(300, [](support::Tape& tape) { Board<2>(tape).play(); }));
}

TEST(GridModel, LookupsInThreeDimensionsAgreeWithBruteForce) {
  EXPECT_TRUE(support::holds_for_all(150, [](support::Tape& tape) { Board<3>(tape).play(); }));
}

}  // namespace
