#include "reflect/internal/auxiliary.hpp"

#include "core/internal/changes.hpp"

namespace inlay::detail {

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
