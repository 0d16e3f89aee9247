#include "harness/trial.hpp"

#include <algorithm>

namespace bench {

std::size_t Trial::samples() const {
  if (quick_ || entities_ > 1'000'000) return 2;
  return entities_ > 100'000 ? 3 : 7;
}

std::size_t Trial::passes() const {
  return quick_ ? 2 : std::clamp<std::size_t>(500'000 / entities_, 1, 100);
}

void Trial::end_sample(std::size_t units) {
  record(elapsed_.count() / static_cast<double>(units));
  discard_sample();
}

void Trial::record(double figure) { best_ = std::min(best_, figure); }

}  // namespace bench
