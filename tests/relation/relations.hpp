// One relation for each way of declaring one.
#pragma once

#include <inlay/relation.hpp>

#include <string>

#include "core/components.hpp"

struct Targets {};
struct DockedAt {
  int bay = 0;
};
struct Likes {
  std::string why;
};
struct NeedsAll {};

template <>
struct inlay::Traits<Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<DockedAt> : inlay::ToOne<inlay::OnTargetDeath::destroy_source> {};
template <>
struct inlay::Traits<Likes> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<NeedsAll> : inlay::ToMany<inlay::OnTargetDeath::destroy_source> {};

inline Entities list(const inlay::EntityList& entities) { return entities; }
