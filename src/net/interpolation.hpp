#pragma once

#include "net/leaves.hpp"

namespace inlay::detail {

/// The recent values of one entity's interpolated component, by the server's tick.
class Samples {
 public:
  /// They may come in any order. Null says that the component was removed, so a value that it gets
  /// later does not start from one that it had before.
  void add(std::uint64_t tick, std::shared_ptr<const TemporaryValue> value);

  /// Overwrites the floating-point numbers in the component's latest value with those at a tick,
  /// which need not be whole.
  void interpolate(std::span<const Leaf> leaves, double tick, void* value) const;

 private:
  struct Sample {
    std::uint64_t tick = 0;
    std::shared_ptr<const TemporaryValue> value;
  };

  /// In order.
  std::vector<Sample> samples_;
  std::uint64_t removed_ = 0;
};

}  // namespace inlay::detail
