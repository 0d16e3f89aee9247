// The code of a game's own types runs only on the game's thread.

#include <atomic>
#include <thread>

#include "inspect/inspected.hpp"

namespace {

using testing::HasSubstr;

const std::thread::id game_thread = std::this_thread::get_id();
std::atomic<int> calls_elsewhere = 0;

void note_call() { calls_elsewhere += std::this_thread::get_id() == game_thread ? 0 : 1; }

struct Texture {
  explicit Texture(std::string own) : path(std::move(own)) { note_call(); }
  Texture(const Texture& other) : path(other.path) { note_call(); }
  Texture& operator=(const Texture&) = default;
  ~Texture() { note_call(); }
  std::string path;
};
struct Sprite {
  Texture texture{"none"};
};
struct Unique {
  std::unique_ptr<int> number = std::make_unique<int>(5);
};

class UserCode : public Inspected, public testing::WithParamInterface<bool> {
 protected:
  UserCode() {
    calls_elsewhere = 0;
    schema.add<Sprite>().as<std::string>(
        [](const Sprite& sprite) { return note_call(), sprite.texture.path; },
        [](std::string path) { return Sprite{Texture(std::move(path))}; });
    schema.add<Unique>().as<int>(
        [](const Unique& unique) { return note_call(), *unique.number; },
        [](int number) { return note_call(), Unique{std::make_unique<int>(number)}; });
    world.set(hero, Sprite{Texture("a.png")});
    world.set_resource(Sprite{Texture("sky.png")});
    // Then the world cannot be copied, and its states are kept as saves.
    if (GetParam()) world.set(hero, Unique{});
  }
};

TEST_P(UserCode, RunsOnlyOnTheGamesThread) {
  start({.history_bytes = 1}, schema);
  for (const std::string path : {"b.png", "c.png", "d.png"}) {
    step(1);
    EXPECT_EQ(post("sql", {{"sql", "UPDATE Sprite SET value = '" + path + "'"}})["changed"], 1);
    EXPECT_EQ(world.get<Sprite>(hero).texture.path, path);
    for (const std::string& call : {"entity?id=" + id, "entity?fields=true&id=" + id,
                                    "diff?from=" + std::to_string(tick() - 1)})
      EXPECT_THAT(get(call).text, HasSubstr(path)) << call;
    EXPECT_EQ(post("sql", {{"sql", "SELECT value FROM Sprite"}})["rows"][0][0], path);
    EXPECT_EQ(post("series", {{"sql", "SELECT length(value) FROM Sprite"}})["points"][0]["value"],
              5);
    EXPECT_THAT(get("resources").text, HasSubstr("sky.png"));
    for (const char* call :
         {"save", "types", "entities?search=sprite", "map?field=Position", "memory"})
      EXPECT_EQ(get(call).status, 200) << call;
  }
  post("undo");
  EXPECT_EQ(world.get<Sprite>(hero).texture.path, "c.png");
  inspector.reset();
  EXPECT_EQ(calls_elsewhere, 0);
}

TEST_P(UserCode, PlainTypesAreReadWithoutTheGame) {
  start({}, schema);
  get("status");
  is_updating = false;
  EXPECT_EQ(post("sql",
                 {{"sql",
                   "SELECT y FROM Position JOIN entities ON id = entity WHERE name LIKE '%hero%'"}})
                ["rows"][0][0],
            2);
  for (const char* call : {"entities", "map?field=Position", "types", "status"})
    EXPECT_EQ(get(call).status, 200) << call;
}

TEST_P(UserCode, ConvertersMayBeAllowedOnAnyThread) {
  start({.converters_on_any_thread = true}, schema);
  get("status");
  is_updating = false;
  EXPECT_THAT(get("entity?id=" + id).text, HasSubstr("a.png"));
}

INSTANTIATE_TEST_SUITE_P(Kept, UserCode, testing::Bool(),
                         [](const auto& each) { return each.param ? "AsSaves" : "AsSnapshots"; });

}  // namespace
