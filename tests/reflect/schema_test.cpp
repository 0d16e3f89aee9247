#include <gmock/gmock.h>

#include "reflect/internal/walk.hpp"
#include "reflect/types.hpp"
#include "support/expect_error.hpp"

namespace other {
struct Position {
  int x;
};
}  // namespace other

namespace {

using inlay::Entity;
using inlay::Schema;
using inlay::Type;
using inlay::Value;
using inlay::World;
using testing::HasSubstr;

std::string outline(const Type& type) {
  std::string text;
  for (const inlay::Field& field : type.fields()) {
    text += field.name + ':' + field.type->name() + ' ';
  }
  for (const inlay::Enumerator& each : type.enumerators()) {
    text += each.name + '=' + std::to_string(each.value) + ' ';
  }
  return text;
}

TEST(Schema, FindsTheNameAndTypeOfEveryField) {
  const Schema schema = game::make_schema();
  const Type& type = schema.type<game::Everything>();
  EXPECT_EQ(outline(type),
            "open:bool low:i64 high:u64 mass:f64 ore:Ore layers:Layers title:string owner:Entity "
            "position:Position grid:array<array<i16, 2>, 2> color:array<f32, 3> items:vector<Item> "
            "flags:vector<bool> queue:vector<i32> held:optional<Item> "
            "prize:variant<i32, string, Item> range:pair<i32, f32> prices:map<string, i32> "
            "seams:map<pair<i32, i32>, Ore> seen:set<i32> size:vec2 pairs:Even ");
  EXPECT_EQ(outline(*type.find_field("ORE")->type), "slag=-3 ice=0 iron=1 gold=100 ");
  EXPECT_EQ(outline(*type.find_field("layers")->type), "ground=1 water=2 sky=2147483648 ");
  EXPECT_EQ(outline(schema.type<game::Tree>()), "branches:vector<Tree> owner:Entity ");
  EXPECT_EQ(schema.type<Position>().find_field("y")->offset, offsetof(Position, y));
}

template <class T>
struct Box {
  T content;
};

TEST(Schema, ReadsLocalInheritingAndTemplateTypesAndThoseWithNoDefault) {
  struct Local {
    int first_0, größe;
  };
  struct Heir : Position {};
  struct Needy {
    Pinned pinned;
    std::optional<int> spare;
  };
  enum class Code : int { far = 404 };
  Schema schema;
  schema.add<Local, Heir, Needy>();
  schema.add<Box<int>>("IntBox");
  schema.add<Code>().value("far", Code::far);
  EXPECT_EQ(outline(schema.type<Local>()), "first_0:i32 größe:i32 ");
  EXPECT_EQ(outline(schema.type<Heir>()), "x:f32 y:f32 ");
  EXPECT_EQ(outline(schema.type<Needy>()), "pinned:Pinned spare:optional<i32> ");
  EXPECT_EQ(outline(**schema.find("intbox")), "content:i32 ");
  EXPECT_EQ(outline(schema.type<Code>()), "far=404 ");
}

TEST(Schema, ListsItsTypesByNameAndRefusesBadOrTakenNames) {
  Schema schema;
  schema.add<Position, Velocity>();
  schema.add<Health>("Life").description("Dead at zero.");
  schema.add<Health>();
  ASSERT_EQ(schema.types().size(), 3U);
  EXPECT_EQ(schema.types()[0]->name(), "Life");
  EXPECT_EQ(schema.types()[0]->description(), "Dead at zero.");
  EXPECT_THAT(problem(schema.find("Positon")), HasSubstr("Did you mean \"Position\"?"));
  EXPECT_REFUSED(schema.add<other::Position>(), "other::Position", "name of its own");
  EXPECT_REFUSED(schema.add<Score>("my score"), "not a name");
  EXPECT_REFUSED(schema.add<Score>("f32"), "another type");
  EXPECT_REFUSED(schema.type<Score>(), "no Score");
  EXPECT_REFUSED(schema.add<Position>().field("x", &Position::x).field("x", &Position::y),
                 "already");
  schema.add<other::Position>("position");
  EXPECT_EQ(*schema.find("position"), &schema.type<other::Position>());
  EXPECT_FALSE(schema.find("POSITION"));
}

TEST(Schema, SaysWhatToWriteForAFieldThatWasNeverDescribed) {
  Schema schema;
  schema.add<Box<game::Vec2>>("Box");
  World world;
  const Entity entity = world.spawn(Box<game::Vec2>{});
  EXPECT_REFUSED(property(world, schema, entity, "Box")->get(), "Box.content",
                 "schema.add<game::Vec2>(\"Vec2\").field");
}

TEST(Walk, TakesPlainDataInRunsWithoutItsPadding) {
  struct Padded {
    char letter;
    std::int32_t numbers[2];
    Entity owner;
  };
  struct Bytes final : inlay::detail::Visitor {
    bool plain(const inlay::detail::Shape& shape, const void*, std::size_t count) override {
      for (const auto& run : facts_of(shape).runs) {
        log += std::to_string(count) + 'x' + std::to_string(run.size) + ' ';
      }
      return true;
    }
    void scalar(const inlay::detail::Shape&, const void*) override { log += "scalar "; }
    void open(const inlay::detail::Shape&, std::size_t) override {}
    std::string log;
  };
  using Whole = std::pair<std::vector<Padded>, std::string>;
  Schema schema;
  schema.add<Whole>("Whole");
  const Whole value{std::vector<Padded>(5), ""};
  Bytes bytes;
  walk(inlay::detail::shape_of(schema.type<Whole>()), &value, bytes);
  EXPECT_EQ(bytes.log, "5x1 5x16 scalar ");
}

TEST(Value, HoldsAnyIntegerAndConvertsOnlyWhatFits) {
  EXPECT_EQ(Value(~0ULL).as<std::uint64_t>(), ~0ULL);
  EXPECT_EQ(Value(3U), Value(std::int8_t{3}));
  EXPECT_EQ(Value(2.0).as<int>(), 2);
  EXPECT_EQ(Value("text").as<std::string>(), "text");
  EXPECT_REFUSED(Value(300).as<std::uint8_t>(), "300");
  EXPECT_REFUSED(Value(true).as<int>(), "true");
  EXPECT_EQ(to_string(Value::Record{{"a", Value::List{1, 2.5, "x", {}}}}),
            R"({a: [1, 2.5, "x", none]})");
}

class Defined : public testing::Test {
 protected:
  Defined() {
    schema.define("Mana", {{"points", "i32", 10}, {"regain", "f32"}}, "For spells.").value();
    schema
        .define("Spell", {{"name", "string", std::string(40, 'n')},
                          {"costs", "vector< Mana >"},
                          {"aim", "optional<vec2>"},
                          {"marks", "array<Entity, 2>"}})
        .value();
    schema.define("Cursed", {}).value();
  }

