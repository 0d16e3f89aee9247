#pragma once

#include "io/internal/manifest.hpp"

namespace inlay::detail {

/// Makes run-time types from a manifest, so that it has every one of the manifest's tables.
Result<Schema> stored_schema(const Manifest& manifest);

}  // namespace inlay::detail
