// Finds and names what differs between ranks that should be alike.
#pragma once

#include <inlay/reflect/schema.hpp>

#include "mpi/communicator.hpp"

namespace inlay::detail {

/// What a rank has, by a name that reads well in a sentence, such as "the type Position".
using Descriptions = std::map<std::string, std::string>;

/// Each type's fields, as far down as they go.
Descriptions describe_schema(const Schema& schema);

/// Throws on every rank if one differs from rank 0. `shows` says whether the descriptions mean
/// anything to a reader. It follows an agreement.
void require_alike(Communicator& ranks, const Descriptions& own, bool shows, const char* advice);

}  // namespace inlay::detail
