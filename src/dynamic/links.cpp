#include <inlay/dynamic/links.hpp>

#include "core/internal/changes.hpp"
#include "dynamic/prepared_value.hpp"
#include "reflect/internal/auxiliary.hpp"

namespace inlay::dynamic {

using namespace detail;

namespace {

const Shape& relation_shape(const Type& type, const char* call) {
  if (shape_of(type).binding.relation != nullptr) return shape_of(type);
  fail(std::string(call) + ": " + type.name() +
       " is not a relation. Derive its Traits from ToOne or ToMany.");
}

std::vector<LinkView> links_from(Relations world, Entity source, const Type& relation,
                                 const char* call) {
  return links_of(relation_shape(relation, call), *storage_of(world).owner, source);
}

}  // namespace

Result<void> link(World& world, Entity source, Entity target, const Init& relation) {
  const Shape& shape = relation_shape(relation.type(), "link");
  require_unlocked(world, "link");
  for (const Entity end : {source, target}) {
    if (!world.alive(end)) fail_dead(world, end, "link<" + shape.name() + '>');
  }
  Result<Object> data = PreparedValue::object_for(relation, "link");
  if (!data) return data.error();
  shape.binding.relation->add(world, source, target, data->edit().address());
  return {};
}

bool unlink(World& world, Entity source, Entity target, const Type& relation) {
  require_unlocked(world, "unlink");
  const std::vector<LinkView> links = links_from(world, source, relation, "unlink");
  for (std::uint32_t place = 0; place < links.size(); ++place) {
    if (*links[place].target != target) continue;
    shape_of(relation).binding.relation->remove(world, source, place);
    return true;
  }
  return false;
}

bool unlink(World& world, Entity source, const Type& relation) {
  require_unlocked(world, "unlink");
  const std::size_t count = links_from(world, source, relation, "unlink").size();
  for (auto place = static_cast<std::uint32_t>(count); place-- > 0;) {
    shape_of(relation).binding.relation->remove(world, source, place);
  }
  return count != 0;
}

ConstRef find_link(Relations world, Entity source, Entity target, const Type& relation) {
  for (const LinkView& each : links_from(world, source, relation, "find_link")) {
    if (*each.target == target) return {relation, each.data};
  }
  return {relation, nullptr};
}

EntityList targets(Relations world, Entity source, const Type& relation) {
  EntityList list;
  for (const LinkView& each : links_from(world, source, relation, "targets")) {
    list.push_back(*each.target);
  }
  return list;
}

EntityList sources(Relations world, Entity target, const Type& relation) {
  const Shape& shape = relation_shape(relation, "sources");
  const World& own = *storage_of(world).owner;
  EntityList list;
  if (shape.binding.relation->target_end != nullptr) {
    for (const Source& each : sources_of(shape, own, target)) list.push_back(each.entity);
    return list;
  }
  // A world that open_save made keeps only the sources' ends.
  const TypeInfo& source_end = *auxiliary_of(shape, StorageRole::links)->binding.info;
  for (const Entity source : find_column(own, source_end).entities()) {
    if (find_link(world, source, target, relation)) list.push_back(source);
  }
  return list;
}

}  // namespace inlay::dynamic
