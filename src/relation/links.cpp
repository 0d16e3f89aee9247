#include <inlay/relation/links.hpp>

#include "core/messages.hpp"

namespace inlay::detail {

void require_linkable(const Storage& storage, Entity source, Entity target, const TypeInfo& type) {
  if (storage.locked) fail_locked(storage, "link", &type);
  for (const Entity end : {source, target}) {
    if (!storage.is_alive(end)) fail_dead(storage, end, call_text("link", type));
  }
}

}  // namespace inlay::detail
