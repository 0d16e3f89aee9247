// Where the page's states come from: a running game, or a file.
#pragma once

#include <inlay/inspect.hpp>

#include "inspect/api.hpp"

namespace inlay::detail {

/// A world at one tick, which no game is using, so that a server thread may read it at leisure. It
/// is valid until its source's next `open` with the same Side.
struct WorldAtTick {
  const World& world;
  const Schema& schema;
  /// The game's own schema, which has the hints for editors. Saves lack those, so it differs from
  /// `schema` if the state was kept as a save.
  const Schema& declared;
  std::uint64_t tick = 0;
};

struct KeptTick {
  std::uint64_t tick = 0;
  /// It changes whenever the tick's state is replaced, as by an edit.
  std::uint64_t serial = 0;
};

/// A save, a recording or a running game.
class WorldSource {
 public:
  /// Two worlds can be open at once: one that the page browses, and one for slower work.
  enum Side : unsigned char { browsing, querying };

  virtual ~WorldSource() = default;

  /// The ticks that `open` takes, in order. Never empty.
  virtual std::vector<KeptTick> ticks() = 0;

  /// Without a tick, the latest. Throws Error if there is no such tick. One thread at a time may
  /// use a side.
  virtual WorldAtTick open(std::optional<std::uint64_t> tick, Side side) = 0;
};

}  // namespace inlay::detail
