#include <gmock/gmock.h>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace space {
struct TBodyComponent {
  ::Position position;
  int radius = 1;
};
struct TDepositComponent {
  game::Ore ore = game::Ore::iron;
  int tons = 500;
};
struct THabitatComponent {
  std::string title;
  bool open = false;
};
struct PlayerOwnedTag {};
struct KeyMap {
  std::map<std::string, std::string> keys;
};
}  // namespace space

namespace {

using inlay::Blueprint;
using inlay::Blueprints;
using space::TBodyComponent;

/// The text in UTF-16 and UTF-32, in both byte orders, with and without a byte order mark. A
/// surrogate in `text` is written as it is.
std::vector<std::string> wide_encodings_of(const std::u32string& text) {
  std::vector<std::string> all;
  for (int form = 0; form < 8; ++form) {
    const int width = (form & 1) != 0 ? 4 : 2;
    std::string& bytes = all.emplace_back();
    const auto put = [&](char32_t unit) {
      for (int i = 0; i < width; ++i)
        bytes += static_cast<char>(unit >> 8 * ((form & 2) != 0 ? width - 1 - i : i));
    };
    if ((form & 4) != 0) put(0xfeff);
    for (const char32_t code : text) {
      const bool is_pair = width == 2 && code > 0xffff;
      if (is_pair) put(0xd7c0 + (code >> 10));
      put(is_pair ? 0xdc00 + (code & 0x3ff) : code);
    }
  }
  return all;
}

class Blueprinting : public testing::Test {
 protected:
  static const inlay::Schema& schema() {
    static const inlay::Schema types = [] {
      inlay::Schema all = game::make_schema();
      all.add<TBodyComponent, space::TDepositComponent, space::THabitatComponent,
              space::PlayerOwnedTag, space::KeyMap, Mesh>();
      return all;
    }();
    return types;
  }

  /// What spawning all of a file's blueprints gives.
  static std::string outcome_of(std::string_view text) {
    Blueprints read(schema());
    read.add_text(text).value();
    inlay::World fresh;
    for (const std::string& name : read.names()) read.spawn(fresh, name);
    return town::text_of(fresh, schema());
  }

  std::vector<std::string> names_below(inlay::Entity root) {
    std::vector<std::string> names;
    for (const inlay::Entity entity : inlay::subtree(world, root))
      names.emplace_back(world.name(entity));
    return names;
  }

  const std::string sample = bytes_of(TESTS_FOLDER "io/files/space.xml");
  Blueprints things{schema()};
  inlay::World world;
  Folder folder;
};

TEST_F(Blueprinting, LoadsTheSample) {
  things = *Blueprints::load(schema(), TESTS_FOLDER "io/files/space.xml");
  const inlay::Entity settled = things.spawn(world, "settled comet");
  EXPECT_EQ(world.get<TBodyComponent>(settled).position, (Position{12.5F, -3.25F}));
  EXPECT_EQ(world.get<TBodyComponent>(settled).radius, 90);
  EXPECT_EQ(world.get<space::TDepositComponent>(settled).ore, game::Ore::ice);
  EXPECT_EQ(world.get<space::TDepositComponent>(settled).tons, 500);
  EXPECT_EQ(world.get<space::THabitatComponent>(settled).title, "Nový Brod; dock 1,5");
  EXPECT_TRUE(world.get<space::THabitatComponent>(settled).open);
  EXPECT_TRUE(world.kind(settled).has<space::PlayerOwnedTag>());
  EXPECT_EQ(world.get<TBodyComponent>(inlay::find_path(world, "beacon", settled)).position,
            (Position{0.5F, 2}));

  const inlay::Entity comet = things.spawn(world, "Comet", TBodyComponent{{3, 4}}, Frozen{});
  EXPECT_EQ(world.get<TBodyComponent>(comet).radius, 1);
  EXPECT_TRUE(world.has<Frozen>(comet));
  EXPECT_REFUSED(things.spawn(world, "comit"), "comit", "comet");
}

TEST_F(Blueprinting, ReadsOrdinaryVariantsAndJsonAlike) {
  std::string crlf;
  std::string utf16 = "\xff\xfe";
  const std::string latin1 = replaced(replaced(sample, "ý", "\xfd"), "UTF-8", "ISO-8859-1");
  for (const char letter : sample) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const char letter : replaced(latin1, "ISO-8859-1", "UTF-16")) utf16 += {letter, '\0'};
  std::string cased = replaced(sample, "<Property Name=\"Ore\" Value=\"Ice\"/>",
                               "<!-- c --><PROPERTY name='ORE'> iCE </PROPERTY>");
  cased = replaced(cased, "\"PlayerOwnedTag", "\"playerownedtag");
  const std::string json = R"({"Blueprints": [
    {"name": "settled comet", "extends": "comet", "components": {
      "TBodyComponent": {"radius": 90}, "PlayerOwnedTag": {},
      "THabitatComponent": {"title": "Nový Brod; dock 1,5", "open": true}},
     "children": [{"name": "beacon", "components": {"TBodyComponent": {"position.x": 0.5, "position.y": 2}}}]},
    {"name": "comet", "components": {
      "TBodyComponent": {"position": [12.5, "-3,25"], "radius": 40}, "TDepositComponent": {"ore": "Ice"}}}]})";
  for (const std::string& variant : {"\xef\xbb\xbf" + sample, crlf, utf16, latin1, cased, json}) {
    EXPECT_EQ(outcome_of(variant), outcome_of(sample));
  }
}

