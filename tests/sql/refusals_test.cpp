// What each reader does when the `from` of a type that is described with `as` refuses a value.

#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include <new>
#include <stdexcept>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

struct Picture {
  std::string file = "blank.png";
};
struct Album {
  std::vector<Picture> pages;
  Picture cover;
};
class Share {
 public:
  explicit Share(int percent) : percent_(percent) {
    if (percent > 100) throw std::out_of_range("more than the whole");
  }
  [[nodiscard]] int percent() const { return percent_; }

 private:
  int percent_;
};
struct Stake {
  Share share;
  std::string holder;
};
struct Ends {
  int low = 0;
  int high = 0;
};
struct Interval {
  Ends ends;
};
struct Window {
  Interval open;
};

class ARefusedValue : public testing::Test {
 protected:
  ARefusedValue() {
    schema.add<Album, Stake, Window>();
    schema.add<Picture>().as<std::string>(
        [](const Picture& picture) { return picture.file; },
        [this](std::string file) { return open(std::move(file)); });
    schema.add<Share>("Share").as<int>([](const Share& share) { return share.percent(); },
                                       [](int percent) { return Share(percent); });
    schema.add<Interval>().as<Ends>([](const Interval& interval) { return interval.ends; },
                                    [](Ends ends) {
                                      if (ends.low > ends.high)
                                        throw std::domain_error("it is reversed.");
                                      return Interval{ends};
                                    });
  }

  std::optional<Picture> open(std::string file) {
    if (file == "huge.png") throw std::bad_alloc();
    if (file == "lost.png" || opens_left-- == 0) throw std::runtime_error("no such file");
    if (file.starts_with("unsold")) return std::nullopt;
    return Picture{std::move(file)};
  }

  inlay::Result<inlay::SqlRows> run(const std::string& statement) {
    return inlay::Sql(world, schema).run(statement);
  }

  int opens_left = 1000;
  inlay::Schema schema;
  inlay::World world;
  inlay::Entity first = world.spawn(Album{}, Window{}, Stake{Share(5), "Ann"});
  inlay::Entity second = world.spawn(Album{}, Window{}, Stake{Share(6), "Bo"});
  Folder folder;
};

TEST_F(ARefusedValue, GivesAnEditTheMessageThatWasThrown) {
  const std::string before = town::text_of(world, schema);
  const auto set = [&](const char* path, const inlay::Value& value) {
    return inlay::property(world, schema, first, path)->set(value);
  };
  EXPECT_EQ(std::string(set("Album.cover", "lost.png").error().what()),
            "Album.cover: expected a Picture, not \"lost.png\": no such file.");
  EXPECT_TRUE(std::string(set("Window.open.low", 3).error().what()).ends_with(": it is reversed."));
  for (const char* statement :
       {"UPDATE Album SET cover = 'lost.png'", "UPDATE Album SET pages = '[\"lost.png\"]'",
        "UPDATE Stake SET share = 101", "UPDATE Window SET open_low = 1"}) {
    EXPECT_FALSE(run(statement)) << statement;
  }
  EXPECT_FAILS(run("REPLACE INTO Stake SELECT entity, 101, 'Cy' FROM Album"), "Stake.share",
               "more than the whole");
  EXPECT_EQ(town::text_of(world, schema), before);
}

TEST_F(ARefusedValue, FailsABlueprintAndItsReload) {
  const auto text = [](const std::string& file) {
    return "<Blueprint Name='a'><Component Type='Album'><Property Name='cover' Value='" + file +
           "'/></Component></Blueprint>";
  };
  inlay::Blueprints blueprints(schema);
  const auto added = blueprints.add_text(text("lost.png"));
  EXPECT_FAILS(added, "Album.cover", "no such file");
  blueprints.add_file(folder.write("a.xml", text("a.png"))).value();
  folder.write("a.xml", text("lost.png"));
  const auto reloaded = blueprints.reload();
  EXPECT_FAILS(reloaded, "no such file");
}

TEST_F(ARefusedValue, IsNamedByEveryLoadWithItsPlace) {
  const auto expect_refusals = [&](const std::string& place, const std::string& value) {
    inlay::World loaded;
    const auto binary = inlay::load_bytes(loaded, schema, *inlay::save_bytes(world, schema));
    EXPECT_FAILS(binary, place, value);
    inlay::export_sqlite(world, schema, folder / "w.sqlite").value();
    const auto imported = inlay::import_sqlite(loaded, schema, folder / "w.sqlite");
    EXPECT_FAILS(imported, place, value);
    EXPECT_LT(std::string(binary.error().what()).size(), 200U);
    EXPECT_FALSE(inlay::load_bytes(loaded, schema, town::text_of(world, schema)));
    EXPECT_EQ(loaded.size(), 0U);
  };
  const std::string place = "entity " + to_string(second) + ": ";
  world.edit<Album>(second).pages = {{"a.png"}, {"lost.png"}};
  expect_refusals(place + "Album.pages[1]: ", "not \"lost.png\": no such file.");
  world.edit<Album>(second) = {{}, {"unsold" + std::string(500, 'x')}};
  expect_refusals(place + "Album.cover: ", "not \"unsoldxxx");
  world.edit<Album>(second) = {};
  world.edit<Window>(second).open.ends = {7, 2};
  expect_refusals(place + "Window.open: ", "low: 7");
  world.edit<Window>(second) = {};
  world.set_resource(Album{{}, {"lost.png"}});
  expect_refusals("Album.cover: ", "lost.png");
}

TEST_F(ARefusedValue, IsNamedInATypeWithNoDefaultConstructor) {
  inlay::Schema stricter;
  stricter.add<Stake>();
  stricter.add<Share>("Share").as<int>([](const Share& share) { return share.percent(); },
                                       [](int percent) { return Share(percent * 20); });
  inlay::World stakes;
  stakes.spawn(Stake{Share(5), "Ann"});
  const inlay::Entity large = stakes.spawn(Stake{Share(6), "Bo"});
  const std::string expected =
      "entity " + to_string(large) + ": Stake.share: expected a Share, not 6: more than the whole.";
  EXPECT_FAILS(inlay::load_bytes(world, stricter, *inlay::save_bytes(stakes, stricter)), expected);
  inlay::export_sqlite(stakes, stricter, folder / "w.sqlite").value();
  EXPECT_FAILS(inlay::import_sqlite(world, stricter, folder / "w.sqlite"), expected);
}

TEST_F(ARefusedValue, IsReportedEvenIfItWasAcceptedOnTrial) {
  world.remove<Album>(second);
  for (const char* statement :
       {"UPDATE Album SET cover = 'a.png'",
        "REPLACE INTO Album (entity, cover) SELECT entity, 'a.png' FROM Album",
        R"(INSERT INTO resources VALUES ('Picture', '"a.png"'))"}) {
    opens_left = 1;
    const auto done = run(statement);
    EXPECT_FAILS(done, "accepted and then refused", "no such file");
  }
  opens_left = 1;
  const auto added = inlay::add_component(world, schema, second, "Picture", "a.png");
  EXPECT_FAILS(added, "no such file");
  EXPECT_FALSE(world.has<Picture>(second));
}

TEST_F(ARefusedValue, IsNotWhatRunningOutOfMemoryMeans) {
  EXPECT_THROW(
      static_cast<void>(inlay::property(world, schema, first, "Album.cover")->set("huge.png")),
      std::bad_alloc);
}

}  // namespace
