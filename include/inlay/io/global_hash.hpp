#pragma once

#include <inlay/core/world.hpp>

#include <cstdint>

namespace inlay {

class Schema;

/// A hash of a world's entities and resources that does not depend on handles, and so not on how a
/// simulation is spread over processes: for the same state, mpi::Domain::hash gives the same on any
/// number of ranks. It leaves out ghosts and events.
///
/// Throws on a type that is neither in the schema nor transient, on a link, and on a handle that
/// leads out of its own entity's hierarchy. A GlobalId does the job of both.
[[nodiscard]] std::uint64_t global_hash(const World& world, const Schema& schema);

}  // namespace inlay
