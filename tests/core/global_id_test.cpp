#include <gtest/gtest.h>

#include <inlay/core.hpp>

#include <bit>
#include <set>

namespace {

using inlay::GlobalId;

TEST(GlobalId, AChildsIdIsTheSameEverywhere) {
  static_assert(GlobalId{1, 2}.child(3, 4) != GlobalId{1, 2}.child(4, 3));
  EXPECT_EQ(to_string(GlobalId{1, 2}.child(3, 4)), "3140146818982553979:17802575849275426796");
  EXPECT_FALSE(GlobalId{});
}

TEST(GlobalId, EachBitOfTheInputsReachesBothHalvesOfAChilds) {
  for (int bit = 0; bit < 256; ++bit) {
    int high = 0;
    int low = 0;
    for (std::uint64_t number = 1; number <= 32; ++number) {
      std::uint64_t in[] = {0, number, 5, 0};
      const GlobalId before = GlobalId{in[0], in[1]}.child(in[2], in[3]);
      in[bit / 64] ^= std::uint64_t{1} << bit % 64;
      const GlobalId after = GlobalId{in[0], in[1]}.child(in[2], in[3]);
      high += std::popcount(before.high ^ after.high);
      low += std::popcount(before.low ^ after.low);
    }
    // Half of 32 times 64 bits, give or take five standard deviations.
    EXPECT_NEAR(high, 1024, 113) << bit;
    EXPECT_NEAR(low, 1024, 113) << bit;
  }
}

TEST(GlobalId, NeighbouringParentsTicksAndNumbersShareNeitherHalf) {
  std::set<std::uint64_t> halves;
  for (std::uint64_t i = 0; i < 4096; ++i) {
    const GlobalId child = GlobalId{i % 8, i / 8 % 8}.child(i / 64 % 8, i / 512);
    halves.insert({child.high, child.low});
  }
  EXPECT_EQ(halves.size(), 8192U);
}

}  // namespace
