#pragma once

#include <cstddef>

namespace bench::everyday {

/// Runs `system` in a range-for over rows that hold an entity and `Count` components.
template <std::size_t Count, class Rows, class System>
void range_for(const Rows& rows, System system) {
  if constexpr (Count == 1) {
    for (auto [entity, a] : rows) system(a);
  } else if constexpr (Count == 2) {
    for (auto [entity, a, b] : rows) system(a, b);
  } else {
    for (auto [entity, a, b, c] : rows) system(a, b, c);
  }
}

}  // namespace bench::everyday
