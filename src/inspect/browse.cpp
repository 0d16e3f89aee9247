// The calls that read entities, resources and types.

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <set>

#include "core/internal/types.hpp"
#include "inspect/source.hpp"
#include "io/internal/json_values.hpp"
#include "io/internal/manifest.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t largest_shown_value = 256 << 10;
constexpr std::size_t most_links_shown = 100;

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return !std::ranges::search(text, part, {}, lower_case, lower_case).empty();
}

std::string brief_entity(const World& world, Entity entity) {
  return json_object({{"id", json_entity(entity)}, {"name", json_string(world.name(entity))}});
}

/// With the name that `describe_types` gives its type.
std::string json_value(const Shape& shape, const void* value) {
  std::string text;
  const Result<void> written = catching([&] { write_json(shape, value, text); });
  if (!written || text.size() > largest_shown_value) {
    return json_object(
        {{"name", json_string(shape.name())},
         {"problem", json_string(written ? "It is too large to show. SQL can reach into it."
                                         : written.error().what())}});
  }
  return json_object({{"name", json_string(shape.name())}, {"value", text}});
}

/// Counts the rows of a list or a tree, and keeps one stretch of them.
class Pager {
 public:
  Pager(const Scene& scene, const Arguments& arguments)
      : scene_(scene),
        world_(scene.world),
        first_(arguments.count("offset", 0, UINT32_MAX)),
        end_(first_ + arguments.count("limit", 100, 1000)),
        search_(trimmed(arguments.text_or("search", ""))) {
    for (const char* role : {"with", "without"}) {
      for (const std::string& name : arguments.list(role)) {
        const Shape& shape = shape_of(**scene.schema.find(name));
        const TypeInfo& held =
            *auxiliary_of(shape, shape.binding.relation != nullptr ? StorageRole::links
                                                                   : StorageRole::values)
                 ->binding.info;
        filters_.emplace_back(find_column(world_, held), role == std::string_view("with"));
      }
    }
    is_tree_ =
        arguments.has("tree") && arguments.flag("tree") && filters_.empty() && search_.empty();
    if (is_tree_) filters_.emplace_back(find_column(world_, type_info<Child>), false);
    for (const std::string& text : is_tree_ ? arguments.list("open") : std::vector<std::string>()) {
      if (const auto entity = parse_entity(text)) open_.insert(*entity);
    }
  }

  std::string run() {
    for (std::uint32_t block = 0; block < block_count(world_); ++block) {
      const Word slots = matches_in(block);
      const auto next_open = open_.lower_bound(make_entity(block << 6, 0));
      const bool has_open = next_open != open_.end() && block_of(next_open->index()) == block;
      if (!has_open && (total_ + count_bits(slots) <= first_ || total_ >= end_)) {
        total_ += count_bits(slots);
        continue;
      }
      for (const std::uint32_t slot : SetBits(slots))
        add(entity_at(world_, index_at(block, slot)), 0);
    }
    return json_object({{"tick", std::to_string(scene_.tick)},
                        {"total", std::to_string(total_)},
                        {"entities", json_list(rows_)}});
  }

 private:
  /// A search is for a part of a name, a handle, or an index.
  [[nodiscard]] Word matches_in(std::uint32_t block) const {
    Word slots = entity_block(world_, block).alive;
    for (const auto& [column, wanted] : filters_)
      slots &= wanted ? column.present(block) : ~column.present(block);
    if (search_.empty()) return slots;
    Word found = 0;
    for (const std::uint32_t slot :
         SetBits(slots & find_column(world_, type_info<Name>).present(block))) {
      if (contains_ignoring_case(scene_.world.name(entity_at(world_, index_at(block, slot))),
                                 search_))
        found |= bit_at(slot);
    }
    const auto index =
        parse_whole<std::uint32_t>(std::string_view(search_).substr(0, search_.find('v')));
    if (index && block_of(*index) == block &&
        to_string(entity_at(world_, *index)).starts_with(search_))
      found |= bit_at(*index);
    return slots & found;
  }

