// What can be a field, through saves, hashes, properties, blueprints, clones and SQL.

#include <bitset>
#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "sql/round_trip.hpp"

namespace fields {

using inlay::Blueprint;
using inlay::Entity;
using testing::HasSubstr;
using namespace std::chrono_literals;

class Fields : public testing::Test {
 protected:
  std::string text(std::string_view path) const { return text_at(world, schema, entity, path); }
  void set(std::string_view path, std::string_view value) {
    property(world, schema, entity, path).value().set_text(value).value();
  }
  std::string sql(std::string_view statement) {
    return answer_of(inlay::Sql(world, schema).run(statement).value());
  }
  Entity spawn(const Blueprint& blueprint) {
    inlay::Blueprints things(schema);
    things.add(blueprint).value();
    return things.spawn(world, "thing");
  }
  std::string mistakes() const {
    const inlay::Result<void> checked = schema.check(world);
    return checked ? "" : checked.error().what();
  }

  inlay::Schema schema;
  inlay::World world;
  Entity entity = world.spawn();
};

struct Standard {
  std::chrono::milliseconds delay{};
  std::chrono::duration<float> fade{};
  std::chrono::sys_seconds born;
  std::filesystem::path file;
  std::bitset<70> seen;
  std::list<Entity> route;
  friend bool operator==(const Standard&, const Standard&) = default;
};

TEST_F(Fields, DurationsPathsBitsetsAndListsAreBuiltIn) {
  schema.add<Standard>();
  Standard value{250ms,           0.5s, std::chrono::sys_seconds(7s), u8"maps//caf\u00e9.tmx", 5,
                 {entity, entity}};
  value.seen.set(69);
  world.set(entity, value);
  EXPECT_EQ(mistakes(), "");
  EXPECT_EQ(sql("SELECT delay, fade, born, file, length(seen) FROM Standard"),
            "250,0.5,7,maps//caf\xc3\xa9.tmx,70");
  expect_round_trips(world, schema, entity,
                     [&](inlay::World& copy) { EXPECT_TRUE(copy.get<Standard>(entity) == value); });

  const Entity twin = clone(world, schema, entity);
  EXPECT_EQ(world.get<Standard>(twin).route, (std::list{twin, twin}));
  set("Standard.route[1]", "null");
  EXPECT_EQ(text("Standard.route"), "[0v1, null]");
  set("Standard.seen", "0110");
  EXPECT_EQ(world.get<Standard>(entity).seen, 6);
  EXPECT_REFUSED(set("Standard.seen", "012"), "Standard.seen", "bitset<70>");
  EXPECT_REFUSED(set("Standard.seen", std::string(71, '1')), "bitset<70>");
}

TEST_F(Fields, ALinkedListIsNeverReadByPosition) {
  schema.add<Standard>();
  world.emplace<Standard>(entity);
  world.edit<Standard>(entity).route.assign(100, entity);
  const inlay::Type& list = *schema.type<Standard>().find_field("route")->type;
  const_cast<inlay::detail::Shape&>(inlay::detail::shape_of(list)).operations.item =
      [](const inlay::detail::Shape&, const void*, std::size_t) -> void* {
    throw std::logic_error("this takes linear time");
  };
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    EXPECT_EQ(copy.get<Standard>(entity).route.size(), 100U);
  });
}

TEST_F(Fields, ADescriptionByHandReplacesOneThatIsBuiltIn) {
  using Route = std::list<Entity>;
  schema.add<Standard>();
  schema.add<std::chrono::milliseconds>("Delay").as<double>(
      [](std::chrono::milliseconds delay) { return static_cast<double>(delay.count()) / 1000; },
      [](double seconds) { return std::chrono::milliseconds(std::llround(seconds * 1000)); });
  schema.add<Route>("Route").as<std::vector<Entity>>(
      [](const Route& route) { return std::vector(route.begin(), route.end()); },
      [](const std::vector<Entity>& route) { return Route(route.begin(), route.end()); });
  const Standard value{250ms, {}, {}, {}, {}, {entity}};
  world.set(entity, value);
  EXPECT_EQ(text("Standard.delay"), "0.25");
  expect_round_trips(world, schema, entity,
                     [&](inlay::World& copy) { EXPECT_TRUE(copy.get<Standard>(entity) == value); });
}

struct Label {
  char name[4] = {};
  std::array<char, 8> title{};
  int rank = 0;
};

