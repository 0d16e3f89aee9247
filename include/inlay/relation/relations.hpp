#pragma once

#include <inlay/schedule/detail/context.hpp>

namespace inlay {

/// What the functions that read parents and links take: a World converts to it, and a system may
/// have it as a parameter. Only a system that runs alone can change links, so it conflicts with no
/// other. It must not outlive its world.
class Relations {
 public:
  Relations(const World& world) noexcept : storage_(&detail::Internals::storage(world)) {}

  friend const detail::Storage& storage_of(Relations relations) noexcept {
    return *relations.storage_;
  }

 private:
  const detail::Storage* storage_;
};

template <>
struct detail::Parameter<Relations> {
  static constexpr bool only_reads = true;
  static void declare(Requirements&) noexcept {}
  static Relations fetch(const SystemContext& context) noexcept { return *context.storage->owner; }
};

}  // namespace inlay
