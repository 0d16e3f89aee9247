#include "net/world_hook.hpp"

#include <inlay/schedule/detail/event_queue.hpp>

namespace inlay::detail {

struct WorldHooks {
  std::vector<const WorldHook::Notify*> all;
};

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::WorldHooks> {
  static constexpr bool transient = true;

  static void tend(World& world, const detail::Occurrence& occurrence);
};

void inlay::Traits<inlay::detail::WorldHooks>::tend(World& world,
                                                    const detail::Occurrence& occurrence) {
  for (const auto* notify : world.resource<detail::WorldHooks>().all) (*notify)(occurrence);
}

namespace inlay::detail {

WorldHook::WorldHook(World& world, Notify notify)
    : storage_(Internals::storage(world)), notify_(std::move(notify)) {
  ensure_resource<WorldHooks>(world).all.push_back(&notify_);
}

WorldHook::~WorldHook() {
  if (void* const hooks = peek_column(*storage_, type_info<WorldHooks>).resource)
    std::erase(static_cast<WorldHooks*>(hooks)->all, &notify_);
}

}  // namespace inlay::detail
