#include <cmath>
#include <map>

#include "core/internal/columns.hpp"
#include "spatial/places.hpp"

namespace {

World world_with(GridSpace<Tile> space) {
  World world;
  world.set_resource(space);
  return world;
}

TEST(Grid, FindsFourOrEightNeighboursOrAWiderRing) {
  World world = world_with({.size = {5, 5}});
  for (int i = 0; i < 25; ++i) world.spawn(Tile{i % 5, i / 5});
  const Grid<Tile> grid(world);
  EXPECT_EQ(around(grid, Tile{2, 2}, inlay::von_neumann()).size(), 4U);
  EXPECT_EQ(around(grid, Tile{2, 2}, inlay::moore()).size(), 8U);
  EXPECT_EQ(around(grid, Tile{2, 2}, inlay::moore(2, 2)).size(), 16U);
  EXPECT_EQ(around(grid, Tile{0, 0}, inlay::moore()).size(), 3U);
  world.edit_resource<GridSpace<Tile>>().periodic = true;
  EXPECT_EQ(around(grid, Tile{0, 0}, inlay::moore()).size(), 8U);
  EXPECT_EQ(around(grid, Tile{0, 0}, inlay::moore(9, 0)).size(), 25U);
}

TEST(Grid, RefusesATypeThatTheWorldKnowsWithAnotherLayout) {
  // As a plugin that was built from other headers would describe it
  inlay::detail::TypeInfo larger = inlay::detail::type_info<Mass>;
  larger.anchor = &larger;
  larger.size *= 2;
  larger.layout_hash = hash_layout(larger);
  World world;
  inlay::detail::ensure_column(world, larger);
  EXPECT_REFUSED((Grid<Tile, Mass>(world)), "Mass", "layout");
}

TEST(Grid, HandsOutTheWorldsOwnComponents) {
  World world;
  const Entity heavy = world.spawn(Tile{-3, 7}, Mass{9});
  world.spawn(Tile{-3, 7});
  std::vector<const Mass*> masses;
  Grid<Tile, Mass*>(world).at({-3, 7},
                              [&](const Tile&, const Mass* mass) { masses.push_back(mass); });
  EXPECT_THAT(masses, ElementsAre(&world.get<Mass>(heavy), nullptr));
}

TEST(Grid, RoundsCoordinatesDownAndMakesPositionsAtTheMiddleOfCells) {
  World world;
  const Entity entity = world.spawn(Place{-0.25, 1.75});
  const Grid<Place> grid(world);
  EXPECT_EQ(grid.first({-1, 1}), entity);
  EXPECT_FALSE(grid.first({0, 1}));
  world.set_resource(GridSpace<Place>{.size = {2, 1}, .periodic = true});
  inlay::Random random;
  EXPECT_EQ(grid.random_empty(random), (Place{0.5, 0.5}));
}

TEST(Grid, SkipsWhatItsCallbackHasDestroyedAndWhatTookItsPlace) {
  World world;
  const Entities crowd = world.spawn_many(3, Tile{});
  Entities visited;
  Grid<Tile>(world).at({}, [&](Entity entity, const Tile&) {
    visited.push_back(entity);
    if (world.destroy(crowd[1])) world.spawn(Tile{});
  });
  EXPECT_THAT(visited, ElementsAre(crowd[0], crowd[2]));
}

TEST(Grid, KeepsItsEntitiesAsTheCellsChangeBetweenMapAndArray) {
  World world = world_with({.size = {300, 300}});
  const Grid<Tile> grid(world);
  const auto tile_of = [](int i) { return Tile{i / 2 % 300, i / 600}; };
  Entities all;
  for (int i = 0; i < 6000; ++i) {
    all.push_back(world.spawn(tile_of(i)));
    ASSERT_EQ(grid.first(tile_of(i / 2)), all[static_cast<std::size_t>(i / 4 * 2)]);
  }
  for (int i = 5999; i > 1; --i) {
    world.destroy(all[static_cast<std::size_t>(i)]);
    ASSERT_EQ(grid.count(tile_of(i)), static_cast<std::size_t>(i % 2));
    ASSERT_EQ(grid.count(tile_of(i / 3)), 2U);
  }
}

TEST(Grid, EmptiesACrowdedCellInIndexOrder) {
  World world;
  Entities crowd = world.spawn_many(20'000, Tile{1, 0});
  const Grid<Tile> grid(world);
  Entities shuffled = crowd;
  inlay::Random{3}.shuffle(shuffled);
  for (std::size_t moved = 0; const Entity entity : shuffled) {
    world.set(entity, Tile{});
    ASSERT_EQ(grid.count({}), ++moved);
  }
  for (const Entity expected : crowd) {
    ASSERT_EQ(grid.first({}), expected);
    world.destroy(expected);
  }
}

TEST(Grid, PicksEachEmptyCellAsOftenHoweverFullItIs) {
  for (const int side : {3, 70}) {
    World world = world_with({.size = {side, side}});
    const Tile holes[] = {{0, 0}, {2, 1}, {side - 1, side - 1}};
    for (int i = 0; i < side * side; ++i) {
      const Tile tile{i % side, i / side};
      if (std::ranges::count(holes, tile) == 0) world.spawn(tile, Prey{});
    }
    const Grid<Tile> grid(world);
    inlay::Random random{1};
    std::map<Tile, int> picks;
    for (int i = 0; i < 3000; ++i) ++picks[grid.random_empty(random)];
    ASSERT_EQ(picks.size(), 3U);
    for (const Tile& hole : holes) EXPECT_NEAR(picks[hole], 1000, 100);

    for (const Tile& hole : holes) world.spawn(hole);
    EXPECT_FALSE(grid.try_random_empty(random));
    EXPECT_REFUSED(grid.random_empty(random), "random_empty<Tile>", "every cell is occupied");
    for (int i = 0; i < 100; ++i) {
      EXPECT_THAT(holes, testing::Contains(Grid<Tile, With<Prey>>(world).random_empty(random)));
    }
  }
}

TEST(Grid, DrawsTheSameCellsAfterARestoreAndInACopy) {
  World world = world_with({.size = {20, 20}});
  const auto shuffle = [](World& any) {
    const Grid<Tile> grid(any);
    inlay::Random random{2};
    std::vector<Tile> tiles;
    any.each([&](Tile& tile) { tiles.push_back(tile = grid.random_empty(random)); });
    return tiles;
  };
  for (int i = 0; i < 390; ++i) world.spawn(Tile{i % 20, i / 20});
  shuffle(world);
  const inlay::Snapshot before = world.snapshot();
  const std::vector<Tile> first = shuffle(world);
  world.restore(before);
  World copy;
  copy.restore(before);
  EXPECT_EQ(shuffle(world), first);
  EXPECT_EQ(shuffle(copy), first);
}

TEST(Grid, IsCurrentInsideASystemThatMovesEntities) {
  World world = world_with({.size = {4, 1}});
  const Entities walkers = world.spawn_many(3, Tile{});
  inlay::Schedule schedule;
  schedule.add("spread", [](Grid<Tile> grid, Query<Tile> all) {
    all.each([&](Tile& tile) { tile.x = static_cast<int>(grid.count({})); });
  });
  schedule.run(world, 1);
  EXPECT_THAT(around(Grid<Tile>(world), Tile{}, inlay::moore(3, 0)),
              ElementsAre(walkers[2], walkers[1], walkers[0]));
}

TEST(Grid, FollowsLinksChangesAndAlternatives) {
  World world;
  const Entities all = world.spawn_many(4, Tile{});
  const Grid<Tile, With<inlay::ChildOf>> children(world);
  const Grid<Tile, inlay::AnyOf<Prey, Mass>> either(world);
  EXPECT_EQ(children.count({}) + either.count({}), 0);
  inlay::set_parent(world, all[1], all[0]);
  world.set(all[2], Prey{});
  world.set(all[3], Mass{});
  EXPECT_EQ(children.first({}), all[1]);
  EXPECT_EQ(either.count({}), 2);
  world.destroy(all[0]);
  EXPECT_EQ(children.count({}), 0);

  std::vector<std::size_t> counts;
  inlay::Schedule schedule;
  schedule.add("watch",
               [&](Grid<Tile, inlay::Changed<Mass>> grid) { counts.push_back(grid.count({})); });
  schedule.run(world, 1);
  schedule.run(world, 1);
  world.edit<Mass>(all[3]).kilograms = 1;
  schedule.run(world, 1);
  EXPECT_THAT(counts, ElementsAre(1, 0, 1));
}

TEST(Grid, RefusesAnEntityThatIsInNoCellUntilItIsMoved) {
  World world;
  world.set_resource(GridSpace<Place>{.size = {10, 10}});
  const Entity lost = world.build("lost").with(Place{10, 2}).spawn();
  const Grid<Place> grid(world);
  EXPECT_REFUSED(grid.first({}), "Grid<Place>", "\"lost\" is at (10, 2)", "x runs from 0 to 9");
  EXPECT_REFUSED(grid.count({}), "\"lost\"");
  world.set(lost, Place{1, NAN});
  EXPECT_REFUSED(grid.first({}), "\"lost\" is at (1, nan)", "must be a number");
  world.set(lost, Place{1, 2});
  EXPECT_EQ(grid.first({1, 2}), lost);
  EXPECT_FALSE(grid.first({11, 2}));
  EXPECT_REFUSED(grid.first({1e10, 0}), "first<Place>", "is in no cell");
}

TEST(Grid, RefusesWhatHasNoAnswer) {
  World world;
  world.spawn(Tile{});
  world.each([&](const Tile&) { EXPECT_REFUSED(Grid<Tile>(world), "starting a Grid<Tile>"); });
  const Grid<Tile> grid(world);
  inlay::Random random;
  EXPECT_REFUSED(grid.random_empty(random), "no end");
  EXPECT_REFUSED(around(grid, Tile{}, inlay::moore(-1)), "radius");
  EXPECT_REFUSED(around(grid, Tile{}, inlay::moore(1, 3)), "The radius comes first");
  const GridSpace<std::array<std::uint8_t, 2>> narrow{.size = {300, 300}};
  EXPECT_REFUSED(narrow.cells_around({255, 0}, inlay::moore(), [](auto) {}),
                 "cannot name every cell");
  world.set_resource(GridSpace<Tile>{.size = {-1, 4}});
  EXPECT_REFUSED(grid.first({}), "GridSpace<Tile>", "a size must be");
  world.set_resource(GridSpace<Tile>{.periodic = true});
  EXPECT_REFUSED(grid.first({}), "GridSpace<Tile>", "periodic, but has no size");
}

TEST(Grid, TakesNoMemoryOrTimeForTheExtentOfAVastGrid) {
  constexpr int side = 1 << 30;
  World world = world_with({.size = {side, side}, .periodic = true});
  const Entity corner = world.spawn(Tile{side - 1, side - 1});
  const Grid<Tile> grid(world);
  EXPECT_THAT(around(grid, Tile{}, inlay::moore()), ElementsAre(corner));
  EXPECT_THAT(around(grid, Tile{}, inlay::von_neumann(side)), ElementsAre(corner));
}

}  // namespace
