#include "reflect/companions.hpp"

#include <inlay/core/detail/erased.hpp>

namespace inlay::detail {

void describe_link(Shape& link, CompanionLayout layout) {
  Registry& registry = *link.registry;
  link.own_name = "link<" + layout.content->name() + '>';
  link.members = {{"target", &shape_for<Entity>(registry), 0},
                  {"place", &shape_for<std::uint32_t>(registry), sizeof(Entity)},
                  {"data", layout.content, layout.offset}};
}

void describe_queue(Shape& queue, CompanionLayout layout) {
  Shape& log = shape_for<EventLog>(*queue.registry);
  log.info = &type_info<EventLog>;
  queue.own_name = "queue";
  queue.members = {{"log", &log, 0}, {"values", layout.content, layout.offset}};
}

void add_companion(Shape& subject, Keeping keeping, const Shape& shape) {
  subject.kept[static_cast<std::size_t>(keeping)] = &shape;
  subject.registry->note_kept(*shape.info, {&subject, keeping});
}

const Shape& notice_shape(Registry& registry) {
  Shape& shape = shape_for<Spawned>(registry);
  shape.info = &type_info<Spawned>;
  return shape;
}

const Shape& link_shape(const Shape& relation) noexcept {
  const Shape& kept = *companion_of(relation, Keeping::links);
  return relation.relation->to_many ? inner_of(kept) : kept;
}

LinkView view_link(const Shape& relation, const void* link) noexcept {
  const std::vector<Field>& fields = link_shape(relation).members;
  return {static_cast<Entity*>(field_of(fields[0], link)),
          static_cast<std::uint32_t*>(field_of(fields[1], link)), field_of(fields[2], link)};
}

std::vector<LinkView> links_in(const Shape& relation, const void* kept) {
  if (!relation.relation->to_many) return {view_link(relation, kept)};
  const Shape& list = *companion_of(relation, Keeping::links);
  std::vector<LinkView> links(length_of(list, kept));
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i] = view_link(relation, element_of(list, kept, i));
  }
  return links;
}

std::vector<LinkView> links_of(const Shape& relation, const Storage& storage, Entity source) {
  const ColumnHead& column = find_column(storage, *companion_of(relation, Keeping::links)->info);
  if (!holds(storage, column, source)) return {};
  return links_in(relation, erased_value(column, source.index()));
}

std::span<const Source> sources_of(const Shape& relation, const Storage& storage, Entity target) {
  const ColumnHead& column = find_column(storage, *relation.relation->target_end);
  if (!holds(storage, column, target)) return {};
  // A Sources<R> is its one member.
  return as<std::vector<Source>>(erased_value(column, target.index()));
}

}  // namespace inlay::detail
