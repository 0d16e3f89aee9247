#include "reflect/types.hpp"
#include "support/expect_error.hpp"

namespace enums {

enum class Element : std::int32_t { none = 0, fire = 1, frost = 2, steam = 3, shade = INT32_MIN };
enum class Mask : std::uint8_t { wall = 1, door = 2, foe = 4, all = 255 };
enum class Colour { red, green, blue, crimson = red };
enum class Access { none, read, write, both, run };
enum Status : std::int16_t { broken = -300, ok = 200, moved = 301, missing = 404, late = 999 };
enum Slope { down = -1, level, up };

constexpr Access operator|(Access left, Access right) {
  return static_cast<Access>(static_cast<int>(left) | static_cast<int>(right));
}

struct Holder {
  Element element;
  Mask mask;
  Colour colour;
  Access access;
  Status status;
};

class Enums : public testing::Test {
 protected:
  Enums() { schema.add<Holder>(); }

  inlay::Property at(const std::string& field) {
    return *property(world, schema, entity, "Holder." + field);
  }

  /// How the text is printed once it has been read.
  std::string reprinted(const std::string& field, std::string_view text) {
    const inlay::Result<void> done = at(field).set_text(text);
    return done ? *at(field).text() : "refused";
  }

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity entity = world.spawn(Holder{});
};

TEST_F(Enums, ThatAreFlagsAreJoinedByBarsInTextAndAreNumbersInValues) {
  EXPECT_EQ(reprinted("mask", " FOE | wall "), "wall|foe");
  EXPECT_EQ(*at("mask").get(), inlay::Value(5));
  EXPECT_EQ(reprinted("mask", "6"), "door|foe");
  EXPECT_EQ(reprinted("mask", "0"), "0");
  EXPECT_EQ(reprinted("mask", "all|door"), "all");
  EXPECT_EQ(reprinted("element", "frost|fire"), "steam");
  EXPECT_EQ(reprinted("element", "steam|shade"), "fire|frost|shade");
  EXPECT_EQ(*at("element").get(), inlay::Value(INT32_MIN + 3));
  EXPECT_EQ(reprinted("access", "run|read"), "read|run");
  EXPECT_TRUE(world.get<Holder>(entity).access == (Access::read | Access::run));
  ASSERT_TRUE(
      property(world, schema, entity, "Holder")->set_text("{element: none, mask: wall|door}"));
  EXPECT_TRUE(world.get<Holder>(entity).element == Element::none && *at("mask").get() == 3);
}

TEST_F(Enums, RefuseAWrongFlagAndACombinationOfWhatAreNoFlags) {
  EXPECT_REFUSED(at("mask").set_text("wall|dor|foe").value(), "Did you mean \"door\"?");
  EXPECT_REFUSED(at("colour").set_text("green|blue").value(), "not flags");
  for (const char* text : {"wall|", "|", "wall||foe", "8", "Mask(256)", "Colour(1)"}) {
    EXPECT_EQ(reprinted("mask", text), "refused") << text;
  }
}

TEST_F(Enums, WriteANumberThatMeansNothingAsACast) {
  world.edit<Holder>(entity).colour = static_cast<Colour>(-7);
  EXPECT_EQ(*at("colour").text(), "Colour(-7)");
  EXPECT_EQ(reprinted("colour", "Colour(3)"), "Colour(3)");
  EXPECT_EQ(reprinted("colour", "3"), "refused");
}

TEST_F(Enums, WithNoFixedTypeHaveTheirNames) {
  schema.add<Slope>();
  std::string names;
  for (const inlay::Enumerator& each : schema.type<Slope>().enumerators()) {
    names += each.name + '=' + std::to_string(each.value) + ' ';
  }
  EXPECT_EQ(names, "down=-1 level=0 up=1 ");
}

TEST_F(Enums, FindTheNamesInADeclaredRange) {
  EXPECT_EQ(reprinted("status", "missing"), "refused");
  schema.add<Status>().value("gone", moved).range<-300, -299>().range<ok, late>();
  std::string names;
  for (const inlay::Enumerator& each : schema.type<Status>().enumerators()) {
    names += each.name + '=' + std::to_string(each.value) + ' ';
  }
  EXPECT_EQ(names, "broken=-300 ok=200 gone=301 missing=404 late=999 ");
  EXPECT_EQ(reprinted("status", "404"), "missing");
  EXPECT_EQ(reprinted("status", "moved"), "gone");
}

TEST_F(Enums, ReadEveryAliasAndWriteTheLastNameGiven) {
  schema.add<Colour>().value("crimson", Colour::crimson).value("scarlet", Colour::red);
  for (const char* name : {"red", "Crimson", "scarlet"}) {
    EXPECT_EQ(reprinted("colour", name), "scarlet");
  }
  EXPECT_REFUSED(schema.add<Colour>().value("red", Colour::blue), "already");
  EXPECT_EQ(schema.type<Colour>().enumerators().size(), 3U);
}

}  // namespace enums
