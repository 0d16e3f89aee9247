#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicValues = Fixture;

TEST_F(DynamicValues, TraitsSayWhatATypeCanDo) {
  using dynamic::traits_of;
  EXPECT_TRUE(traits_of(position).component && traits_of(position).event);
  EXPECT_TRUE(traits_of(position).trivially_copyable && traits_of(mana).trivially_copyable);
  EXPECT_EQ(traits_of(position).alignment, alignof(Position));
  EXPECT_TRUE(traits_of(book).copyable && !traits_of(book).trivially_copyable);
  EXPECT_TRUE(traits_of(shout).event && !traits_of(mana).event);
  EXPECT_TRUE(traits_of(frozen).tag && traits_of(cursed).tag && !traits_of(mana).tag);
  EXPECT_TRUE(traits_of(texture).transient && traits_of(texture).copyable);
  EXPECT_TRUE(traits_of(likes).to_many && traits_of(targets).relation);
  EXPECT_FALSE(traits_of(targets).to_many || traits_of(targets).component);
  EXPECT_FALSE(traits_of(socket).copyable || traits_of(scale).default_constructible);
  EXPECT_FALSE(traits_of(*position.fields()[0].type).component);
  EXPECT_FALSE(traits_of(*book.fields()[0].type).component);
}

TEST_F(DynamicValues, TraitsTellFlagsFromOtherEnums) {
  enum class Layers : unsigned char { ground = 1, air = 2, water = 4 };
  enum class Season : unsigned char { spring, summer, autumn, winter };
  inlay::Schema enums;
  enums.add<Layers, Season>();
  EXPECT_TRUE(dynamic::traits_of(enums.type<Layers>()).flags);
  EXPECT_FALSE(dynamic::traits_of(enums.type<Season>()).flags);
  EXPECT_FALSE(dynamic::traits_of(position).flags);
}

TEST_F(DynamicValues, AReferenceChecksItsCxxType) {
  Position place{1, 2};
  const dynamic::Ref ref(position, &place);
  ref.as<Position>().x = 3;
  EXPECT_EQ(ref.to_value()["x"], Value(3.0));
  EXPECT_EQ(ConstRef(*position.fields()[1].type, &place.y).as<float>(), 2);
  EXPECT_REFUSED(ref.as<Hit>(), "as", "Position", "Hit");
  EXPECT_REFUSED(ConstRef(mana, &place), "Mana", "Position");
  EXPECT_REFUSED(dynamic::Ref(hit, &place), "Hit", "Position");

  const ConstRef null(position, nullptr);
  EXPECT_FALSE(null);
  EXPECT_REFUSED(null.as<Position>(), "null");
  EXPECT_REFUSED(null.to_value(), "null");
  EXPECT_REFUSED(Object(null), "null");
  EXPECT_REFUSED(dynamic::Ref(position, nullptr).assign(with("x", 1)), "null");
}

TEST_F(DynamicValues, AssignWritesAllOrNothing) {
  Label text{"old", 4};
  const dynamic::Ref ref(label, &text);
  EXPECT_THAT(why(ref.assign(Value::Record{{"text", "new"}, {"size", "big"}})),
              HasSubstr("Label.size"));
  EXPECT_EQ(text.text, "old");
  ref.assign(with("text", "new")).value();
  EXPECT_EQ(text.text + std::to_string(text.size), "new4");

  Socket open;
  dynamic::Ref(socket, &open).assign(with("port", 80)).value();
  EXPECT_EQ(open.port, 80);
}

TEST_F(DynamicValues, AnObjectOwnsItsValueAndOutlivesTheSchema) {
  Object first = *Object::make(book, with("spells", Value::List{"fire"}));
  Object second = first;
  first.edit().assign(with("spells", Value::List{})).value();
  const Object third = std::move(second);
  first = *Object::make(mana);
  schema = inlay::Schema();
  EXPECT_EQ(third.ref().to_value()["spells"], Value(Value::List{"fire"}));
  EXPECT_EQ(first.ref().to_value(), with("points", 10));
}

TEST_F(DynamicValues, AnObjectNeedsADefaultOrEveryField) {
  EXPECT_THAT(why(Object::make(mana, with("point", 1))), HasSubstr("points"));
  EXPECT_REFUSED(Object::make(scale), "Scale", "no default constructor", "every field");
  EXPECT_THAT(why(Object::make(scale, with("x", 1))), HasSubstr("Scale.y"));
  EXPECT_EQ(Object::make(scale, Value::Record{{"x", 1}, {"y", 2}})->ref().as<Scale>().y, 2);
  EXPECT_REFUSED(Object(Object::make(socket)->ref()), "Socket", "cannot be copied");
}

TEST_F(DynamicValues, HandlesAreRemappedAtAnyDepth) {
  const Entities all = world.spawn_many(4, Frozen{});
  const auto next = [&](Entity entity) { return all.at(entity.index() + 2); };
  const Orders given{{}, {{all[0], 1}, {all[1], 2}}};
  const Object original(ConstRef(orders, &given));

  const Orders mapped = dynamic::remap_entities(original, next)->ref().as<Orders>();
  EXPECT_FALSE(mapped.leader);
  EXPECT_EQ(mapped.grudges, (std::map<Entity, int>{{all[2], 1}, {all[3], 2}}));
  EXPECT_EQ(dynamic::remap_entities(*Object::make(book, with("owner", all[1])), next)
                ->ref()
                .to_value()["owner"],
            Value(all[3]));
  EXPECT_THAT(why(dynamic::remap_entities(original, [](Entity) { return Entity{}; })),
              HasSubstr("lose entries"));
  EXPECT_REFUSED(dynamic::remap_entities(original, {}), "empty");
}

}  // namespace
}  // namespace dynamic_test
