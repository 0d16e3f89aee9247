#include <inlay/inlay.hpp>

#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::Schema;
using inlay::Value;
using inlay::World;

struct Compiled {
  int number = 0;
};

class Redefine : public testing::Test {
 protected:
  Redefine() {
    schema_.add<Compiled>();
    schema_.define("Enemy", {{"health", "i32"}, {"title", "string"}, {"speed", "f32"}}).value();
    for (int i = 0; i < 200; ++i) enemies_.push_back(spawn_enemy(world_, i));
  }

  Entity spawn_enemy(World& world, int health) {
    const Entity entity = world.spawn(Compiled{health});
    const Value::Record fields = {{"health", health}, {"title", std::string(40, 'x')}};
    inlay::add_component(world, schema_, entity, "Enemy", fields).value();
    return entity;
  }

  Value read(const World& world, Entity entity, std::string_view path) {
    return *inlay::property(world, schema_, entity, path)->get();
  }

  inlay::Result<const inlay::Type*> redefine(const std::vector<inlay::FieldDefinition>& fields) {
    return inlay::dynamic::redefine(world_, schema_, "Enemy", fields);
  }

  Schema schema_;
  World world_;
  std::vector<Entity> enemies_;
};

TEST_F(Redefine, KeepsValuesByNameInEveryKindOfStorage) {
  const std::vector<inlay::FieldDefinition> layouts[] = {
      {{"armour", "i32", 5}, {"title", "string"}, {"health", "f64"}},
      {{"health", "i16"}, {"armour", "i32"}},
      {{"big", "array<f64, 40>"}, {"armour", "u8"}, {"health", "i64"}},
      {{"health", "i32"}, {"armour", "i32"}}};
  for (const auto& fields : layouts) {
    const inlay::Type* const type = *redefine(fields);
    EXPECT_EQ(type, *schema_.find("enemy"));
    for (const Entity enemy : enemies_) {
      ASSERT_EQ(read(world_, enemy, "Enemy.health").as<int>(), world_.get<Compiled>(enemy).number);
      ASSERT_EQ(read(world_, enemy, "Enemy.armour"), 5);
    }
    world_.destroy(enemies_.back());
    enemies_.pop_back();
  }
}

TEST_F(Redefine, TurnsATypeIntoATagAndBack) {
  redefine({}).value();
  redefine({{"health", "i32", 9}}).value();
  EXPECT_EQ(read(world_, enemies_[70], "Enemy.health"), 9);
  EXPECT_EQ(inlay::NamedQuery::make(world_, schema_, {"Enemy"})->count(), 200U);
}

TEST_F(Redefine, ChangesNothingIfAValueOrTheDefinitionIsWrong) {
  const inlay::Type* const before = *schema_.find("Enemy");
  EXPECT_REFUSED(*redefine({{"health", "i8"}}), "128v1: Enemy.health");
  EXPECT_REFUSED(*redefine({{"title", "i32"}}), "Enemy.title");
  EXPECT_REFUSED(*redefine({{"health", "i33"}}), "i33");
  EXPECT_REFUSED(*redefine({{"twin", "vector<Enemy>"}}), "cannot hold itself");
  EXPECT_REFUSED(*inlay::dynamic::redefine(world_, schema_, "Compiled", {}), "C++ type");
  EXPECT_EQ(*schema_.find("Enemy"), before);
  EXPECT_EQ(read(world_, enemies_[199], "Enemy.health"), 199);
  EXPECT_EQ(inlay::components(world_, schema_, enemies_[0]).back(), before);
}

TEST_F(Redefine, ConvertsTheTypesThatHoldIt) {
  schema_.define("Squad", {{"size", "i32", 3}, {"members", "vector<Enemy>"}}).value();
  schema_.define("Army", {{"first", "Squad"}}).value();
  inlay::add_component(world_, schema_, enemies_[0], "Army").value();
  inlay::property(world_, schema_, enemies_[0], "Army.first.members")
      ->set_text("[{health: 7, speed: 2}]")
      .value();
  redefine({{"armour", "i32", 5}, {"health", "i64"}}).value();
  EXPECT_EQ(*inlay::property(world_, schema_, enemies_[0], "Army")->text(),
            "{first: {size: 3, members: [{armour: 5, health: 7}]}}");
  EXPECT_REFUSED(*redefine({{"army", "optional<Army>"}}), "cannot hold itself");
}

