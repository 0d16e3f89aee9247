#include "reflect/internal/auxiliary.hpp"

#include "core/internal/changes.hpp"
#include "schedule/internal/event_buffer.hpp"

namespace inlay::detail {
namespace {

void destroy_event_list(const Shape& list, void* values) noexcept {
  free_events(*inner_of(list).binding.info, as_mutable<EventBuffer>(values));
}

void reset_event_list(const Shape& list, void* values, std::size_t count) {
  const Shape& element = inner_of(list);
  EventBuffer made = allocate_events(*element.binding.info, count);
  const OnExit free_other([&] { destroy_event_list(list, &made); });
  for (; made.count < count; ++made.count) {
    build_default(element, made.as<char>() + made.count * element.bytes);
  }
  std::swap(made, as_mutable<EventBuffer>(values));
}

/// Describes an EventBuffer as the vector that it stands for.
const Shape& event_list_shape(const Shape& element) {
  Shape& list = bare_shape<EventBuffer>(*element.registry);
  list.kind = Form::list;
  list.inner = {&element};
  list.contiguous = true;
  list.bitwise = false;
  Operations& operations = list.operations;
  operations.destroy = destroy_event_list;
  operations.reset = reset_event_list;
  operations.count = [](const void* values) { return as<EventBuffer>(values).size(); };
  operations.item = [](const Shape& own, const void* values, std::size_t position) -> void* {
    return as<EventBuffer>(values).as<char>() + position * inner_of(own).bytes;
  };
  if (element.operations.construct != nullptr) return list;
  operations.insert = [](const Shape& own, void* values, void* event, void*) {
    push_event(*inner_of(own).binding.events, as_mutable<EventBuffer>(values), event);
    return true;
  };
  return list;
}

}  // namespace

void add_queue(Shape& subject, StorageRole role, const QueueKind& kind) {
  Shape& queue = bare_shape<Queue>(*subject.registry);
  queue.binding.info = &kind.queue;
  queue.operations.destroy = [](const Shape& own, void* value) noexcept {
    destroy_queue(*own.binding.info, value);
  };
  const Shape& element = role == StorageRole::events ? subject : notice_shape(*subject.registry);
  describe_queue(queue, {offset_of_member(&Queue::values), &event_list_shape(element)});
  add_auxiliary(subject, role, queue);
}

void add_event_queue(Shape& subject, const QueueKind& kind) {
  add_queue(subject, StorageRole::events, kind);
  subject.binding.events = &kind;
}

void add_notice_queues(Shape& subject, const QueueKind& added, const QueueKind& changed,
                       const QueueKind& removed) {
  add_queue(subject, StorageRole::added, added);
  add_queue(subject, StorageRole::changed, changed);
  add_queue(subject, StorageRole::removed, removed);
}

void describe_link(Shape& link, AuxiliaryLayout layout) {
  Registry& registry = *link.registry;
  link.own_name = "link<" + layout.content->name() + '>';
  link.members = {{"target", &shape_for<Entity>(registry), 0},
                  {"place", &shape_for<std::uint32_t>(registry), sizeof(Entity)},
                  {"data", layout.content, layout.offset}};
}

void describe_queue(Shape& queue, AuxiliaryLayout layout) {
  Shape& log = shape_for<EventLog>(*queue.registry);
  log.binding.info = &type_info<EventLog>;
  queue.own_name = "queue";
  queue.members = {{"log", &log, 0}, {"values", layout.content, layout.offset}};
}

void add_auxiliary(Shape& subject, StorageRole role, const Shape& shape) {
  subject.binding.auxiliary[static_cast<std::size_t>(role)] = &shape;
  subject.registry->add_identity(*shape.binding.info, {&subject, role});
}

const TypeInfo* noticed_component(const TypeInfo& queue) noexcept {
  if (queue.role != TypeRole::notice_queue || queue.binary == nullptr) return nullptr;
  return kind_of_queue(queue).source.component;
}

std::string why_notices_are_state(const TypeInfo& queue) {
  return user_name_of(queue) +
         ": its component is transient, but a tick's reader makes these notices part of the "
         "world's state. Read them in a schedule that counts no ticks.";
}

const Shape& notice_shape(Registry& registry) {
  Shape& shape = shape_for<Spawned>(registry);
  shape.binding.info = &type_info<Spawned>;
  return shape;
}

const Shape& link_shape(const Shape& relation) noexcept {
  const Shape& kept = *auxiliary_of(relation, StorageRole::links);
  return relation.binding.relation->to_many ? inner_of(kept) : kept;
}

LinkView view_link(const Shape& relation, const void* link) noexcept {
  const std::vector<Field>& fields = link_shape(relation).members;
  return {static_cast<Entity*>(field_of(fields[0], link)),
          static_cast<std::uint32_t*>(field_of(fields[1], link)), field_of(fields[2], link)};
}

std::vector<LinkView> links_in(const Shape& relation, const void* kept) {
  if (!relation.binding.relation->to_many) return {view_link(relation, kept)};
  const Shape& list = *auxiliary_of(relation, StorageRole::links);
  std::vector<LinkView> links(length_of(list, kept));
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i] = view_link(relation, element_of(list, kept, i));
  }
  return links;
}

std::vector<LinkView> links_of(const Shape& relation, const World& world, Entity source) {
  const TypeInfo& type = *auxiliary_of(relation, StorageRole::links)->binding.info;
  const void* const links = find_column(world, type).find(source);
  return links != nullptr ? links_in(relation, links) : std::vector<LinkView>();
}

std::span<const Source> sources_of(const Shape& relation, const World& world, Entity target) {
  const void* const sources =
      find_column(world, *relation.binding.relation->target_end).find(target);
  if (sources == nullptr) return {};
  // A Sources<R> is its one member.
  return as<std::vector<Source>>(sources);
}

}  // namespace inlay::detail
