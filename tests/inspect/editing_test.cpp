// The calls behind the editors, and undoing what they change.

#include "inspect/inspected.hpp"

namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

struct Engine {
  float power = 1;
  int secret = 0;
  int serial = 7;
};
struct Alarm {};

/// Adds each node that has a path, by that path.
void add_nodes(const json& node, std::map<std::string, json>& nodes) {
  if (node.contains("path")) nodes[node["path"]] = node;
  for (const json& part : node.value("parts", json::array())) add_nodes(part, nodes);
}

class Editing : public Inspected {
 protected:
  std::map<std::string, json> nodes_of(const std::string& entity) {
    std::map<std::string, json> nodes;
    for (const json& held : get("entity?fields=true&id=" + entity)["components"])
      add_nodes(held["fields"], nodes);
    return nodes;
  }

  /// The error, or nothing.
  std::string change(const char* call, const std::string& field, const std::string& text) {
    const Reply reply = post(call, {{"id", id}, {"path", "Everything." + field}, {"text", text}});
    return reply.status == 200 ? "" : reply["error"].get<std::string>();
  }

  std::string text(const std::string& field) {
    return *inlay::property(world, town::schema(), hero, "Everything." + field)->text();
  }
};

TEST_F(Editing, EachTextThatIsShownWritesTheSameValueBack) {
  world.set(hero, town::awkward(hero));
  world.set(hero, game::Tree{{{{}, hero}}, {}});
  start();
  const std::string before = town::text_of(world);
  std::map<std::string, json> nodes = nodes_of(id);
  EXPECT_EQ(nodes["Everything.high"]["text"], "18446744073709551615");
  EXPECT_EQ(nodes["Everything.grid[1][0]"]["text"], "-32768");
  EXPECT_EQ(nodes["Everything.prices[\"gold\"]"]["text"], "3");
  EXPECT_EQ(nodes["Everything.layers"]["form"], "flags");
  EXPECT_EQ(nodes["Everything.items[0].name"]["is_json"], true);
  ASSERT_GT(nodes.size(), 50U);
  for (const auto& [path, node] : nodes) {
    if (!node.contains("text")) continue;
    const char* const form = node.contains("is_json") ? "json" : "text";
    EXPECT_EQ(post("set", {{"id", id}, {"path", path}, {form, node["text"]}}).text, "{}") << path;
    ASSERT_EQ(town::text_of(world), before) << path;
  }
}

TEST_F(Editing, GivesHintsAndMarksDeadHandles) {
  schema.add<Engine>()
      .range("power", 0, 2.5)
      .description("power", "In watts.")
      .hidden("secret")
      .read_only("serial");
  const inlay::Entity gone = world.spawn();
  world.destroy(gone);
  world.set(hero, Engine{});
  world.set(hero, game::Tree{{{{}, hero}}, gone});
  start({}, schema);
  std::map<std::string, json> nodes = nodes_of(id);
  EXPECT_EQ(nodes["Engine.power"]["range"], json::array({"0", "2.5"}));
  EXPECT_EQ(nodes["Engine.power"]["description"], "In watts.");
  EXPECT_EQ(nodes["Engine.serial"]["read_only"], true);
  EXPECT_FALSE(nodes.contains("Engine.secret"));
  EXPECT_EQ(nodes["Tree.owner"]["dead"], true);
  EXPECT_FALSE(nodes["Tree.branches[0].owner"].contains("dead"));
}

TEST_F(Editing, SaysHowLongACutListIs) {
  game::Everything all;
  all.queue.resize(5000);
  world.set(hero, all);
  start();
  const json queue = nodes_of(id)["Everything.queue"];
  EXPECT_EQ(queue["size"], 5000);
  EXPECT_EQ(queue["parts"].size(), 200U);
}

TEST_F(Editing, InsertsAndErasesParts) {
  world.set(hero, game::Everything{});
  start();
  const std::array<const char*, 4> cases[] = {
      {"insert", "queue", "4", "[4]"},
      {"insert", "queue", "", "[4, 0]"},
      {"erase", "queue", "0", "[0]"},
      {"insert", "items", "axe; 2", R"([{name: "axe", count: 2}])"},
      {"insert", "flags", "true", "[true]"},
      {"insert", "prices", "tin", R"({"tin": 0})"},
      {"insert", "prices", R"("a b")", R"({"a b": 0, "tin": 0})"},
      {"erase", "prices", R"("tin")", R"({"a b": 0})"},
      {"insert", "seams", "1; 2", "[[{first: 1, second: 2}, ice]]"},
      {"erase", "seams", "{first: 1, second: 2}", "[]"},
      {"insert", "seen", "9", "[9]"},
      {"erase", "seen", "9", "[]"},
      {"insert", "held", "", R"({name: "", count: 1})"},
      {"insert", "prize", "Item", R"({Item: {name: "", count: 1}})"}};
  for (const auto& [call, field, given, expected] : cases) {
    EXPECT_EQ(change(call, field, given), "");
    EXPECT_EQ(text(field), expected);
  }
  EXPECT_THAT(change("insert", "queue", "many"), HasSubstr("Everything.queue: expected a whole"));
  EXPECT_THAT(change("erase", "queue", "1"), HasSubstr("nothing at"));
  EXPECT_THAT(change("insert", "prices", "a b"), HasSubstr("twice"));
  EXPECT_THAT(change("insert", "prize", "Gem"), HasSubstr("no alternative"));
  EXPECT_THAT(change("insert", "mass", "1"), HasSubstr("not a list"));
}

