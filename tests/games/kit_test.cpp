#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "kit/keys.hpp"
#include "kit/map_file.hpp"

namespace kit {
namespace {

TileMap read_map(std::string_view text, const std::string& source = "m") {
  return parse_map(text, source, [](const std::string& name) { return name == "medkit"; });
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
"tilesets": [{"firstgid": 1, "tiles": [{"id": 6.0, "type": "Crate"}]}], "layers": [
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
      {changed("\"firstgid\": 1", "\"firstgid\": 1e300"),
       "m:2: expected a tile's ID for \"firstgid\""},
      {changed("\"gid\": 3", "\"gid\": 3, \"gid\": 4"), "m:5: \"gid\" is given twice"},
      {changed("Walls", "Decor"), "m:4: the layer \"Decor\" has tiles of no known kind"},
      {changed("[1, 1, 1, 1, 1, 1, 1, 1]", "\"AQAA\""), "CSV"},
      {changed("\"x\": 40", "\"x\": null"), "m:6: expected a number for \"x\""},
      {changed("Gate", "Grate"), "m:6: the object \"Grate\""},
      {changed("\"x\": 40", "\"x\": 400"), "outside"},
      {changed("4,", "4000000000,"), "m:1: width is from 1 to 256"},
      {changed("16,", "\"big\","), "m:1: expected a number for \"tilewidth\", not \"big\""},
      {"{\"a\":" + std::string(9000, '['), "32 deep"}};
  for (const auto& each : cases)
    EXPECT_THAT([&] { static_cast<void>(read_map(each.first)); }, fails_with(each.second));
}

/// The parts of a Tiled map of 5 by 4 cells of 16 pixels, in one of its two syntaxes. Attributes
/// are written as `name=value`, with spaces between them.
class TiledMaps : public testing::TestWithParam<bool> {
 protected:
  using Parts = std::vector<std::string>;

  TiledMaps() { create_directories(folder / "sets"); }
  ~TiledMaps() override { remove_all(folder); }

  static bool is_xml() { return GetParam(); }

  static std::string joined(const Parts& parts) {
    std::string text;
    for (const std::string& part : parts) {
      if (!part.empty()) text += (text.empty() || is_xml() ? "" : ",") + part;
    }
    return text;
  }

  /// In JSON, the tag is left out.
  static std::string element(const std::string& tag, const std::string& attributes,
                             Parts inner = {}) {
    std::string head;
    for (const std::string& each : split(attributes, ' ')) {
      if (each.empty()) continue;
      const Parts pair = split(each, '=');
      const bool is_flag = pair[0] == "visible" || pair[0] == "infinite";
      const std::string json = is_flag ? (pair[1] == "1" ? "true" : "false")
                               : pair[1].find_first_not_of("-.0123456789") == std::string::npos
                                   ? pair[1]
                                   : '"' + pair[1] + '"';
      if (is_xml()) head += ' ' + pair[0] + "=\"" + pair[1] + '"';
      if (!is_xml()) inner.push_back('"' + pair[0] + "\": " + json);
    }
    return is_xml() ? "\n<" + tag + head + '>' + joined(inner) + "</" + tag + '>'
                    : "\n{" + joined(inner) + '}';
  }

  static std::string list(const std::string& key, const Parts& items) {
    return is_xml() ? joined(items) : '"' + key + "\": [" + joined(items) + ']';
  }

  static std::string layer(const std::string& tag, const std::string& attributes,
                           const std::string& inner) {
    const std::string type = tag == "layer" ? "tilelayer" : tag;
    return element(tag, attributes + (is_xml() ? "" : " type=" + type), {inner});
  }

  /// Its second row starts with these IDs, and the rest is empty.
  static std::string tiles(const std::string& attributes, std::string ids) {
    for (std::size_t count = split(ids, ',').size(); count < 15; ++count) ids += ",0";
    ids = "0,0,0,0,0,\n" + ids;
    return layer("layer", attributes,
                 is_xml() ? element("data", "encoding=csv", {ids}) : list("data", {ids}));
  }

  static std::string object(const std::string& attributes, const std::string& layer_attributes = "",
                            const std::string& shape = "") {
    return layer("objectgroup", layer_attributes,
                 list("objects", {element("object", attributes, {shape})}));
  }

  static std::string group(const std::string& attributes, const Parts& layers) {
    return layer("group", attributes, list("layers", layers));
  }

  /// From ID 1: a wall, a crate, a medkit, and tiles of no class.
  static std::string tileset(const std::string& attributes, const std::string& offset = "") {
    const std::string key = is_xml() ? "" : "\"tileoffset\": ";
    return element(
        "tileset", attributes,
        {offset.empty() ? "" : key + element("tileoffset", offset),
         list("tiles", {element("tile", "id=0 type=wall"), element("tile", "id=1 class=Crate"),
                        element("tile", "id=2 type=medkit")})});
  }