TEST_F(Blueprinting, ReadsEveryUnicodeEncoding) {
  const std::string expected = outcome_of(R"({"name": "a", "entity_name": "ý€😀"})");
  for (const char32_t* text :
       {UR"({"name": "a", "entity_name": "ý€😀"})", U"\n<Blueprint Name='a' EntityName='ý€😀'/>"}) {
    for (const std::string& bytes : wide_encodings_of(text)) EXPECT_EQ(outcome_of(bytes), expected);
  }
}

TEST_F(Blueprinting, ReadsDeclaredLatin1AndKeepsItsLines) {
  const std::string expected = outcome_of("<Blueprint Name='a' EntityName='ý'/>");
  for (const std::string name : {"'ISO-8859-1'", "\"iso-8859-1\"", "'Latin1'"}) {
    const std::string start = "<?xml version='1.0' encoding=" + name + "?>\n";
    EXPECT_EQ(outcome_of(start + "<Blueprint Name='a' EntityName='\xfd'/>"), expected);
    // Saved again as UTF-8, under its old declaration.
    EXPECT_EQ(outcome_of(start + "<Blueprint Name='a' EntityName='ý'/>"), expected);
    EXPECT_FAILS(things.add_text(start + "<Blueprint Name='" + std::string(99, '\xfd') +
                                 "'>\n<Wrong/>\n\n\n</Blueprint>"),
                 "the text:3: ");
  }
}

TEST_F(Blueprinting, RefusesInvalidTextWithItsLine) {
  EXPECT_FAILS(things.add_text("<Blueprint\n\nName='\xfd'/>"), "the text:3: ", "UTF-8");
  for (const char32_t wrong : {char32_t{0}, char32_t{0xd800}, char32_t{0xdc00}}) {
    for (const std::string& bytes :
         wide_encodings_of(std::u32string(U"<Blueprint\n\nName='") + wrong + U"'\n/>")) {
      EXPECT_FAILS(things.add_text(bytes), "the text:3: ", "UTF-8");
    }
  }
  for (const std::string& bytes : wide_encodings_of(U"<Blueprint Name='a'/>\n "))
    EXPECT_FAILS(things.add_text(bytes.substr(0, bytes.size() - 1)), "the text:2: ", "UTF-8");
  EXPECT_FAILS(things.add_text({"\xff\xfe\0\0<\0\0\0\0\0\x11\0", 12}), "the text:1: ", "UTF-8");
}

