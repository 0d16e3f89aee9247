// Types whose fields cannot be found. That this file compiles is half of what it tests.

#include "reflect/types.hpp"
#include "support/expect_error.hpp"

namespace by_hand {

struct Tinted {
  std::int16_t before[3];
  union {
    float hue;
    std::uint32_t bits;
    inlay::Entity source = {};
  };
  bool lit;
};
struct Sprite {
  Tinted tint;
};

struct Marker {};
struct Base : Marker {
  int inherited = 1;
};
struct Derived : Base {
  int own = 2;
};
struct Heir : Base {};
struct Shared : virtual Base {
  virtual ~Shared() = default;
  int own = 2;
};
struct Demanding : virtual Base {
  explicit Demanding(int) {}
};

// Any tighter, and running the constructor of its Entity would itself be undefined.
#pragma pack(push, 4)
struct Packed {
  char tag;
  double mass;
  inlay::Entity owner;
};
#pragma pack(pop)

struct Ticket {
  const int number;
  unsigned used : 1;
};

/// Its functions are a list's.
struct Stack {
  using value_type = int;
  void pop_back() { --height; }
  int& operator[](std::size_t) { return height; }
  int height;
};

template <class T>
std::string text_through(const inlay::Schema& schema, T value) {
  inlay::World world;
  const inlay::Entity entity = world.spawn(std::move(value));
  return *property(world, schema, entity, schema.type<T>().name())->text();
}

class Mixin {
 protected:
  ~Mixin() = default;
};
struct Mixed : Mixin {
  std::string text;
};

TEST(ByHand, AStructMayHaveABaseWithAProtectedDestructor) {
  inlay::Schema schema;
  schema.add<Mixed>("Mixed").field("text", &Mixed::text);
  Mixed mixed;
  mixed.text = "in";
  EXPECT_EQ(text_through(schema, mixed), "{text: \"in\"}");
}

TEST(ByHand, AnAnonymousUnionIsDescribedByTheMembersChosen) {
  inlay::Schema schema;
  schema.add<Sprite>();
  const auto tinted = schema.add<Tinted>("Tinted").field("hue", &Tinted::hue);
  Sprite sprite{};
  sprite.tint.hue = 2;
  EXPECT_EQ(text_through(schema, sprite), "{tint: {hue: 2}}");
  tinted.field("bits", &Tinted::bits).field("lit", &Tinted::lit);
  EXPECT_EQ(text_through(schema, sprite), "{tint: {hue: 2, bits: 1073741824, lit: false}}");

  tinted.field("source", &Tinted::source);
  inlay::World world;
  EXPECT_REFUSED(clone(world, schema, world.spawn(sprite)), "Tinted.source", "shares its bytes");
}

TEST(ByHand, MembersOfAUnionThatCouldSpoilEachOtherAreRefused) {
  union Either {
    int count;
    bool flag;
  };
  inlay::Schema schema;
  const auto either = schema.add<Either>("Either").field("count", &Either::count);
  EXPECT_REFUSED(either.field("flag", &Either::flag), "Either.flag", "shares its bytes with count");
}

TEST(ByHand, FieldsMayLieInBasesAndInVirtualOnes) {
  inlay::Schema schema;
  schema.add<Heir>();
  schema.add<Derived>("Derived").field("a", &Derived::inherited).field("b", &Derived::own);
  schema.add<Shared>("Shared").field("a", &Shared::inherited).field("b", &Shared::own);
  EXPECT_EQ(text_through(schema, Heir{}), "{inherited: 1}");
  EXPECT_EQ(text_through(schema, Derived{}), "{a: 1, b: 2}");
  EXPECT_EQ(text_through(schema, Shared{}), "{a: 1, b: 2}");
  EXPECT_REFUSED(schema.add<Demanding>("Demanding").field("a", &Demanding::inherited),
                 "virtual base", "as<Other>");
}

TEST(ByHand, FieldsOfAPackedStructAreReadWrittenAndRemapped) {
  inlay::Schema schema;
  schema.add<Packed>("Packed").field("mass", &Packed::mass).field("owner", &Packed::owner);
  inlay::World world;
  const inlay::Entity entity = world.spawn(Packed{});
  ASSERT_TRUE(property(world, schema, entity, "Packed")->set_text("2.5; 0v1"));
  const inlay::Entity copy = clone(world, schema, entity);
  EXPECT_EQ(*property(world, schema, copy, "Packed")->text(), "{mass: 2.5, owner: 1v1}");
}

TEST(ByHand, ConstMembersAndBitFieldsGoThroughAnotherType) {
  inlay::Schema schema;
  schema.add<Ticket>("Ticket").as<int>(
      [](const Ticket& ticket) { return ticket.used != 0 ? -ticket.number : ticket.number; },
      [](int code) { return code < 0 ? Ticket{-code, 1} : Ticket{code, 0}; });
  inlay::World world;
  const inlay::Entity entity = world.spawn(Ticket{4, 0});
  ASSERT_TRUE(property(world, schema, entity, "Ticket")->set(-9));
  EXPECT_TRUE(world.get<Ticket>(entity).number == 9 && world.get<Ticket>(entity).used == 1);
}

int spare = 0;

TEST(ByHand, ReferencesMayBeLeftOutAndAClassMayLookLikeAList) {
  struct Watching {
    int first = 3;
    int& watched = spare;
  };
  inlay::Schema schema;
  schema.add<Watching>("Watching").field("first", &Watching::first);
  schema.add<Stack>("Stack").field("height", &Stack::height);
  EXPECT_EQ(text_through(schema, Watching{}), "{first: 3}");
  EXPECT_EQ(text_through(schema, Stack{5}), "{height: 5}");
}

}  // namespace by_hand