TEST_F(Fields, ACharArrayCanBeText) {
  const auto label = schema.add<Label>().text("name").text("title").text("name");
  EXPECT_REFUSED(label.text("rank"), "Label.rank", "array of char");
  world.set(entity, Label{"ab", {'x'}});
  const std::uint64_t before = hash(world, schema);
  world.edit<Label>(entity).name[3] = '!';
  EXPECT_EQ(hash(world, schema), before);
  EXPECT_EQ(sql("SELECT name, title FROM Label"), "ab,x");

  EXPECT_REFUSED(set("Label.name", "abcd"), "Label.name", "room for 3");
  EXPECT_REFUSED(sql("UPDATE Label SET name = 'abcde'"), "Label.name", "room for 3");
  EXPECT_REFUSED(set("Label.name", std::string("a\0b", 3)), "char[4]");
  EXPECT_STREQ(world.get<Label>(spawn(Blueprint("thing").set("Label.name", "abc"))).name, "abc");

  std::memcpy(world.edit<Label>(entity).name, "full", 4);
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    EXPECT_EQ(std::string_view(copy.get<Label>(entity).name, 4), "full");
  });
}

TEST_F(Fields, ASaveOpensAfterAFieldIsDeclaredTextOrSkipped) {
  inlay::Schema earlier;
  earlier.add<Label>();
  schema.add<Label>().text("name").text("title").skip("rank");
  world.set(entity, Label{{'f', 'u', 'l', '\xe9'}, {'a', 0, 'z'}, 3});
  load_bytes(world, schema, save_bytes(world, earlier).value()).value();
  EXPECT_EQ(text("Label.name"), "ful\xe9");
  EXPECT_EQ(text("Label.title"), "a");
  EXPECT_EQ(world.get<Label>(entity).rank, 0);
}

TEST_F(Fields, CarryHintsThatLimitNothing) {
  const auto label = schema.add<Label>().usage(inlay::Usage::resource);
  label.range("rank", 1, 5).description("rank", "Stars.").read_only("rank").hidden("title");
  const inlay::Type& type = schema.type<Label>();
  const inlay::Field& rank = *type.find_field("rank");
  EXPECT_TRUE(rank.range->low == 1 && rank.range->high == 5 && rank.read_only && !rank.hidden);
  EXPECT_TRUE(rank.description == "Stars." && type.find_field("title")->hidden);
  EXPECT_EQ(type.usage(), inlay::Usage::resource);
  EXPECT_REFUSED(label.hidden("rnak"), "hidden", "rnak", "\"rank\"");
  EXPECT_REFUSED(label.range("rank", 5, 1), "Label.rank", "lower");
  EXPECT_EQ(world.get<Label>(spawn(Blueprint("thing").set("Label.rank", 9))).rank, 9);
  label.quaternion();
  EXPECT_THAT(mistakes(), HasSubstr("Label: it is declared a quaternion"));
}

struct Texture {
  std::string name;
};
using TexturePtr = std::shared_ptr<Texture>;
const Texture stone{"stone"};

struct Sprite {
  TexturePtr texture;
  std::vector<TexturePtr> frames;
  std::optional<TexturePtr> mask;
  const Texture* fallback = &stone;
};
struct Canvas {
  std::unique_ptr<Texture> own;
};

// Neither takes a null pointer.
const auto name_of = [](const auto& texture) { return texture->name; };
TexturePtr load_texture(std::string name) {
  return std::make_shared<Texture>(Texture{std::move(name)});
}

TEST_F(Fields, APointerThatIsReadAsAnotherTypeIsAField) {
  schema.add<Sprite>();
  schema.add<Canvas>("Canvas").field("own", &Canvas::own);
  schema.add<TexturePtr>("TexturePtr").as<std::string>(name_of, load_texture);
  schema.add<std::unique_ptr<Texture>>("OwnTexture").as<std::string>(name_of, [](std::string name) {
    return std::make_unique<Texture>(Texture{std::move(name)});
  });
  schema.add<const Texture*>("Stock").as<std::string>(name_of, [](const std::string& name) {
    return name == "stone" ? std::optional(&stone) : std::nullopt;
  });
  const Entity made = spawn(Blueprint("thing")
                                .set("Sprite", "{texture: hero, frames: [a, b], mask: fog}")
                                .set("Canvas.own", "sky"));
  world.set(entity, world.get<Sprite>(made));
  world.set(entity, std::move(world.edit<Canvas>(made)));
  world.destroy(made);
  EXPECT_EQ(mistakes(), "");
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    const Sprite& sprite = copy.get<Sprite>(entity);
    EXPECT_EQ(sprite.texture->name + sprite.frames.at(1)->name + (*sprite.mask)->name, "herobfog");
    EXPECT_TRUE(sprite.fallback == &stone && copy.get<Canvas>(entity).own->name == "sky");
  });
  EXPECT_EQ(sql("UPDATE Sprite SET texture = 'orc' RETURNING texture, mask"), "orc,fog");
  EXPECT_REFUSED(set("Sprite.fallback", "mud"), "Sprite.fallback", "Stock");
}

