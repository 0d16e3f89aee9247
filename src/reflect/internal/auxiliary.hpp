// Auxiliary storage is what a world keeps about a type beside its values: the links of a relation,
// and queues of events and notices. These functions read it through shapes, without the C++ types,
// so they also work in a world that open_save has made.
#pragma once

#include <span>
#include <vector>

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// The shape of a type's storage in some role, or null if it has none.
inline const Shape* auxiliary_of(const Shape& subject, StorageRole role) noexcept {
  return role == StorageRole::values ? &subject
                                     : subject.binding.auxiliary[static_cast<std::size_t>(role)];
}

constexpr bool is_queue(StorageRole role) noexcept {
  return role >= StorageRole::events && role <= StorageRole::removed;
}

/// Describes one of the queues that a world may keep about a type.
void add_queue(Shape& subject, StorageRole role, const QueueKind& kind);

/// For a queue of notices about a C++ type, that type. Otherwise null.
const TypeInfo* noticed_component(const TypeInfo& queue) noexcept;

/// The complaint about such a queue whose component is transient, and not in the schema.
std::string why_notices_are_state(const TypeInfo& queue);

/// The parts of one link. Writing through them marks nothing as changed.
struct LinkView {
  Entity* target = nullptr;
  /// The link's position in the target's list of sources.
  std::uint32_t* place = nullptr;
  void* data = nullptr;
};

/// The shape of one link of a relation.
const Shape& link_shape(const Shape& relation) noexcept;
LinkView view_link(const Shape& relation, const void* link) noexcept;

/// The links in the component at a source's end, in order.
std::vector<LinkView> links_in(const Shape& relation, const void* kept);

/// None if the source is dead.
std::vector<LinkView> links_of(const Shape& relation, const World& world, Entity source);

/// None if the target is dead. The relation has a `target_end`.
std::span<const Source> sources_of(const Shape& relation, const World& world, Entity target);

inline EventLog& log_in(const Shape& queue, const void* value) noexcept {
  return as_mutable<EventLog>(field_of(queue.members[0], value));
}

/// The field of a queue that lists its events.
inline const Field& events_field(const Shape& queue) noexcept { return queue.members[1]; }

}  // namespace inlay::detail