TEST_F(Blueprinting, ReportsEveryMistakeWithItsLineInOneLoad) {
  const auto path = folder.write("bad.xml", R"(<Blueprints>
<Blueprint Name="a"><Component Type="TBodyComponent">
  <Property Name="Radius" Value="1,000"/>
  <Property Name="Radios" Value="1"/>
  <Property Name="Position" Value="1; 2; 3"/></Component>
  <Component Type="Life" Value="12abc"/>
  <Component Type="Everything"><Property Name="items" Value="rope; 256"/>
  <Property Name="ore" Value="golf"/>
  <Property Name="owner" Value="nobody"/>
  <Property Name="low" Value="1"/><Property Name="LOW" Value="2"/></Component>
  <Component Type="Lift"/>
  <Component Type="life"/>
  <Componant/></Blueprint>
<Blueprint Name="a"/>
<Blueprint Name="b" Extends="c"/><Blueprint Name="c" Extends="b"/>
<Blueprint Name="d" Name="e"/>
<Blueprint Name="f" Extends="aa"/>
<Blueprint Name="g" Extends="a">stray</Blueprint>
</Blueprints>)");
  std::istringstream message(problem(things.add_file(path)));
  int number = 3;
  for (const char* cause : {"ambiguous", "\"radius\"", "expected 2 values", "12abc", "0 to 255",
                            "\"gold\"", "nobody", "twice", "\"Life\"", "twice", "\"Component\"",
                            "twice", "cycle", "twice", "\"aa\"", "text"}) {
    std::string line;
    std::getline(message, line);
    EXPECT_THAT(line, testing::StartsWith(path.string() + ':' + std::to_string(number++) + ": "));
    EXPECT_THAT(line, testing::HasSubstr(cause));
  }
  EXPECT_TRUE(message.eof());
  EXPECT_TRUE(things.names().empty());

  EXPECT_FAILS(things.add_text("<Blueprint Name='a'>\n<Children></Blueprint>"),
               "the text:2:", "not valid XML");
  EXPECT_FAILS(things.add_text("<Blueprint\nName='\xe9'/>"), "the text:2:", "UTF-8");
  for (const std::string code : {"0", "xD800", "x110000", "4294967361"}) {
    EXPECT_FAILS(things.add_text("<!-- &#0; --><Blueprint Name='&#233;&#xE9;'\nEntityName='a&#" +
                                 code + ";b'/>"),
                 "the text:2:", "does not name a character");
  }
  EXPECT_TRUE(things.add_text("<!-- &#0; --><Blueprint Name='&#233;&#xE9;'/>"));
  EXPECT_FAILS(things.add_text("{\"name\": \"a\",\n\"components\": {\"Life\": {\"points\": 1.5}}}"),
               "the text:2:", "1.5");
  EXPECT_FAILS(things.add_text("{\"name\": \"a\",\n\"name\": \"b\"}"), "the text:2:", "twice");
  EXPECT_FAILS(things.add_file(folder / "none.xml"), "none.xml", "No such file");
}

TEST_F(Blueprinting, RefusesWhatWouldBeTooDeepOrTooBig) {
  std::string nested = "<Blueprint Name='a'>";
  for (int i = 0; i < 5000; ++i) nested = "<Blueprint Name='a'><Children>" + nested;
  nested += "</Blueprint>";
  for (int i = 0; i < 5000; ++i) nested += "</Children></Blueprint>";
  EXPECT_FAILS(things.add_text(nested), "64 deep");

  std::string doubling = "<Blueprints><Blueprint Name='b40'/>";
  for (int i = 0; i < 40; ++i) {
    const std::string child = "<Blueprint Extends='b" + std::to_string(i + 1) + "'/>";
    doubling += "<Blueprint Name='b" + std::to_string(i) + "'><Children>" + child + child +
                "</Children></Blueprint>";
  }
  EXPECT_FAILS(things.add_text(doubling + "</Blueprints>"), "limit");
}

