// Random spaces, crowds and searches, against brute force. Every number is a multiple of 1/4, so
// the arithmetic is exact, and many points lie exactly on a radius, an edge or each other.

#include <algorithm>
#include <cmath>

#include "spatial/places.hpp"
#include "support/property.hpp"

namespace {

template <class Position>
class Crowd {
 public:
  explicit Crowd(support::Tape& tape) : random_{tape.below(1U << 31)} {
    constexpr double reaches[] = {0, 0.25, 1, 4, 64};
    space_.reach = reaches[tape.below(5)];
    for (std::size_t i = 0; i < dimensions; ++i) {
      space_.size[i] = tape.one_in(4) ? 0 : 1 + tape.below(400) / 4.0;
      space_.origin[i] = tape.one_in(2) ? quarter(50) : 0;
    }
    space_.periodic = space_.size[0] + space_.size[1] > 0 && tape.one_in(2);
    if (!tape.one_in(8)) world_.set_resource(space_);
    if (!world_.has_resource<Space<Position>>()) space_ = {};

    const double spread = tape.one_in(2) ? 60 : 3;
    const bool has_outliers = tape.one_in(2);
    Position cluster{};
    for (std::uint32_t left = tape.one_in(4) ? 1500 : tape.below(200); left > 0; --left) {
      if (random_.chance(0.002)) cluster = near(Position{}, 60);
      Position place = near(cluster, has_outliers && random_.chance(0.05) ? 100'000 : spread);
      if (!space_.periodic || !has_outliers) place = space_.confine(place);
      const Entity entity = world_.spawn(place);
      if (random_.chance(0.9)) world_.set(entity, Prey{});
      if (random_.chance(0.05)) world_.disable(entity);
    }
    world_.each([&](Entity entity, const Position& place, const Prey&) {
      all_.push_back({entity, place});
    });
    // The stated order: by cell, row after row, and then by index.
    std::ranges::sort(all_, {}, [&](const Found& found) {
      std::array<double, 3> cell{};
      const Position inside = space_.confine(found.place);
      for (std::size_t i = 0; i < dimensions && space_.reach > 0; ++i) {
        cell[2 - i] = std::floor(inside[i] / space_.reach);
      }
      return std::pair(cell, found.entity);
    });
  }

  void check() {
    const Neighbours<Position, With<Prey>> search(world_);
    REQUIRE(search.size() == all_.size());
    // Enough that scans give way to the tree.
    for (int i = 0; i < 16; ++i) {
      const Position centre =
          near(all_.empty() ? Position{} : random_.pick(all_).place, i % 4 == 0 ? 300 : 2);
      const double radius = std::abs(quarter(i % 5 == 0 ? 200 : i % 5 == 1 ? 0.5 : 8));
      check_within(search, centre, radius);
      check_box(search, centre, radius);
      check_nearest(search, centre, i % 3 == 0 ? radius : HUGE_VAL);
    }
    if (all_.size() < 200) check_pairs(search, std::abs(quarter(6)));
  }

 private:
  static constexpr std::size_t dimensions = std::tuple_size_v<Position>;
  using Search = Neighbours<Position, With<Prey>>;

  struct Found {
    Entity entity;
    Position place;
  };

  double quarter(double most) {
    return random_.between(static_cast<int>(-4 * most), static_cast<int>(4 * most)) / 4.0;
  }

  Position near(Position place, double most) {
    for (auto& x : place) x += static_cast<typename Position::value_type>(quarter(most));
    return place;
  }

  [[nodiscard]] double gap(const Position& one, const Position& other, std::size_t i) const {
    const double direct = double{one[i]} - other[i];
    return std::abs(space_.periodic && space_.size[i] != 0 ? std::remainder(direct, space_.size[i])
                                                           : direct);
  }

  [[nodiscard]] double square(const Position& one, const Position& other) const {
    double sum = 0;
    for (std::size_t i = 0; i < dimensions; ++i) sum += gap(one, other, i) * gap(one, other, i);
    return sum;
  }

  /// Lists what is found, and checks that each is shown at its image nearest to `centre`.
  auto list(Entities& found, const Position& centre) const {
    return [this, &found, centre](Entity entity, const Position& shown) {
      found.push_back(entity);
      REQUIRE(square(shown, world_.get<Position>(entity)) == 0);
      for (std::size_t i = 0; i < dimensions; ++i) {
        REQUIRE(std::abs(shown[i] - centre[i]) == gap(shown, centre, i));
      }
    };
  }

  template <class Test>
  [[nodiscard]] Entities those(Test test) const {
    Entities expected;
    for (const Found& each : all_) {
      if (test(each.place)) expected.push_back(each.entity);
    }
    return expected;
  }

  void check_within(const Search& search, const Position& centre, double radius) const {
    Entities found;
    search.within(centre, radius, list(found, centre));
    REQUIRE(found ==
            those([&](const Position& p) { return square(p, centre) <= radius * radius; }));
  }

  void check_box(const Search& search, const Position& centre, double most) {
    const Position half = near(Position{}, most);
    Position low = centre;
    Position high = centre;
    for (std::size_t i = 0; i < dimensions; ++i) {
      low[i] -= std::abs(half[i]);
      high[i] += std::abs(half[i]);
    }
    Entities found;
    search.in_box(low, high, list(found, centre));
    REQUIRE(found == those([&](const Position& place) {
              bool is_inside = true;
              for (std::size_t i = 0; i < dimensions; ++i) {
                is_inside = is_inside && gap(place, centre, i) <= std::abs(half[i]);
              }
              return is_inside;
            }));
  }

  void check_nearest(const Search& search, const Position& centre, double radius) {
    const auto count = random_.below<std::size_t>(random_.chance(0.3) ? 300 : 10);
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const double own = square(all_[i].place, centre);
      if (own <= radius * radius) ranked.emplace_back(own, i);
    }
    std::ranges::sort(ranked);
    Entities expected;
    for (std::size_t i = 0; i < std::min(count, ranked.size()); ++i) {
      expected.push_back(all_[ranked[i].second].entity);
    }
    Entities found;
    search.nearest(centre, count, radius, list(found, centre));
    REQUIRE(found == expected);
  }