TEST_F(Redefine, ActsAsALoadDoesOnlyIfTheLayoutChanges) {
  int resets = 0;
  world_.on_reset([&](World&) { ++resets; });
  inlay::Commands commands(world_);
  commands.destroy(enemies_[0]);
  redefine({{"health", "i32", 50}, {"title", "string"}, {"speed", "f32"}}).value();
  EXPECT_EQ(resets, 0);
  EXPECT_EQ(commands.size(), 1U);
  redefine({{"health", "i32"}}).value();
  EXPECT_EQ(resets, 1);
  EXPECT_EQ(commands.size(), 0U);
  world_.each([&](Compiled&) { EXPECT_REFUSED(redefine({}), "inside a loop"); });
}

TEST_F(Redefine, StandsIfAnObserverThrowsAfterwards) {
  world_.on_reset([](World&) { throw inlay::Error("too late"); });
  EXPECT_REFUSED(redefine({{"health", "f64"}}), "too late");
  EXPECT_EQ(read(world_, enemies_[3], "Enemy.health"), 3.0);
}

TEST_F(Redefine, RefusesWhatWasMadeFromTheOldType) {
  const inlay::NamedQuery old = *inlay::NamedQuery::make(world_, schema_, {"Enemy"});
  redefine({{"health", "f32"}, {"title", "string"}, {"speed", "i32"}}).value();
  EXPECT_REFUSED(old.each([](Entity, std::span<void* const>) {}), "has been redefined");
}

TEST_F(Redefine, ConvertsOlderSnapshotsOrRefusesThem) {
  const inlay::Snapshot crowded = world_.snapshot();
  for (std::size_t i = 100; i < enemies_.size(); ++i) world_.destroy(enemies_[i]);
  const inlay::Snapshot small = world_.snapshot();
  redefine({{"health", "i8"}, {"armour", "i32", 5}}).value();
  world_.destroy(enemies_[99]);
  const inlay::Snapshot later = world_.snapshot();

  EXPECT_REFUSED(world_.restore(crowded), "from before a redefine");
  EXPECT_EQ(world_.size(), 99U);
  world_.restore(small);
  EXPECT_EQ(*inlay::property(world_, schema_, enemies_[99], "Enemy")->text(),
            "{health: 99, armour: 5}");
  world_.restore(later);
  EXPECT_FALSE(world_.alive(enemies_[99]));
}

TEST_F(Redefine, IsCalledForEachWorldOfASchema) {
  World other;
  const Entity stranger = spawn_enemy(other, 4);
  redefine({{"health", "f64"}}).value();
  EXPECT_REFUSED(read(other, stranger, "Enemy.health"), "Call redefine for each world");
  inlay::dynamic::redefine(other, schema_, "Enemy", {{"health", "f64"}}).value();
  EXPECT_EQ(read(other, stranger, "Enemy.health"), 4.0);
  EXPECT_EQ(read(world_, enemies_[4], "Enemy.health"), 4.0);
}

TEST_F(Redefine, ConvertsTheResourceAndKeepsObserversAndTrackers) {
  const inlay::Type& old = **schema_.find("Enemy");
  inlay::dynamic::set_resource(world_, {old, Value::Record{{"health", 8}}}).value();
  inlay::dynamic::Tracker tracker(world_, old);
  EXPECT_EQ(tracker.update().added, enemies_);
  inlay::dynamic::ResourceTracker resource(world_, old);
  EXPECT_EQ(resource.update(), inlay::dynamic::ResourceChange::added);
  int removed = 0;
  inlay::dynamic::on_remove(world_, old, [&](World&, Entity) { ++removed; });

  const inlay::Type& now = **redefine({{"health", "f32"}});
  EXPECT_EQ(inlay::dynamic::resource(world_, now).to_value()["health"], 8.0);
  EXPECT_EQ(tracker.update().changed, enemies_);
  EXPECT_EQ(resource.update(), inlay::dynamic::ResourceChange::changed);
  EXPECT_EQ(removed, 0);
  world_.destroy(enemies_[0]);
  EXPECT_EQ(removed, 1);
  EXPECT_REFUSED(inlay::dynamic::spawn(world_, {old}), "has been redefined");
}

