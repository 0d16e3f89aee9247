#include <inlay/schedule/random.hpp>

#include <gtest/gtest.h>

#include "fuzz/readers.hpp"

namespace {

TEST(Readers, AcceptTheirSeedsAndSurviveDamagedOnes) {
  inlay::Random random{1};
  for (const fuzz::Reader& reader : fuzz::readers()) {
    int refused = 0;
    std::vector<std::string> seeds = reader.seeds();
    for (const std::string& seed : seeds) EXPECT_TRUE(reader.read(seed)) << reader.name;
    for (int i = 0; i < 60; ++i) {
      std::string bytes = random.pick(seeds);
      for (int changes = random.between(1, 4); changes > 0; --changes) {
        const auto byte = static_cast<char>(random.bits());
        random.pick(bytes) = byte;
      }
      if (i % 10 == 0) bytes.resize(random.below(bytes.size()));
      refused += reader.read(bytes) ? 0 : 1;
    }
    EXPECT_GT(refused, 0) << reader.name;
  }
}

}  // namespace
