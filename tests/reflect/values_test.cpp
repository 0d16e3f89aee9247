// The structural copy and compare, which work across registries and layouts.

#include <gmock/gmock.h>

#include "reflect/internal/fill.hpp"
#include "reflect/types.hpp"

namespace {

using inlay::detail::Operand;
using inlay::detail::ValueRef;

template <class T>
ValueRef ref_to(const inlay::Schema& schema, const T& value) {
  return {&inlay::detail::shape_of(schema.type<T>()), &value};
}

std::vector<std::string> differing_paths(ValueRef left, ValueRef right, std::size_t most = 100) {
  std::vector<std::string> paths;
  compare_values({left}, {right}, "",
                 inlay::detail::DifferenceHandler([&](const std::string& path, Operand, Operand) {
                   paths.push_back(path);
                   return paths.size() < most;
                 }));
  return paths;
}

game::Everything filled_everything() {
  game::Everything all;
  all.title = "title";
  all.grid[1][0] = 7;
  all.items = {{"axe", 2}, {"rope", 3}};
  all.flags = {true, false};
  all.queue = {1, 2, 3};
  all.held = game::Item{"lamp"};
  all.prize = "gold";
  all.prices = {{"b", 2}, {"a", 1}};
  all.seams = {{{1, 2}, game::Ore::gold}};
  all.seen = {5};
  all.pairs = *game::Even::of(4);
  return all;
}

TEST(CompareValues, ReportsThePathOfEachDifferenceInOrder) {
  const inlay::Schema schema = game::make_schema();
  const game::Everything left = filled_everything();
  game::Everything right = left;
  EXPECT_THAT(differing_paths(ref_to(schema, left), ref_to(schema, right)), testing::IsEmpty());
  right.mass = -0.0;
  right.grid[1][0] = 8;
  right.items[1].name = "twine";
  right.flags.push_back(true);
  right.held.reset();
  right.prize = 1;
  right.prices["b"] = 3;
  right.pairs = *game::Even::of(6);
  EXPECT_THAT(differing_paths(ref_to(schema, left), ref_to(schema, right)),
              testing::ElementsAre(".mass", ".grid[1][0]", ".items[1].name", ".flags[2]", ".held",
                                   ".prize.string", ".prize.i32", ".prices[1][1]", ".pairs"));
  EXPECT_THAT(differing_paths(ref_to(schema, left), ref_to(schema, right), 1),
              testing::ElementsAre(".mass"));
}

TEST(CopyFields, CopiesEveryFormBetweenRegistries) {
  const inlay::Schema schemas[] = {game::make_schema(), game::make_schema()};
  const game::Everything original = filled_everything();
  game::Everything copy;
  copy.seen = {1, 2};
  const ValueRef to = ref_to(schemas[1], copy);
  ASSERT_FALSE(copy_fields(*to.shape, &copy, ref_to(schemas[0], original), nullptr));
  EXPECT_THAT(differing_paths(ref_to(schemas[0], original), to), testing::IsEmpty());
  EXPECT_EQ(copy.prices, original.prices);

  inlay::detail::Budget small(8);
  EXPECT_EQ(copy_fields(*to.shape, &copy, ref_to(schemas[0], original), &small)->path, ".items");
}

TEST(CopyFields, CopiesPlainDataBetweenLayoutsAndLeavesOtherBytesAlone) {
  struct Packed {
    std::int32_t a, b, c;
  };
  struct Scattered {
    std::int32_t c, hidden, a, b;
  };
  inlay::Schema schema;
  schema.add<Packed>("Packed");
  schema.add<Scattered>("Scattered")
      .field("a", &Scattered::a)
      .field("b", &Scattered::b)
      .field("c", &Scattered::c);
  const Packed original{1, 2, 3};
  Scattered scattered{0, 9, 0, 0};
  Packed back{};
  copy_fields(*ref_to(schema, scattered).shape, &scattered, ref_to(schema, original), nullptr);
  copy_fields(*ref_to(schema, back).shape, &back, ref_to(schema, scattered), nullptr);
  EXPECT_THAT(scattered, testing::FieldsAre(3, 9, 1, 2));
  EXPECT_THAT(back, testing::FieldsAre(1, 2, 3));
}

}  // namespace
