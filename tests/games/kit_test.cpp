#include <gmock/gmock.h>

#include "kit/keys.hpp"
#include "kit/map_file.hpp"

namespace kit {
namespace {

TileMap read_map(std::string_view text) {
  return parse_map(text, "m", [](const std::string& name) { return name == "medkit"; });
}

std::string describe(const TileMap& map) {
  std::string text = std::to_string(map.width) + ' ';
  for (const Tile tile : map.tiles) text += ".#+"[static_cast<int>(tile)];
  for (const Marker& marker : map.markers)
    text += ' ' + marker.name + std::to_string(marker.cell.x) + std::to_string(marker.cell.y);
  return text;
}

auto fails_with(const char* words) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words));
}

constexpr const char* tiled = R"({"width": 4, "height": 2, "tilewidth": 16, "tileheight": 16,
"tilesets": [{"firstgid": 1, "tiles": [{"id": 6, "type": "Crate"}]}], "layers": [
{"name": "Ground", "type": "tilelayer", "data": [1, 1, 1, 1, 1, 1, 1, 1]},
{"name": "Walls", "type": "tilelayer", "data": [2, 0, 0, 2147483650, 2, 7, 0, 2]},
{"name": "things", "type": "objectgroup", "objects": [{"class": "medkit", "gid": 3, "x": 32, "y": 16, "width": 16, "height": 16},
{"name": "Gate", "x": 40, "y": 20}, {"type": "player", "x": 17, "y": 3}]}]})";

TEST(Maps, ReadTheSameFromTextItsVariantsAndTiled) {
  for (const char* text :
       {"h = medkit\n#1h#\n#+E#", "; notes\n\n  #1H#  \r\n\t#+e# ; more\nH=medkit\n\n", tiled}) {
    EXPECT_EQ(describe(read_map(text)), "4 #..##+.# medkit20 gate21 player10");
  }
}

TEST(Maps, GiveTheLineAndCauseOfAMistake) {
  const auto changed = [](const char* old, const char* with) {
    std::string text = tiled;
    return text.replace(text.find(old), std::string_view(old).size(), with);
  };
  const std::pair<std::string, const char*> cases[] = {
      {"###\n#1\n", "m:2: this row has 2 tiles"},
      {"\n#1x", "m:2: tile 3, 'x',"},
      {"1\n1", "m:2: tile 1 is a second start"},
      {"x = dragon\n#", "m:1: there is no blueprint \"dragon\""},
      {"; nothing", "no rows"},
      {std::string(300, '#'), "limit"},
      {changed("[2, 0, 0, ", "["), "m:4: the layer \"Walls\" has 5 tiles"},
      {changed("2147483650", "4294967296"), "m:4: the layer \"Walls\" holds something"},
      {changed("\"firstgid\": 1", "\"firstgid\": 1e300"), "m:2: a tileset holds something"},
      {changed("\"gid\": 3", "\"gid\": 3, \"gid\": 4"), "m:5: \"gid\" is given twice"},
      {changed("Walls", "Decor"), "m:4: the layer \"Decor\" has tiles of no known kind"},
      {changed("[1, 1, 1, 1, 1, 1, 1, 1]", "\"AQAA\""), "CSV"},
      {changed("Gate", "Grate"), "m:6: the object \"Grate\""},
      {changed("\"x\": 40", "\"x\": 400"), "outside"},
      {changed("4,", "4000000000,"), "m:1: width is from 1 to 256"},
      {changed("16,", "\"big\","), "m:1: it is not as Tiled writes it"},
      {"{\"a\":" + std::string(9000, '['), "32 deep"}};
  for (const auto& each : cases)
    EXPECT_THAT([&] { static_cast<void>(read_map(each.first)); }, fails_with(each.second));
}

TEST(Keys, AreEachPlayersOwnAndAmendTheGames) {
  const KeyMaps base = parse_keys("up = W\nprimary = Space\n[player 2]\nup = Up", "base");
  const KeyMaps maps = parse_keys(" [ Player2 ] # two\n UP=i , pad2 lefty-\n", "mine", base);
  EXPECT_EQ(maps[0].hint({"up", "primary", "down"}), "W Space -");
  EXPECT_THAT(maps[1].keys.at("up"), testing::ElementsAre("i", "pad2 lefty-"));
  EXPECT_THAT([] { static_cast<void>(parse_keys("\n[player 5]", "k")); },
              fails_with("k:2: expected [player 1]"));
  EXPECT_THAT([] { static_cast<void>(parse_keys("up W", "k")); },
              fails_with("k:1: expected an action"));
  EXPECT_THAT([] { static_cast<void>(parse_keys("up = W\nup = S", "k")); },
              fails_with("k:2: \"up\" is given twice"));
  if (demo::is_key_name("no such key")) GTEST_SKIP() << "this build has no SDL2";
  EXPECT_THAT([] { static_cast<void>(parse_keys("up = Pad9 A", "k")); },
              fails_with("k:1: no key is named \"Pad9 A\""));
}

TEST(Sounds, AreMixedWithinRangeAndEnd) {
  demo::Mixer mixer;
  for (int i = 0; i < 40; ++i)
    mixer.play(demo::make_sound({{demo::Wave::square, 440, 220, 0.02F, 1}}));
  std::vector<float> samples(600);
  mixer.render(samples);
  EXPECT_THAT(std::ranges::max(samples), testing::AllOf(testing::Gt(0.5F), testing::Le(1.F)));
  EXPECT_EQ(samples.back(), 0);
}

class Moving : public testing::Test {
 protected:
  Moving() {
    world.set_resource(read_map("#####\n#...#\n#.#.#\n#...#\n#####"));
    rules.add("walk", walk);
    rules.add("move", move_among_tiles);
  }

  Position walked(Position from, std::int8_t x, std::int8_t y, int ticks) {
    const Entity walker =
        world.spawn(from, Velocity{}, Actions{x, y}, Walker{0.1F}, Collider{0.4F});
    for (; ticks > 0; --ticks) rules.run(world, tick_seconds);
    return world.get<Position>(walker);
  }

  inlay::World world;
  inlay::Schedule rules;
};

TEST_F(Moving, IsSmoothNoFasterOnADiagonalAndStopsAtWalls) {
  EXPECT_FLOAT_EQ(walked({1.5F, 1.5F}, 127, 0, 3).x, 1.8F);
  EXPECT_NEAR(distance({1.5F, 1.5F}, walked({1.5F, 1.5F}, 1, 1, 1)), 0.1, 1e-5);
  EXPECT_NEAR(walked({1.5F, 1.5F}, 1, 0, 60).x, 3.6, 0.01);
}

TEST_F(Moving, SlidesRoundACornerButNotAlongAFlatWall) {
  EXPECT_GT(walked({1.5F, 2.2F}, 1, 0, 40).x, 3);
  const Position stopped = walked({1.5F, 2.5F}, 1, 0, 40);
  EXPECT_NEAR(stopped.x, 1.6, 0.01);
  EXPECT_EQ(stopped.y, 2.5F);
}

TEST_F(Moving, IsPushedOutOfAWallAndLeavesAnOccupiedTileOnlyOneWay) {
  EXPECT_LT(walked({2.3F, 2.5F}, 0, 0, 20).x, 1.61);
  world.edit_resource<TileMap>().set({2, 1}, Tile::occupied);
  EXPECT_GT(walked({2.5F, 1.5F}, 1, 0, 20).x, 3.5);
  EXPECT_GT(walked({3.5F, 1.5F}, -1, 0, 20).x, 3.39);
}

}  // namespace
}  // namespace kit
