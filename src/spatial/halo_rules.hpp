// The searches that a world with a Halo refuses, because they could give another answer than the
// whole simulation in one world would.
#pragma once

#include <inlay/core/detail/loop.hpp>
#include <inlay/spatial/halo.hpp>

namespace inlay::detail {

struct HaloRules {
  /// Null unless the world is distributed.
  static const distributed::Halo* of(const Storage& storage);

  /// Throws unless the ghosts have all that the loop's terms ask about, and are as recent as its
  /// matches.
  static void check(const distributed::Halo& halo, const TypeInfo& position, const LoopState& loop);
};

}  // namespace inlay::detail
