// What NamedQuery shares with the dynamic module.
#pragma once

#include <inlay/reflect/by_name.hpp>

#include "core/internal/queries.hpp"
#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// Why a world cannot hold the type as a component or a resource, or nothing.
Outcome check_component(const Shape& shape);

struct NamedQueryAccess {
  /// Checks the terms, and makes a query that is not yet attached to a world.
  static Result<NamedQuery> compile(const std::vector<QueryTerm>& terms, bool in_system);
  static Result<RuntimeTerm> resolve(const QueryTerm& given, bool in_system);

  static bool writes(const QueryTerm& term) noexcept { return term.use_ == QueryTerm::Use::write; }
  static const std::shared_ptr<RuntimeQuery>& inside(const NamedQuery& query) noexcept {
    return query.query_;
  }
};

}  // namespace inlay::detail
