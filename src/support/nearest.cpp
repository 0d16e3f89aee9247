#include "support/nearest.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/text.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t longest_compared = 200;

/// How many insertions, deletions and replacements turn one into the other, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (lower_case(letter) == lower_case(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void Nearest::consider(std::string_view name) {
  if (wrong_.size() > longest_compared || name.size() > longest_compared) return;
  const std::size_t distance = edit_distance(wrong_, name);
  if (distance > distance_ || (distance == distance_ && name >= best_)) return;
  distance_ = distance;
  best_ = name;
}

std::string Nearest::suggestion() const {
  if (distance_ > std::max<std::size_t>(2, wrong_.size() / 2)) return {};
  return " Did you mean \"" + best_ + "\"?";
}

}  // namespace inlay::detail
