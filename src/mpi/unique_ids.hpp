#pragma once

#include "mpi/communicator.hpp"

namespace inlay::detail {

/// Throws on every rank if an id is null, or two entities on any ranks have the same. Each id is
/// sent to a rank that follows from its hash, so it takes an all-to-all.
void require_unique_ids(const World& world, Communicator& ranks);

/// What is thrown for an id that two entities have.
Error shared_id_error(GlobalId id);

}  // namespace inlay::detail