/// Expects the message to hold this code, and then runs it.
#define FOLLOW_ADVICE(message, ...)              \
  EXPECT_THAT(message, HasSubstr(#__VA_ARGS__)); \
  __VA_ARGS__

TEST_F(Fields, AnUndescribedOneIsNamedEverywhereWithAdviceThatCompiles) {
  schema.add<Sprite>();
  world.set(entity, Sprite{load_texture("hero"), {}, {}});
  const std::string type = "std::shared_ptr<fields::Texture>";
  EXPECT_REFUSED(save_bytes(world, schema).value(), "Sprite.fallback", "const fields::Texture");
  FOLLOW_ADVICE(mistakes(), schema.add<fields::Sprite>("Sprite").skip("fallback"));

  EXPECT_REFUSED(save_bytes(world, schema).value(), "Sprite.texture", "Sprite.frames[]", type);
  EXPECT_REFUSED(hash(world, schema), "Sprite.texture", type);
  EXPECT_REFUSED(text("Sprite.texture"), "Sprite.texture", type);
  EXPECT_REFUSED(set("Sprite.texture", "orc"), "Sprite.texture", type);
  EXPECT_REFUSED(sql("SELECT * FROM Sprite"), "Sprite.texture", type);
  EXPECT_REFUSED(sql("UPDATE Sprite SET texture = 'orc'"), "Sprite.texture", type);
  EXPECT_REFUSED(spawn(Blueprint("thing").set("Sprite.texture", "orc")), "Sprite.texture", type);
  EXPECT_THAT(to_string(world, schema, entity), HasSubstr("Sprite (not described)"));
  EXPECT_THAT(mistakes(),
              testing::AllOf(HasSubstr("3 mistakes"), HasSubstr("Sprite.mask: " + type)));

  using Other = std::string;
  const auto to = name_of;
  const auto from = load_texture;
  FOLLOW_ADVICE(
      mistakes(),
      schema.add<std::shared_ptr<fields::Texture>>("shared_ptr_Texture").as<Other>(to, from));
  EXPECT_EQ(mistakes(), "");
}

struct Enemy {
  int health = 1;
  int* cache = nullptr;
  std::function<int()> think;
  std::string_view kind = "orc";
  const int limit = 4;
  float speed = 0;
};
struct Guarded {
  mutable std::mutex lock;
  std::map<int, std::mutex> more;
  std::vector<int> items;
};

TEST_F(Fields, OneOfAnyTypeCanBeSkipped) {
  schema.add<Enemy>().skip("cache").skip("think").skip("kind").skip("cache");
  FOLLOW_ADVICE(mistakes(), schema.add<fields::Enemy>("Enemy").skip("limit"));
  int spare = 0;
  world.emplace<Enemy>(entity, Enemy{7, &spare, {}, "elf", 5, 2});
  set("Enemy", "{speed: 3}");
  EXPECT_EQ(text("Enemy"), "{health: 7, speed: 3}");
  EXPECT_REFUSED(text("Enemy.cache"), "Enemy.cache is skipped");
  EXPECT_EQ(world.get<Enemy>(clone(world, schema, entity)).cache, &spare);

  schema.add<Guarded>().skip("lock").skip("more");
  world.emplace<Guarded>(entity);
  set("Guarded.items", "1; 2");
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    const Enemy& enemy = copy.get<Enemy>(entity);
    EXPECT_TRUE(enemy.cache == nullptr && enemy.kind == "orc" && enemy.health == 7);
    EXPECT_EQ(copy.get<Guarded>(entity).items.size(), 2U);
  });
}

