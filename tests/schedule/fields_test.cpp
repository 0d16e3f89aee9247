// The field counter, which memory budgets use with its quick search, and event taps and schemas
// with its full one. A wrong count does not compile, so each check also binds the type.

#include <gtest/gtest.h>
#include <inlay/core/detail/aggregate.hpp>
#include <inlay/core/detail/heap_bytes.hpp>

#include <any>
#include <optional>
#include <string>
#include <utility>

namespace fields_test {

using inlay::detail::uncountable;
using Text = std::string;

template <class T>
std::pair<int, int> counts() {
  [[maybe_unused]] const auto measure = &inlay::detail::heap_bytes_of<T>;
  [[maybe_unused]] constexpr bool findable = inlay::detail::HasFindableFields<T>;
  return {inlay::detail::count_fields<T, inlay::detail::QuickSearch>(),
          inlay::detail::field_count<T>};
}

constexpr std::pair neither(uncountable, uncountable);

struct Empty {};
struct Two {
  Text text;
  int numbers[3];
};
struct NoDefault {
  NoDefault(int) {}
};

TEST(Fields, AreCountedAfterEmptyBasesOrInAnOnlyBase) {
  struct Marked : Empty {
    Text text;
  };
  struct Heir : Two {};
  struct Extended : Two {
    int more;
  };
  EXPECT_EQ(counts<Empty>(), std::pair(0, 0));
  EXPECT_EQ(counts<Two>(), std::pair(2, 2));
  EXPECT_EQ(counts<Marked>(), std::pair(1, 1));
  EXPECT_EQ(counts<Heir>(), std::pair(2, 2));
  EXPECT_EQ(counts<Extended>(), neither);
}

TEST(Fields, AnAnonymousUnionIsDeclinedButAFieldOfAnUnnamedTypeIsNot) {
  struct Anonymous {
    Text text;
    union {
      int whole;
      float real;
    };
  };
  struct Unnamed {
    Text text;
    struct {
      int x, y;
    } point;
  };
  EXPECT_EQ(counts<Anonymous>(), neither);
  EXPECT_EQ(counts<Unnamed>(), std::pair(2, 2));
}

int outside = 0;

TEST(Fields, OnlyTheFullSearchCountsPastAFieldWithNoDefault) {
  struct Required {
    std::optional<int> spare;
    std::any anything;
    NoDefault value;
  };
  struct Preset : Empty {
    Text text;
    NoDefault value = 1;
  };
  struct Based : Empty {
    Text text;
    NoDefault value;
  };
  struct Listed {
    Text text;
    NoDefault values[2] = {1, 2};
  };
  struct Referring {
    NoDefault value;
    Text text;
    int& target = outside;
  };
  EXPECT_EQ(counts<Required>(), std::pair(uncountable, 3));
  EXPECT_EQ(counts<Preset>(), std::pair(uncountable, 2));
  EXPECT_EQ(counts<Based>(), neither);
  EXPECT_EQ(counts<Listed>(), neither);
  EXPECT_EQ(counts<Referring>(), neither);
}

#define EIGHT(x) x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8
#define THIRTY_TWO(x) EIGHT(x##a), EIGHT(x##b), EIGHT(x##c), EIGHT(x##d)

TEST(Fields, TheQuickSearchStopsAt32AndTheFullOneAt64) {
  struct Of32 {
    Text THIRTY_TWO(a);
  };
  struct Of33 {
    Text THIRTY_TWO(a), last;
  };
  struct Of64 {
    Text THIRTY_TWO(a), THIRTY_TWO(b);
  };
  struct Of65 {
    Text THIRTY_TWO(a), THIRTY_TWO(b), last;
  };
  EXPECT_EQ(counts<Of32>(), std::pair(32, 32));
  EXPECT_EQ(counts<Of33>(), std::pair(uncountable, 33));
  EXPECT_EQ(counts<Of64>(), std::pair(uncountable, 64));
  EXPECT_EQ(counts<Of65>(), neither);
}

#undef EIGHT
#undef THIRTY_TWO

}  // namespace fields_test
