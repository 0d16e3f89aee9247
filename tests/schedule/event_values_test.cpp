// Queues copy, move and destroy their values by a description of the type.

#include <gtest/gtest.h>
#include <inlay/schedule.hpp>

#include <memory>
#include <vector>

namespace {

/// Its share of a token shows that it exists, and its own address that it was not copied bytewise.
template <bool Copies, bool MoveMayThrow>
struct alignas(64) Parcel {
  Parcel(int its_number, std::shared_ptr<int> share)
      : number(its_number), token(std::move(share)) {}
  Parcel(const Parcel& other)
    requires Copies
      : number(other.number), token(other.token) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): both sorts are tested
  Parcel(Parcel&& other) noexcept(!MoveMayThrow)
      : number(other.number), token(std::move(other.token)) {}
  Parcel& operator=(const Parcel&) = delete;
  ~Parcel() = default;

  int number;
  std::shared_ptr<int> token;
  const Parcel* self = this;
};

template <class Event>
class EventValues : public testing::Test {};

using Parcels = testing::Types<Parcel<true, false>, Parcel<true, true>, Parcel<false, false>,
                               Parcel<false, true>>;
TYPED_TEST_SUITE(EventValues, Parcels);

TYPED_TEST(EventValues, StayWholeBehindASlowReaderAndAreAllDestroyed) {
  const auto token = std::make_shared<int>();
  int sent = 0;
  int read = 0;
  inlay::Schedule schedule;
  schedule.add("send", [&](inlay::EventWriter<TypeParam> writer) {
    for (int i = 0; i < 10; ++i) writer.send(TypeParam(sent++, token));
  });
  schedule.add("read", [&](inlay::EventReader<TypeParam> reader) {
    for (const TypeParam& parcel : reader) {
      ASSERT_TRUE(parcel.number == read++ && parcel.self == &parcel && parcel.token == token);
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(&parcel) % 64, 0U);
      if (read % 7 == 0) break;
    }
  });
  {
    inlay::World world;
    for (int tick = 0; tick < 20; ++tick) schedule.run(world, 1);
    EXPECT_EQ(read, 140);
    EXPECT_EQ(token.use_count() - 1, sent - read);
    if constexpr (std::is_copy_constructible_v<TypeParam>) {
      inlay::World copy;
      copy.restore(world.snapshot());
      EXPECT_EQ(token.use_count() - 1, 2 * (sent - read));
      schedule.run(copy, 1);
      EXPECT_EQ(read, 147);
    }
  }
  EXPECT_EQ(token.use_count(), 1);
}

}  // namespace