/// Never empty, so no default could stand in for one. It counts its instances.
class Tag {
 public:
  static std::optional<Tag> of(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(Tag(text));
  }
  explicit Tag(const std::string& text) : text_(std::make_shared<std::string>(text)), live_(live) {}
  [[nodiscard]] std::string text() const { return *text_; }
  friend bool operator<(const Tag& left, const Tag& right) { return *left.text_ < *right.text_; }

  static inline const std::shared_ptr<int> live = std::make_shared<int>();

 private:
  std::shared_ptr<std::string> text_;
  std::shared_ptr<int> live_;
};

struct Owner {
  Owner(std::string first, int second) : name(std::move(first)), age(second) {}
  std::string name;
  int age;
};

struct Crate {
  Tag tag;
  Owner owner;
  std::vector<Tag> more;
  std::optional<Tag> spare;
  std::variant<Tag, int> either;
  std::map<Tag, Owner> claims;
  std::list<Owner> queue;
};

class WithNoDefault : public Fields {
 protected:
  WithNoDefault() {
    schema.add<Crate>();
    schema.add<Tag>("Tag").as<std::string>([](const Tag& tag) { return tag.text(); }, &Tag::of);
    schema.add<Owner>("Owner").field("name", &Owner::name).field("age", &Owner::age);
  }
  ~WithNoDefault() override {
    world = inlay::World();
    EXPECT_EQ(Tag::live.use_count(), 1);
  }

  const std::string whole =
      R"({tag: "a", owner: {name: "Ada", age: 36}, more: ["b", "c"], spare: "d", )"
      R"(either: {Tag: "e"}, claims: {"f": {name: "Bo", age: 2}}, queue: [{name: "Cy", age: 3}]})";
};

TEST_F(WithNoDefault, AClassIsSavedLoadedAndCloned) {
  const Crate crate{Tag("a"),   {"Ada", 36}, {Tag("b"), Tag("c")},
                    Tag("d"),   Tag("e"),    {{Tag("f"), {"Bo", 2}}},
                    {{"Cy", 3}}};
  world.set(entity, crate);
  EXPECT_EQ(mistakes(), "");
  EXPECT_EQ(text_at(world, schema, clone(world, schema, entity), "Crate"), whole);
  world.set_resource(Tag("world"));
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    EXPECT_EQ(copy.get<Crate>(entity).more.at(1).text(), "c");
    EXPECT_EQ(text_at(copy, schema, entity, "Crate"), whole);
  });

  std::string json = save_bytes(world, schema, {.format = inlay::SaveFormat::json}).value();
  json.replace(json.find(R"("Tag": "e")"), 10, R"("Tag": "")");
  EXPECT_REFUSED(load_bytes(world, schema, json).value(), "Crate.either", "expected a Tag");
}

TEST_F(WithNoDefault, AClassIsBuiltFromEveryFieldAndNoFewer) {
  EXPECT_EQ(text_at(world, schema, spawn(Blueprint("thing").set("Crate", whole)), "Crate"), whole);
  EXPECT_REFUSED(spawn(Blueprint("thing").set("Crate.tag", "a")), "Crate.owner.name",
                 "needs a value");
  EXPECT_REFUSED(spawn(Blueprint("thing").set("Crate.tag", "").set("Crate.either.x", 1)),
                 "Crate.tag", "expected a Tag");

  EXPECT_REFUSED(add_component(world, schema, entity, "Tag").value(), "no default constructor");
  add_component(world, schema, entity, "Tag", "loose").value();
  EXPECT_EQ(world.get<Tag>(entity).text(), "loose");

  EXPECT_REFUSED(sql("INSERT INTO Crate (entity, tag) VALUES (entity('0v1'), 'a')"),
                 "Crate.owner_name");
  sql(R"(INSERT INTO Crate VALUES (entity('0v1'), 'a', 'Ada', 36, '["b"]', 'd', '{"i32": 4}', '[]', '[]'))");
  sql(R"(UPDATE Crate SET spare = 'z', either = '{"Tag": "y"}' WHERE owner_age = 36)");
  EXPECT_EQ(text("Crate.spare") + text("Crate.either"), R"("z"{Tag: "y"})");
  EXPECT_REFUSED(set("Crate.queue", "[{name: Di}]"), "Crate.queue[0].age", "needs a value");
  sql(R"(INSERT INTO resources VALUES ('Tag', '"all"'))");
  EXPECT_EQ(world.resource<Tag>().text(), "all");
}

