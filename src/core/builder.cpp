#include <inlay/core/builder.hpp>

#include "core/internal/types.hpp"
#include "core/messages.hpp"

namespace inlay {

void Builder::add(const detail::TypeInfo& type, detail::Function<void(void*)> build) {
  for (Item& item : items_) {
    if (!detail::same_type(*item.type, type)) continue;
    item.build = std::move(build);
    return;
  }
  items_.push_back({&type, std::move(build)});
}

Entity Builder::spawn() {
  if (spent_) {
    detail::fail("spawn: this builder has already spawned its entity. Call world.build again.");
  }
  detail::require_unlocked(*storage_, "spawn");
  std::vector<detail::Part> parts;
  parts.reserve(items_.size());
  std::vector<Item> items = std::move(items_);
  spent_ = true;
  for (Item& item : items) {
    parts.push_back({item.type, &item, [](void* place, std::size_t, void* source) {
                       static_cast<Item*>(source)->build(place);
                     }});
  }
  Entity born;
  detail::spawn_parts(*storage_, {}, parts, {&born, 1});
  return born;
}

}  // namespace inlay