  void add(Entity entity, std::size_t depth) {
    const World& world = scene_.world;
    if (total_ >= first_ && total_ < end_) {
      rows_.push_back(json_object(
          {{"id", json_entity(entity)},
           {"name", json_string(world.name(entity).substr(0, 200))},
           {"depth", std::to_string(depth)},
           {"children", std::to_string(child_count(world, entity))},
           {"disabled", json_flag(world.has<Disabled>(entity))},
           {"components", json_list(components(world, scene_.schema, entity),
                                    [](const Type* type) { return json_string(type->name()); })}}));
    }
    ++total_;
    if (!open_.contains(entity) || depth == 200) return;
    for (const Entity child : children(world, entity)) add(child, depth + 1);
  }

  const Scene& scene_;
  const World& world_;
  std::uint64_t first_;
  std::uint64_t end_;
  std::string search_;
  std::vector<std::pair<ColumnView, bool>> filters_;
  bool is_tree_ = false;
  std::set<Entity> open_;
  std::uint64_t total_ = 0;
  std::vector<std::string> rows_;
};

void add_links(const Scene& scene, const Shape& relation, Entity entity,
               std::vector<std::string>& links) {
  const World& world = scene.world;
  const auto add = [&](const char* direction, Entity other, const LinkView& link) {
    if (links.size() == most_links_shown) return;
    links.push_back(json_object({{"direction", json_string(direction)},
                                 {"entity", brief_entity(scene.world, other)},
                                 {"data", json_value(relation, link.data)}}));
  };
  for (const LinkView& link : links_of(relation, world, entity)) add("to", *link.target, link);
  std::vector<Entity> sources;
  if (relation.binding.relation->target_end != nullptr) {
    for (const Source& source : sources_of(relation, world, entity))
      sources.push_back(source.entity);
  } else {
    sources =
        find_column(world, *auxiliary_of(relation, StorageRole::links)->binding.info).entities();
  }
  for (const Entity source : sources) {
    for (const LinkView& link : links.size() < most_links_shown ? links_of(relation, world, source)
                                                                : std::vector<LinkView>()) {
      if (*link.target == entity) add("from", source, link);
    }
  }
}

}  // namespace

std::string list_entities(const Scene& scene, const Arguments& arguments) {
  return Pager(scene, arguments).run();
}

std::string show_entity(const Scene& scene, const Arguments& arguments) {
  const World& world = scene.world;
  const Entity entity = arguments.entity(world);
  std::vector<std::string> values;
  for (const Type* type : components(world, scene.schema, entity)) {
    values.push_back(json_value(
        shape_of(*type), find_column(world, *shape_of(*type).binding.info).value(entity.index())));
  }
  for (const ColumnView column : columns_on(world, entity)) {
    const TypeInfo& type = column.type();
    if (type.role != TypeRole::user || registry_of(scene.schema).identify(type).subject != nullptr)
      continue;
    values.push_back(json_object(
        {{"name", json_string(type.name)}, {"problem", json_string("It is not in the schema.")}}));
  }
  std::vector<std::string> links;
  for (const Type* type : scene.schema.types()) {
    if (shape_of(*type).binding.relation != nullptr)
      add_links(scene, shape_of(*type), entity, links);
  }
  std::vector<Entity> below = children(world, entity);
  below.resize(std::min(below.size(), most_links_shown));
  const Entity above = parent(world, entity);
  return json_object(
      {{"tick", std::to_string(scene.tick)},
       {"id", json_entity(entity)},
       {"name", json_string(world.name(entity))},
       {"parent", above ? brief_entity(world, above) : "null"},
       {"children", json_list(below, [&](Entity child) { return brief_entity(world, child); })},
       {"components", json_list(values)},
       {"links", json_list(links)}});
}

std::string list_resources(const Scene& scene, const Arguments&) {
  return json_object({{"resources", json_list(scene.schema.types(), [&](const Type* type) {
                         const void* const value =
                             find_column(scene.world, *shape_of(*type).binding.info).resource();
                         return value != nullptr ? json_value(shape_of(*type), value) : "";
                       })}});
}

std::string describe_types(const Scene& scene, const Arguments&) {
  std::vector<Table> tables;
  for (const Type* type : scene.schema.types()) {
    const Shape& shape = shape_of(*type);
    tables.push_back({{shape.own_name,
                       shape.binding.relation != nullptr ? StorageRole::links : StorageRole::values,
                       {}},
                      {},
                      &shape});
  }
  return json_object(
      {{"manifest", manifest_text(describe_tables(registry_of(scene.schema), tables))},
       {"positions", json_list(position_fields(scene), json_string)}});
}

}  // namespace inlay::detail