  void check_pairs(const Search& search, double radius) const {
    std::vector<std::pair<Entity, Entity>> expected;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      for (std::size_t j = i + 1; j < all_.size(); ++j) {
        if (square(all_[i].place, all_[j].place) > radius * radius) continue;
        expected.emplace_back(all_[i].entity, all_[j].entity);
      }
    }
    std::vector<std::pair<Entity, Entity>> found;
    Entities seconds;
    search.pairs(radius,
                 [&](Entity one, const Position& here, Entity other, const Position& there) {
                   REQUIRE(here == world_.get<Position>(one));
                   list(seconds, here)(other, there);
                   found.emplace_back(one, other);
                 });
    REQUIRE(found == expected);
  }

  inlay::Random random_;
  World world_;
  Space<Position> space_;
  std::vector<Found> all_;
};

TEST(NeighboursModel, SearchesInThePlaneAgreeWithBruteForce) {
  EXPECT_TRUE(support::holds_for_all(
      200, [](support::Tape& tape) { Crowd<std::array<float, 2>>(tape).check(); }));
}

TEST(NeighboursModel, SearchesInThreeDimensionsAgreeWithBruteForce) {
  EXPECT_TRUE(support::holds_for_all(
      200, [](support::Tape& tape) { Crowd<std::array<double, 3>>(tape).check(); }));
}

TEST(NeighboursModel, RoundingNeverHidesAPointThatIsExactlyAtTheRadius) {
  inlay::Random random{5};
  for (int round = 0; round < 300; ++round) {
    World world;
    const double reach = random.between(0.01, 3.0);
    const double side = reach * random.between(3, 9);
    world.set_resource(Space<Place>{.reach = reach, .size = {side, 0}, .periodic = true});
    for (int i = 0; i < 9; ++i) world.spawn(Place{std::fmod(i * reach, side), i < 5 ? 0 : reach});
    const Neighbours<Place> search(world);
    world.each([&](const Place& centre) {
      std::size_t expected = 0;
      world.each([&](const Place& other) {
        const double direct = std::abs(other.x - centre.x);
        const double x = std::min(direct, side - direct);
        expected += x * x + (other.y - centre.y) * (other.y - centre.y) <= reach * reach ? 1 : 0;
      });
      EXPECT_EQ(within(search, centre, reach).size(), expected);
    });
  }
}

}  // namespace