  Schema schema = game::make_schema();
  World world;
  Entity wizard = world.spawn(Position{1, 2});
};

TEST_F(Defined, TypesAreAddedListedAndRemovedByNameBesideCompiledOnes) {
  int added = 0;
  world.on_add<Health>(
      [&](World& same, Entity entity) { added = same.get<Health>(entity).points; });
  EXPECT_TRUE(add_component(world, schema, wizard, "life", Value::Record{{"points", 7}}));
  EXPECT_TRUE(add_component(world, schema, wizard, "Mana"));
  EXPECT_TRUE(add_component(world, schema, wizard, "Cursed"));
  EXPECT_EQ(added, 7);
  EXPECT_EQ(*property(world, schema, wizard, "Mana")->text(), "{points: 10, regain: 0}");
  EXPECT_THAT(problem(add_component(world, schema, wizard, "Mana")), HasSubstr("already has Mana"));
  EXPECT_THAT(problem(add_component(world, schema, wizard, "Spell", 3)), HasSubstr("4 fields"));
  EXPECT_THAT(problem(add_component(world, schema, wizard, "Likes")), HasSubstr("relation"));
  EXPECT_THAT(problem(add_component(world, schema, Entity{}, "Mana")), HasSubstr("null"));
  EXPECT_TRUE(remove_component(world, schema, wizard, "Position"));
  EXPECT_THAT(problem(remove_component(world, schema, wizard, "Spell")), HasSubstr("has no Spell"));

  std::string names;
  for (const Type* type : components(world, schema, wizard)) {
    names += type->name() + type->description();
  }
  EXPECT_EQ(names, "CursedLifeDead at zero.ManaFor spells.");
}

TEST_F(Defined, ValuesLiveInColumnsAndSnapshotsAndOutliveTheirSchema) {
  ASSERT_TRUE(add_component(world, schema, wizard, "Spell"));
  const inlay::Property spell = *property(world, schema, wizard, "Spell");
  ASSERT_TRUE(spell.set_text("{costs: [{regain: 2}, {}], aim: {x: 1}, marks: [0v1, null]}"));
  const std::string text = *spell.text();
  EXPECT_THAT(text,
              HasSubstr("costs: [{points: 10, regain: 2}, {points: 10, regain: 0}], aim: {x: 1"));

  const inlay::Snapshot snapshot = world.snapshot();
  ASSERT_TRUE(spell.find("costs")->set_text("[]"));
  world.restore(snapshot);
  EXPECT_EQ(*spell.text(), text);
  const Entity copy = clone(world, schema, wizard);
  EXPECT_EQ(*property(world, schema, copy, "Spell.marks[0]")->get(), Value(copy));

  schema = Schema();
  World other;
  other.restore(snapshot);
  ASSERT_TRUE(schema.define("Spell", {{"power", "u8"}}));
  EXPECT_REFUSED(add_component(other, schema, wizard, "Spell"), "two layouts");
}

TEST_F(Defined, TypesWithMistakesAreRefusedNamingTheField) {
  const auto define = [&](const char* type, Value initial = {}) {
    return problem(schema.define("Bad", {{"ok", "u8"}, {"field", type, std::move(initial)}}));
  };
  EXPECT_THAT(
      define("Mena"),
      HasSubstr("Bad: field \"field\": the schema has no type \"Mena\". Did you mean \"Mana\"?"));
  EXPECT_THAT(define("u8", 256), HasSubstr("0 to 255"));
  for (const char* type :
       {"list<u8>", "vector<u8", "<", "array<u8>", "array<u8, -1>", "array<u8, 2x>"}) {
    EXPECT_THAT(define(type), HasSubstr("is not one of")) << type;
  }
  EXPECT_THAT(define("array<array<f64, 1000>, 1000000000000000000>"), HasSubstr("1 MiB"));
  std::string deep = "u8";
  for (int i = 0; i < 17; ++i) deep = "vector<" + deep + '>';
  EXPECT_THAT(define(deep.c_str()), HasSubstr("16 deep"));
  EXPECT_THAT(problem(schema.define("Twice", {{"a", "u8"}, {"a", "u8"}})), HasSubstr("twice"));
  EXPECT_THAT(problem(schema.define("Mana", {})), HasSubstr("already"));
  EXPECT_FALSE(schema.find("Bad"));
}

TEST_F(Defined, TypesAreQueriedByNameWithCompiledOnes) {
  const Entities others = world.spawn_many(4, Position{});
  for (const Entity entity : {wizard, others[0], others[1], others[2]}) {
    ASSERT_TRUE(add_component(world, schema, entity, "Mana"));
  }
  world.set(others[0], Frozen{});
  world.disable(others[1]);
  const auto query =
      inlay::NamedQuery::make(world, schema, {"Mana&", "position", "Life?", "!Frozen"});
  EXPECT_EQ(query->entities(), (Entities{wizard, others[2]}));

  const inlay::Snapshot snapshot = world.snapshot();
  query->each([&](Entity, std::span<void* const> values) {
    *static_cast<std::int32_t*>(values[0]) +=
        static_cast<int>(static_cast<Position*>(values[1])->y);
    EXPECT_EQ(values[2], nullptr);
    world.destroy(others[2]);
  });
  EXPECT_EQ(query->count(), 1U);
  EXPECT_EQ(*property(world, schema, wizard, "Mana.points")->get(), Value(12));
  world.restore(snapshot);
  EXPECT_EQ(*property(world, schema, wizard, "Mana.points")->get(), Value(10));

  using inlay::NamedQuery;
  EXPECT_EQ(NamedQuery::make(world, schema, {"inlay::Disabled"})->entities(), Entities{others[1]});
  EXPECT_THAT(problem(NamedQuery::make(world, schema, {"Mana", "!mana"})), HasSubstr("only once"));
  EXPECT_THAT(problem(NamedQuery::make(world, schema, {"Manna"})), HasSubstr("Did you mean"));
  EXPECT_THAT(problem(NamedQuery::make(std::as_const(world), schema, {"Mana&"})),
              HasSubstr("const"));
}

}  // namespace