  /// All that is not floor, each with its x and y.
  [[nodiscard]] std::string read(const Parts& layers,
                                 const Parts& tilesets = {tileset("firstgid=1")},
                                 const std::string& attributes = "") const {
    const TileMap map =
        read_map(element("map", "width=5 height=4 tilewidth=16 tileheight=16 " + attributes,
                         {list("tilesets", tilesets), list("layers", layers)}),
                 (folder / "level").string());
    std::string text;
    for (int i = 0; i < 20; ++i) {
      const Cell cell{i % 5, i / 5};
      if (!map.is_solid(cell)) continue;
      text += (map.at(cell) == Tile::wall ? " #" : " +") + std::to_string(cell.x) +
              std::to_string(cell.y);
    }
    return trimmed(text + describe(map).substr(22));
  }

  void expect_refusal(const char* words, const Parts& layers, const Parts& tilesets = {},
                      const std::string& attributes = "") const {
    EXPECT_THAT([&] { static_cast<void>(read(layers, tilesets, attributes)); }, fails_with(words));
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                 ("inlay-maps-" + std::to_string(std::random_device()()));
};

INSTANTIATE_TEST_SUITE_P(XmlAndJson, TiledMaps, testing::Bool());

TEST_P(TiledMaps, TakeClassesFromTilesAndThenFromLayers) {
  EXPECT_EQ(read({tiles("name=Ground", "1,2,3,4")}), "#01 +11 medkit21");
  EXPECT_EQ(read({tiles("name=Level class=walls", "4,2147483650")}), "#01 +11");
  EXPECT_EQ(read({object("gid=3 name=first x=16 y=16")}), "medkit10");
  EXPECT_EQ(read({object("gid=3 type=gate x=16 y=16")}), "gate10");
  EXPECT_EQ(read({object("gid=1 name=Player x=16 y=16")}), "player10");
}

TEST_P(TiledMaps, ReadTheTilesetsThatTheyUseFromBesideThemselves) {
  std::ofstream(folder / "sets/own") << "\xef\xbb\xbf" << tileset("tilewidth=16");
  std::ofstream(folder / "other.tsx") << R"(<tileset><tile id="1" type="wall"/></tileset>)";
  std::ofstream(folder / "old.json") << R"({"tilewidth": 16, "tiles": {"0": {"type": "crate"}}})";
  EXPECT_EQ(read({tiles("name=Ground", "1,3,11,12,21")},
                 {element("tileset", "firstgid=1 source=sets/own"),
                  element("tileset", "firstgid=11 source=sets/../other.tsx"),
                  element("tileset", "firstgid=21 source=old.json"),
                  element("tileset", "firstgid=31 source=unused")}),
            "#01 #31 +41 medkit11");

  const auto refused = [&](const std::string& source, const char* words) {
    expect_refusal(words, {tiles("name=Ground", "1")},
                   {element("tileset", "firstgid=1 source=" + source)});
  };
  refused("missing.tsx", "\"Embed tilesets\"");
  refused("sets", "level:3: the tileset \"sets\" is not a file");
  std::ofstream(folder / "bad") << element("map", "type=map");
  refused("bad", "holds no tileset");
  std::ofstream(folder / "bad") << tileset("tilewidth=16 objectalignment=middle");
  refused("bad", "\"middle\" is not an object alignment");
  resize_file(folder / "bad", (16 << 20) + 1);
  refused("bad", "limit of 16 MiB");
}

TEST_P(TiledMaps, PlaceAnObjectWhereTiledDrawsItsMiddle) {
  const std::string medkit = "gid=3 x=32 y=32 width=16 height=16";
  EXPECT_EQ(read({object(medkit)}), "medkit21");
  EXPECT_EQ(read({object(medkit + " rotation=90")}), "medkit22");
  EXPECT_EQ(read({object(medkit + " rotation=-180")}), "medkit12");
  EXPECT_EQ(read({object(medkit)}, {tileset("firstgid=1 objectalignment=topright")}), "medkit12");
  EXPECT_EQ(read({object(medkit + " rotation=180")}, {tileset("firstgid=1 objectalignment=top")}),
            "medkit21");
  EXPECT_EQ(read({group("offsetx=32", {object(medkit, "offsetx=-16 offsety=20.5")})}), "medkit32");
  // The tileset's offset is scaled and rotated with the object.
  const std::string small = tileset("firstgid=1 tilewidth=8 tileheight=8", "x=8 y=0");
  EXPECT_EQ(read({object(medkit)}, {small}), "medkit31");
  EXPECT_EQ(read({object(medkit + " rotation=90")}, {small}), "medkit23");

  EXPECT_EQ(read({object("type=gate x=32 y=32 width=40 height=8 rotation=270")}), "gate20");
  const std::string triangle =
      is_xml() ? R"(<polygon points="0,0 40,0 40,-40"/>)"
               : list("polygon",
                      {element("", "x=0 y=0"), element("", "x=40 y=0"), element("", "x=40 y=-40")});
  EXPECT_EQ(read({object("type=gate x=32 y=32", "", triangle)}), "gate30");
}

TEST_P(TiledMaps, MoveTilesByTheOffsetsOfLayersGroupsAndTilesets) {
  EXPECT_EQ(read({group("offsety=16", {tiles("offsetx=30 offsety=3", "1,2")})}), "#22 +32");
  EXPECT_EQ(read({tiles("", "1")}, {tileset("firstgid=1", "x=16 y=-16")}), "#10");
  const char* const large = "firstgid=1 tilewidth=32 tileheight=48";
  EXPECT_EQ(read({tiles("", "1")}, {tileset(large)}), "#01");
  EXPECT_EQ(read({tiles("", "1")}, {tileset(large, "x=-8 y=16")}), "#01");
  EXPECT_EQ(
      read({tiles("", "1")}, {tileset(large + std::string(" tilerendersize=grid"), "x=32 y=48")}),
      "#12");
  expect_refusal("a tile at 0, 1 that an offset moves outside",
                 {tiles("name=Walls offsetx=-16", "1")});
}

TEST_P(TiledMaps, LeaveOutWhatIsHidden) {
  EXPECT_EQ(read({tiles("visible=1", "1"), tiles("visible=0", "0,1"),
                  group("visible=0", {tiles("visible=1", "0,0,1")}), object("type=gate visible=0"),
                  object("type=note", "visible=0")}),
            "#01");
}

TEST_P(TiledMaps, NameTheOptionThatHelpsWithWhatTheyRefuse) {
  expect_refusal("level:4: an object comes from the template \"kit.tx\"",
                 {object("template=kit.tx")});
  expect_refusal("\"Detach templates\"", {object("template=kit.tx type=gate")});
  expect_refusal("Infinite", {}, {}, "infinite=1");
  expect_refusal("Orientation", {}, {}, "orientation=isometric");
  expect_refusal("Tile Layer Format",
                 {is_xml() ? layer("layer", "", element("data", "encoding=base64", {"AQAA"}))
                           : layer("layer", "encoding=base64 data=AQAA", "")});
  expect_refusal("expected a number for \"x\"", {object("type=gate x=1,024")});
  expect_refusal("\"X\" is given twice", {object("type=gate x=1 X=2")});
  expect_refusal("no visible layer", {tiles("visible=0", "1")});
  EXPECT_THAT([] { static_cast<void>(read_map(tileset("type=tileset"))); },
              fails_with("not a Tiled map"));
}

TEST(Maps, RefuseBrokenXml) {
  std::string deep;
  for (int i = 0; i < 9000; ++i) deep.insert(0, "<group>").append("</group>");
  const std::pair<std::string, const char*> cases[] = {
      {"<map>\n<layer>\n</map>", "m:3: it is not valid XML"},
      {"<map/>\n<map/>", "m:2: it has a second root"},
      {deep, "32 deep"}};
  for (const auto& each : cases)
    EXPECT_THAT([&] { static_cast<void>(read_map(each.first)); }, fails_with(each.second));
}

TEST(Keys, MayBeTheMarksThatSeparateThemAndStartComments) {
  const std::pair<const char*, std::vector<std::string>> lists[] = {
      {R"(";", ",","#" , "Keypad ,", W ; "A")", {";", ",", "#", "Keypad ,", "W"}},
      {" ;", {";"}},
      {" , \r", {","}},
      {", # comma", {","}},
      {"#, W, ;", {"#", "W", ";"}},
      {"=", {"="}},
      {"\xc2\xa0Right\xc2\xa0Shift", {"Right Shift"}},
      {"W;", {"W"}},
      {"W,", {"W"}},
      {"W, # or S, once", {"W"}},
      {"; none", {}},
      {";; none", {}},
      {"", {}}};
  for (const auto& [list, keys] : lists)
    EXPECT_EQ(parse_keys(std::string("up =") + list, "k")[0].keys.at("up"), keys) << list;

  const std::pair<const char*, const char*> refused[] = {
      {"W, , S", "k:1: it is not clear whether ',' is a key"},
      {"W, ,", "in quotes"},
      {", W", "in quotes"},
      {"# ; hash", "whether '#' is a key"},
      {"\";", "between two quotes"},
      {"\"\"", "between two quotes"},
      {"\";\" W", "expected a comma"}};
  for (const auto& each : refused) {
    EXPECT_THAT([&] { static_cast<void>(parse_keys(std::string("up = ") + each.first, "k")); },
                fails_with(each.second));
  }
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