TEST_F(Redefine, KeepsTheTypeIfOnlyInitialValuesChange) {
  const inlay::Type& enemy = **schema_.find("Enemy");
  EXPECT_EQ(*redefine({{"health", "i32", 50}, {"title", "string"}, {"speed", "f32"}}), &enemy);
  EXPECT_EQ(read(world_, *inlay::dynamic::spawn(world_, {enemy}), "Enemy.health"), 50);
  EXPECT_EQ(read(world_, enemies_[3], "Enemy.health"), 3);

  const inlay::Type* const hit = *inlay::dynamic::define_event(schema_, "Hit", {{"by", "Entity"}});
  EXPECT_EQ(*inlay::dynamic::redefine(world_, schema_, "Hit", {{"by", "Entity"}}), hit);
}

TEST_F(Redefine, ChangesSeveralTypesOrNone) {
  const inlay::Type& loot = **schema_.define("Loot", {{"gold", "i32", 1}, {"gems", "i32", 2}});
  const inlay::Type& door = **schema_.define("Door", {{"keys", "i32", 1}});
  const Entity chest = *inlay::dynamic::spawn(world_, {loot});
  int resets = 0;
  world_.on_reset([&](World&) { ++resets; });
  const auto with = [&](const inlay::dynamic::TypeDefinition& last) {
    return inlay::dynamic::redefine(
        world_, schema_, {{"Loot", {{"gold", "i64"}}}, {"Door", {{"keys", "i32", 7}}}, last});
  };

  EXPECT_REFUSED(*with({"Enemy", {{"health", "i8"}}}), "128v1: Enemy.health");
  EXPECT_REFUSED(*with({"Enemy", {{"health", "i33"}}}), "Enemy", "i33");
  EXPECT_REFUSED(*with({"Loot", {}}), "Loot", "twice");
  EXPECT_REFUSED(*with({"Trap", {}}), "Trap", "Define it first");
  EXPECT_EQ(*schema_.find("Loot"), &loot);
  EXPECT_EQ(read(world_, chest, "Loot.gems"), 2);
  EXPECT_EQ(inlay::dynamic::Object::make(door)->ref().to_value()["keys"], 1);
  EXPECT_EQ(resets, 0);

  with({"Enemy", {{"health", "f64"}}}).value();
  EXPECT_EQ(to_string(read(world_, chest, "Loot")), "{gold: 1}");
  EXPECT_EQ(inlay::dynamic::Object::make(door)->ref().to_value()["keys"], 7);
  EXPECT_EQ(read(world_, enemies_[199], "Enemy.health"), 199.0);
  EXPECT_EQ(resets, 1);
}

TEST_F(Redefine, ChangesATypeAndItsHolderInEitherOrder) {
  const auto starts = [](const char* field) { return Value::Record{{field, 3}}; };
  const inlay::Type& squad = **schema_.define("Squad", {{"leader", "Enemy", starts("speed")}});
  const Entity first = *inlay::dynamic::spawn(world_, {squad});
  inlay::dynamic::redefine(
      world_, schema_,
      {{"Enemy", {{"health", "i32"}}}, {"Squad", {{"leader", "Enemy", starts("health")}}}})
      .value();
  EXPECT_EQ(to_string(read(world_, first, "Squad")), "{leader: {health: 0}}");

  inlay::dynamic::redefine(world_, schema_,
                           {{"Squad", {{"leader", "Enemy", Value::Record{{"health", 4}}}}},
                            {"Enemy", {{"health", "i64"}, {"rank", "u8", 1}}}})
      .value();
  const Entity second = *inlay::dynamic::spawn(world_, {**schema_.find("Squad")});
  EXPECT_EQ(to_string(read(world_, first, "Squad")), "{leader: {health: 0, rank: 1}}");
  EXPECT_EQ(to_string(read(world_, second, "Squad")), "{leader: {health: 4, rank: 1}}");
}

TEST_F(Redefine, DefinesATypeThatIsNew) {
  EXPECT_EQ((*inlay::dynamic::redefine(world_, schema_, "Loot", {{"gold", "u32"}}))->name(),
            "Loot");
}

}  // namespace