TEST_F(Editing, OffersOnlyComponents) {
  schema.add<Engine>();
  schema.add<Alarm>().usage(inlay::Usage::event);
  start({}, schema);
  const json components = get("types")["components"];
  for (const char* name : {"Position", "Engine", "inlay::Disabled"})
    EXPECT_THAT(components, Contains(name));
  for (const char* name : {"Gate", "Rumour", "Alarm", "Likes", "inlay::Time"})
    EXPECT_THAT(components, Not(Contains(name)));
  post("add", {{"id", id}, {"component", "inlay::Disabled"}});
  EXPECT_TRUE(nodes_of(id).contains("inlay::Disabled"));
  EXPECT_EQ(get("entities?search=hero&with=inlay::Disabled")["total"], 1);
}

TEST_F(Editing, ObserversSeeASpawnInItsPlace) {
  inlay::Blueprints blueprints(town::schema());
  blueprints.add(inlay::Blueprint("hive").with(Health{4})).value();
  float seen = 0;
  const auto observer = world.on_add<Health>(
      [&](inlay::World& own, inlay::Entity entity) { seen = own.get<Position>(entity).y; });
  start({.blueprints = &blueprints});
  const json place = {{"field", "Position"}, {"x", 3}, {"y", -4.5}};
  EXPECT_EQ(post("spawn", place).status, 200);
  EXPECT_EQ(post("spawn?blueprint=hive", place).status, 200);
  EXPECT_EQ(seen, -4.5F);
  EXPECT_EQ(get("blueprints")["blueprints"], json::array({"hive"}));
}

TEST_F(Editing, SaysWhatADestroyWouldTake) {
  schema.add<DockedAt>();
  for (int i = 0; i < 150; ++i) inlay::set_parent(world, world.spawn(), hero);
  inlay::link<DockedAt>(world, world.spawn(), list(inlay::children(world, hero))[0]);
  inlay::link<Targets>(world, world.spawn(), hero);
  start({}, schema);
  EXPECT_EQ(get("dependents?id=" + id)["total"], 151);
  EXPECT_EQ(get("entity?id=" + id)["child_count"], 150);
  const std::size_t before = world.size();
  post("destroy", {{"id", id}});
  EXPECT_EQ(world.size(), before - 152);
}

TEST_F(Editing, UndoesEachEditInTurn) {
  start();
  step(0);
  std::vector<std::string> before = {town::text_of(world)};
  post("set", {{"id", id}, {"path", "Position.x"}, {"text", "5"}});
  step(3);
  before.push_back(town::text_of(world));
  post("sql", {{"sql", "DELETE FROM Citizen"}});
  before.push_back(town::text_of(world));
  post("destroy", {{"id", id}});
  // Neither of these changes anything.
  post("set", {{"id", id}, {"path", "Position.x"}, {"text", "5"}});
  post("sql", {{"sql", "DELETE FROM Citizen"}});
  EXPECT_EQ(get("status")["undo"].back()["change"], "destroy " + id);
  for (; !before.empty(); before.pop_back()) {
    post("undo");
    EXPECT_EQ(town::text_of(world), before.back());
    EXPECT_EQ(get("status")["ticks"].back(), tick());
  }
  EXPECT_THAT(post("undo").text, HasSubstr("nothing to undo"));
}

TEST_F(Editing, RedoesUntilTheGameMovesOn) {
  start();
  for (const char* name : {"first", "second"}) {
    post("rename", {{"id", id}, {"name", name}});
    step(2);
  }
  const std::string latest = town::text_of(world);
  for (const char* call : {"undo", "undo", "redo", "redo"}) EXPECT_EQ(post(call).status, 200);
  EXPECT_EQ(town::text_of(world), latest);
  post("undo");
  EXPECT_EQ(world.name(hero), "first");
  step();
  EXPECT_THAT(post("redo").text, HasSubstr("nothing to redo"));
}

TEST_F(Editing, ReportsWhatAnObserverThrows) {
  const auto observer = world.on_add<Frozen>(
      [](inlay::World&, inlay::Entity) { throw std::runtime_error("too cold"); });
  start();
  EXPECT_THAT(post("add", {{"id", id}, {"component", "Frozen"}}).text, HasSubstr("too cold"));
}

}  // namespace
