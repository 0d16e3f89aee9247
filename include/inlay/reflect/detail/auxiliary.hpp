// The shapes of what a world keeps about a type, beside its values: links, and queues of events.
#pragma once

#include <inlay/reflect/detail/describe.hpp>
#include <inlay/relation/detail/link_storage.hpp>
#include <inlay/schedule/detail/event_queue.hpp>

namespace inlay::detail {

/// Where the parts of a Link<R> or a Queue lie.
struct AuxiliaryLayout {
  /// Of the link's data, or of the queue's list.
  std::size_t offset = 0;
  const Shape* content = nullptr;
};

/// Gives a record the fields of a link, or of a queue.
void describe_link(Shape& link, AuxiliaryLayout layout);
void describe_queue(Shape& queue, AuxiliaryLayout layout);

/// Records that a world keeps `shape`, whose TypeInfo is set, on behalf of `subject`.
void add_auxiliary(Shape& subject, StorageRole role, const Shape& shape);

/// Describes the queue of a type whose TypeInfo is set, and lets it be sent by name.
void add_event_queue(Shape& subject, const QueueKind& kind);
void add_notice_queues(Shape& subject, const QueueKind& added, const QueueKind& changed,
                       const QueueKind& removed);

/// The shape of every notice.
const Shape& notice_shape(Registry& registry);

/// A shape that can make and destroy a T, and is yet to be described.
template <class T>
Shape& bare_shape(Registry& registry) {
  Shape& shape = new_shape(registry);
  describe_lifetime<T>(shape);
  return shape;
}

template <class Element>
Shape& vector_shape(const Shape& element) {
  Shape& list = bare_shape<std::vector<Element>>(*element.registry);
  describe_sequence<std::vector<Element>>(list, element);
  return list;
}

template <class R>
inline constexpr RelationOperations relation_operations = {
    Traits<R>::to_many,
    &type_info<Sources<R>>,
    [](World& world, Entity source, Entity target, void* data) {
      LinkTable<R>::add(world, source, target, std::move(as_mutable<R>(data)));
    },
    &LinkTable<R>::remove,
    [](World& world, Entity target) -> std::vector<Source>& {
      return edit_or_add<Sources<R>>(world, target).sources;
    },
    Traits<R>::destroys_source};

template <class R>
void add_links(Shape& subject) {
  Shape* kept = &bare_shape<Link<R>>(*subject.registry);
  describe_link(*kept, {offset_of_member(&Link<R>::data), &subject});
  if constexpr (Traits<R>::to_many) {
    // A Links<R> is its one member.
    kept = &vector_shape<Link<R>>(*kept);
    describe_lifetime<Links<R>>(*kept);
  }
  kept->binding.info = &type_info<typename Outgoing<R>::Type>;
  subject.binding.relation = &relation_operations<R>;
  add_auxiliary(subject, StorageRole::links, *kept);
}

/// A type need not say whether it is a component or an event, so it is made ready to be either.
template <class T>
void add_auxiliary_types(Shape& subject) {
  if constexpr (IsRelation<T>) {
    add_links<T>(subject);
  } else {
    if constexpr (!is_transient<T> && std::is_move_constructible_v<T> && !std::is_same_v<T, bool>) {
      add_event_queue(subject, queue_kind<T>);
    }
    add_notice_queues(subject, queue_kind<ComponentAdded<T>>, queue_kind<ComponentChanged<T>>,
                      queue_kind<ComponentRemoved<T>>);
  }
}

}  // namespace inlay::detail
