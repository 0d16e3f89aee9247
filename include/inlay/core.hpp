// The core module: entities, components, queries, commands, observers, resources and snapshots.
#pragma once

#include <inlay/core/builder.hpp>
#include <inlay/core/commands.hpp>
#include <inlay/core/entity.hpp>
#include <inlay/core/error.hpp>
#include <inlay/core/global_id.hpp>
#include <inlay/core/kind.hpp>
#include <inlay/core/observer.hpp>
#include <inlay/core/query.hpp>
#include <inlay/core/result.hpp>
#include <inlay/core/snapshot.hpp>
#include <inlay/core/terms.hpp>
#include <inlay/core/traits.hpp>
#include <inlay/core/vector_path.hpp>
#include <inlay/core/world.hpp>
