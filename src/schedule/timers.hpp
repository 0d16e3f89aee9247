#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace inlay::detail {

/// When each system with an `every` runs next. Ordered by name.
struct Timers {
  struct Timer {
    std::string system;
    std::uint64_t tick = 0;
  };

  std::vector<Timer> timers;
};

}  // namespace inlay::detail