TEST_F(Fields, AClassThatOnlyItsConstructorCanCompleteIsRefused) {
  schema.add<Owner>("Owner").field("age", &Owner::age);
  world.set(entity, Owner("Ada", 36));
  EXPECT_REFUSED(save_bytes(world, schema).value(), "Owner", "no default constructor", "as<Other>");
  EXPECT_THAT(mistakes(), HasSubstr("Owner: it cannot be loaded"));
}

struct Ends {
  int low = 0;
  int high = 0;
};
/// Its low end is never above its high one.
class Interval {
 public:
  static std::optional<Interval> of(Ends ends) {
    Interval interval;
    interval.ends_ = ends;
    return ends.low <= ends.high ? std::optional(interval) : std::nullopt;
  }
  [[nodiscard]] Ends ends() const { return ends_; }

 private:
  Ends ends_;
};
struct Patrol {
  Interval x;
  int speed = 0;
};

TEST_F(Fields, ThePartsOfATypeThatIsReadAsAStructHaveNames) {
  schema.add<Patrol>();
  schema.add<Interval>("Interval")
      .as<Ends>([](const Interval& x) { return x.ends(); }, &Interval::of);
  sql("INSERT INTO Patrol (entity, x_low, x_high) VALUES (entity('0v1'), 1, 2)");
  sql("UPDATE Patrol SET x_low = x_low + 10, x_high = 12");
  set("Patrol.x.high", "13");
  EXPECT_EQ(sql("SELECT x_low, * FROM Patrol WHERE x_high = 13"),
            "11," + std::to_string(entity.bits()) + R"(,{"low": 11, "high": 13},0)");
  EXPECT_REFUSED(sql("UPDATE Patrol SET speed = 1, x_low = 20"), "Patrol.x_low", "valid Interval");
  EXPECT_REFUSED(set("Patrol.x.low", "20"), "Patrol.x.low", "valid Interval");
  sql(R"(UPDATE Patrol SET x = '{"low": 3, "high": 4}' FROM entities WHERE id = entity)");
  EXPECT_EQ(text("Patrol"), "{x: {low: 3, high: 4}, speed: 0}");
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    EXPECT_EQ(copy.get<Patrol>(entity).x.ends().high, 4);
  });

  entity = spawn(Blueprint("thing").set("Patrol.x.low", 5).set("Patrol.x.high", 6));
  EXPECT_EQ(text("Patrol.x"), "{low: 5, high: 6}");
  EXPECT_REFUSED(spawn(Blueprint("thing").set("Patrol.x.low", 5).set("Patrol.speed", 6)),
                 "Patrol.x.low", "valid Interval");
}

enum class Status { ok = 200, not_found = 404, busy = 503 };
enum class Far { away = 1000 };
enum class Element { fire = 1, frost = 2, shock = 4 };
struct Response {
  Status status = Status::not_found;
  Status unset{};
  std::vector<Status> earlier;
  Far far = Far::away;
  Element mixed = Element{3};
  std::byte raw{};
};

TEST_F(Fields, ACheckListsTheEnumValuesThatWouldBeSavedByNumber) {
  schema.add<Response>();
  EXPECT_REFUSED(schema.check().value(), "2 mistakes", "Response.status: the value 404",
                 "Response.far: no names of fields::Far");
  FOLLOW_ADVICE(mistakes(), schema.add<fields::Status>("Status").range<404, 404>());
  schema.add<Far>().value("away", Far::away);
  EXPECT_TRUE(schema.check());

  world.set(entity, Response{.unset = Status::ok, .earlier = {Status::busy, Status::busy}});
  world.set(entity, Ends{});
  EXPECT_REFUSED(schema.check(world).value(), "2 mistakes", "Response.earlier[]: the value 503",
                 "Ends: it is not in the schema");
}

TEST_F(Fields, ACheckAsksOfLocalsWhatASaveDoes) {
  inlay::Schedule schedule;
  schedule.add("count", [](inlay::Local<std::vector<int>>, inlay::Local<Ends>) {});
  schedule.run(world, 1);
  EXPECT_REFUSED(schema.check(world).value(), "1 mistake", "Local<fields::Ends>");
  schema.add<Ends>();
  EXPECT_EQ(mistakes(), "");
}

}  // namespace fields