TEST_F(Blueprinting, SpawnsChildrenInFileOrderWithTheirOwnReferences) {
  things = *Blueprints::load(schema(), {folder.write("fleet.xml", R"(
    <Blueprint Name="flagship" Extends="ship" EntityName="flag"><Children>
      <Blueprint Name="aft"><Component Type="Life" Value="9"/></Blueprint>
      <Blueprint Name="bridge"/></Children></Blueprint>)"),
                                        folder.write("ship.xml", R"(
    <Blueprint Name="ship"><Component Type="Tree"><Property Name="owner" Value="zed/gun"/></Component><Children>
      <Blueprint Name="zed"><Children><Blueprint Name="gun">
        <Link Type="Likes" Target="aft" Value="close"/><Link Type="Targets" Target="../.."/></Blueprint></Children></Blueprint>
      <Blueprint Name="aft"><Component Type="Frozen"/></Blueprint></Children></Blueprint>)")});
  world.destroy(things.spawn(world, "ship"));
  world.on_add<game::Tree>([](inlay::World& same, inlay::Entity root) {
    EXPECT_EQ(inlay::subtree(same, root).size(), 5U);
  });
  for (const inlay::Entity root : things.spawn_many(world, "flagship", 3, Position{1, 1})) {
    EXPECT_THAT(names_below(root), testing::ElementsAre("flag", "zed", "gun", "aft", "bridge"));
    const inlay::Entity gun = inlay::find_path(world, "zed/gun", root);
    const inlay::Entity aft = inlay::find_path(world, "aft", root);
    EXPECT_EQ(world.get<game::Tree>(root).owner, gun);
    EXPECT_EQ(inlay::target<Targets>(world, gun), root);
    EXPECT_EQ(inlay::find_link<Likes>(world, gun, aft)->why, "close");
    EXPECT_TRUE(world.has<Frozen>(aft) && world.has<Health>(aft) && !world.has<Position>(aft));
  }
}

TEST_F(Blueprinting, GivesEachSpawnItsOwnValues) {
  things
      .add_text(R"(<Blueprint Name="player"><Component Type="KeyMap" Value='{keys: {jump: Space}}'/>
                     <Component Type="Mesh" Value="4"/></Blueprint>)")
      .value();
  const inlay::Entity first = things.spawn(world, "player");
  const inlay::Entity second = things.spawn(world, "player");
  world.edit<space::KeyMap>(first).keys["jump"] = "W";
  EXPECT_EQ(world.get<space::KeyMap>(second).keys.at("jump"), "Space");
  EXPECT_EQ(world.get<space::KeyMap>(things.spawn(world, "player")).keys.at("jump"), "Space");
  EXPECT_EQ(world.get<Mesh>(second).points, 4);
}

TEST_F(Blueprinting, TakesBlueprintsFromCodeAndSpawnsManyAsTheWorldDoes) {
  things.add(Blueprint("rock").with(Position{1, 2}).with(Health{3}).with<Frozen>()).value();
  things
      .add(Blueprint("pile")
               .extends("rock")
               .set("Position.y", 5)
               .with(Velocity{7, 8})
               .child(Blueprint("top").link("Targets", "..")))
      .value();
  EXPECT_FAILS(things.add(Blueprint("bad").set("Life.points", "many")), "Blueprint(\"bad\")",
               "Life.points");

  inlay::World plain;
  EXPECT_EQ(things.spawn_many(world, "rock", 200, Health{4}),
            plain.spawn_many(200, Position{1, 2}, Health{4}, Frozen{}));
  EXPECT_EQ(town::text_of(world), town::text_of(plain));
  const inlay::Entity pile = things.spawn(world, "pile");
  EXPECT_EQ(world.get<Position>(pile), (Position{1, 5}));
  EXPECT_EQ(world.get<Velocity>(pile).x, 7);
  EXPECT_EQ(inlay::sources<Targets>(world, pile).size(), 1U);
}

TEST_F(Blueprinting, AddsToOneCopyAloneAndKeepsNothingOfAnAddThatFails) {
  const auto radius = [&](const char* name) {
    return things.try_get<TBodyComponent>(name)->radius;
  };
  things.add(Blueprint("rock").set("TBodyComponent.radius", 5)).value();
  const Blueprints earlier = things;
  things.add(Blueprint("pebble").extends("ROCK")).value();
  EXPECT_FALSE(earlier.has("pebble"));
  EXPECT_EQ(radius("pebble"), 5);

  EXPECT_FALSE(things.add(Blueprint("moon").extends("planet")));
  EXPECT_FALSE(things.add(Blueprint("rock")));
  things.add(Blueprint("moon").extends("rock")).value();
  things.add(Blueprint("ROCK").set("TBodyComponent.radius", 9)).value();
  EXPECT_EQ(radius("moon"), 5);
  EXPECT_EQ(radius("pebble"), 9);
}

TEST_F(Blueprinting, LeavesNothingOfATreeWhoseCopyThrows) {
  int fuse = 100;
  things.add(Blueprint("mine").child(Blueprint("charge").with(Bomb(fuse)))).value();
  fuse = 2;
  EXPECT_THROW(things.spawn_many(world, "mine", 5), Explosion);
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Blueprinting, ReloadsAChangedFileAndKeepsTheOldOnABrokenEdit) {
  things.add_file(folder.write("space.xml", sample)).value();
  const auto radius = [&] {
    return world.get<TBodyComponent>(things.spawn(world, "comet")).radius;
  };
  EXPECT_FALSE(*things.reload());
  folder.write("space.xml", replaced(sample, "\"40\"", "\"4x\""));
  EXPECT_FAILS(things.reload(), "space.xml:8:", "4x");
  EXPECT_FALSE(*things.reload());
  EXPECT_EQ(radius(), 40);
  std::filesystem::remove(folder / "space.xml");
  EXPECT_FAILS(things.reload(), "No such file");
  folder.write("space.xml", replaced(sample, "\"40\"", "\"41\""));
  EXPECT_TRUE(*things.reload());
  EXPECT_EQ(radius(), 41);
}

TEST(BlueprintValues, CanBeReadWithoutASpawn) {
  Blueprints things(town::schema());
  things.add(Blueprint("rat").with(Health{3})).value();
  things.add(Blueprint("king rat").extends("rat")).value();
  EXPECT_EQ(things.try_get<Health>("king rat")->points, 3);
  EXPECT_EQ(things.try_get<Position>("rat"), nullptr);
  EXPECT_EQ(things.try_get<Health>("cat"), nullptr);
}

TEST(ReadText, GivesCleanTextOrNamesTheFile) {
  const Folder folder;
  EXPECT_EQ(*inlay::read_text(folder.write("a.map", "\xEF\xBB\xBF#\r\n.\r\n")), "#\n.\n");
  EXPECT_EQ(*inlay::read_text(folder.write("b.map", {"\xFF\xFE#\0\n\0", 6})), "#\n");
  EXPECT_FAILS(inlay::read_text(folder / "a.map", 4), "a.map");
}

TEST(ReadText, ReadsVeryShortFiles) {
  const Folder folder;
  for (const std::string text : {"", "#", "#.", "#.\n", "é", "€", "#..\n"}) {
    EXPECT_EQ(*inlay::read_text(folder.write("a.map", text)), text);
    EXPECT_EQ(*inlay::read_text(folder.write("a.map", "\xEF\xBB\xBF" + text)), text);
  }
  for (const std::string& bytes : wide_encodings_of(U"#."))
    EXPECT_EQ(*inlay::read_text(folder.write("a.map", bytes)), "#.");
  EXPECT_EQ(*inlay::read_text(folder.write("a.map", {"\xFE\xFF\0#", 4})), "#");
  EXPECT_EQ(*inlay::read_text(folder.write("a.map", {"\xFF\xFE\0\0", 4})), "");
  EXPECT_EQ(*inlay::read_text(folder.write("a.map", {"#\0-N", 4})), "#\xE4\xB8\xAD");
  EXPECT_EQ(*inlay::read_text(folder.write("a.map", {"\0#N-", 4})), "#\xE4\xB8\xAD");
}

TEST(ReadText, RefusesWhatItCannotDecode) {
  const Folder folder;
  EXPECT_FAILS(inlay::read_text(folder.write("a.map", "#\n\xfd")), "a.map:2: ");
}

TEST(JsonSave, LoadsFromEveryUnicodeEncoding) {
  inlay::World world;
  world.set_name(world.spawn(), "@");
  const Folder folder;
  inlay::save(world, town::schema(), folder / "a.json").value();
  const std::string ascii = bytes_of(folder / "a.json");
  std::u32string text(ascii.begin(), ascii.end());
  text.replace(text.find(U'@'), 1, U"ý€😀");
  std::vector<std::string> files = wide_encodings_of(text);
  files.push_back("\xEF\xBB\xBF" + replaced(ascii, "@", "ý€😀"));
  for (const std::string& bytes : files) {
    inlay::World loaded;
    inlay::load_bytes(loaded, town::schema(), bytes).value();
    EXPECT_TRUE(inlay::find_path(loaded, "ý€😀"));
  }
}

}  // namespace
