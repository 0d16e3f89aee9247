#include <inlay/io.hpp>

#include "spatial/places.hpp"

namespace {

TEST(SpatialSaves, ALoadBringsTheSpacesAndAGridFollowsIt) {
  inlay::Schema schema;
  schema.add<Place, Tile, Prey>();
  schema.add<Space<Place>>("Space");
  schema.add<GridSpace<Tile>>("Board");
  World saved;
  saved.set_resource(
      Space<Place>{.reach = 1, .size = {8, 8}, .periodic = true, .origin = {-4, -4}});
  saved.set_resource(GridSpace<Tile>{.size = {5, 5}, .periodic = true});
  const Entity prey = saved.spawn(Place{3.5, 0}, Tile{4, 0}, Prey{});
  saved.spawn(Tile{4, 0});
  ASSERT_EQ(Grid<Tile>(saved).count({4, 0}), 2);

  for (const inlay::SaveFormat format : {inlay::SaveFormat::binary, inlay::SaveFormat::json}) {
    World world;
    world.spawn_many(3, Tile{1, 0}, Prey{});
    const Grid<Tile, With<Prey>> grid(world);
    ASSERT_EQ(around(grid, Tile{}, inlay::moore()).size(), 3);
    inlay::load_bytes(world, schema, *inlay::save_bytes(saved, schema, {.format = format})).value();
    EXPECT_THAT(around(grid, Tile{}, inlay::moore()), ElementsAre(prey));
    EXPECT_THAT(within(Neighbours<Place>(world), Place{-4, 0}, 1), ElementsAre(prey));
  }
}

}  // namespace
