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

JsonDoc brief_entity(const World& world, Entity entity) {
  return {{"id", json_entity(entity)}, {"name", world.name(entity)}};
}

/// Embeds what inlay::io has written for a JSON save, which spells out what JSON has no exact form
/// for: non-finite numbers, large integers, and strings that are not UTF-8.
JsonDoc parse_saved(std::string_view text) {
  return JsonDoc::parse(valid_utf8(text), nullptr, false);
}

/// A value, with the name that `describe_types` gives its type.
JsonDoc json_value(const Shape& shape, const void* value) {
  std::string text;
  Outcome problem;
  const Result<void> written = catching([&] { problem = write_json(shape, value, text); });
  if (!written) return {{"name", shape.name()}, {"problem", written.error().what()}};
  // The JSON library writes by recursion, so depth is limited too.
  if (text.size() > largest_shown_value || (problem && problem->what == too_deep))
    return {{"name", shape.name()}, {"problem", "It is too large to show. SQL can reach into it."}};
  return {{"name", shape.name()}, {"value", parse_saved(text)}};
}

StorageRole entity_role(const Shape& shape) noexcept {
  return shape.binding.relation != nullptr ? StorageRole::links : StorageRole::values;
}

/// Counts the rows of the entity list or tree, and builds only the page that was asked for. Blocks
/// outside the page are counted from their masks, unless they hold an expanded entity.
class Pager {
 public:
  Pager(const WorldAtTick& view, const Arguments& arguments)
      : view_(view),
        world_(view.world),
        first_(arguments.count("offset", 0, UINT32_MAX)),
        end_(first_ + arguments.count("limit", 100, 1000)),
        search_(trimmed(arguments.text_or("search", ""))) {
    for (const char* role : {"with", "without"}) {
      for (const std::string& name : arguments.list(role)) {
        const Shape& shape = shape_of(**view.schema.find(name));
        const TypeInfo& held = *auxiliary_of(shape, entity_role(shape))->binding.info;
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

  JsonDoc run() {
    for (std::uint32_t block = 0; block < block_count(world_); ++block) {
      const Word slots = matches_in(block);
      const auto next_open = open_.lower_bound(make_entity(index_at(block, 0), 0));
      const bool has_open = next_open != open_.end() && block_of(next_open->index()) == block;
      if (!has_open && (total_ + count_bits(slots) <= first_ || total_ >= end_)) {
        total_ += count_bits(slots);
        continue;
      }
      for (const std::uint32_t slot : SetBits(slots))
        add(entity_at(world_, index_at(block, slot)), 0);
    }
    return {{"tick", view_.tick}, {"total", total_}, {"entities", std::move(rows_)}};
  }

 private:
  /// The slots that pass the filters. A search is for a part of a name, a handle, or an index.
  [[nodiscard]] Word matches_in(std::uint32_t block) const {
    Word slots = entity_block(world_, block).alive;
    for (const auto& [column, wanted] : filters_)
      slots &= wanted ? column.present(block) : ~column.present(block);
    if (search_.empty()) return slots;
    Word found = 0;
    for (const std::uint32_t slot :
         SetBits(slots & find_column(world_, type_info<Name>).present(block))) {
      if (contains_ignoring_case(world_.name(entity_at(world_, index_at(block, slot))), search_))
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
    if (total_ >= first_ && total_ < end_) {
      std::vector<std::string> names;
      for (const Type* type : components(world_, view_.schema, entity))
        names.push_back(type->name());
      rows_.push_back({{"id", json_entity(entity)},
                       {"name", world_.name(entity).substr(0, 200)},
                       {"depth", depth},
                       {"children", child_count(world_, entity)},
                       {"disabled", world_.has<Disabled>(entity)},
                       {"components", names}});
    }
    ++total_;
    if (!open_.contains(entity) || depth == 200) return;
    for (const Entity child : children(world_, entity)) add(child, depth + 1);
  }

  const WorldAtTick& view_;
  const World& world_;
  std::uint64_t first_;
  std::uint64_t end_;
  std::string search_;
  std::vector<std::pair<ColumnView, bool>> filters_;
  bool is_tree_ = false;
  std::set<Entity> open_;
  std::uint64_t total_ = 0;
  JsonDoc rows_ = JsonDoc::array();
};

void add_links(const WorldAtTick& view, const Shape& relation, Entity entity, JsonDoc& links) {
  const World& world = view.world;
  const auto add = [&](const char* direction, Entity other, const LinkView& link) {
    if (links.size() == most_links_shown) return;
    links.push_back({{"direction", direction},
                     {"entity", brief_entity(world, other)},
                     {"data", json_value(relation, link.data)}});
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

JsonDoc list_entities(const WorldAtTick& view, const Arguments& arguments) {
  return Pager(view, arguments).run();
}

JsonDoc show_entity(const WorldAtTick& view, const Arguments& arguments) {
  const World& world = view.world;
  const Entity entity = arguments.entity(world);
  JsonDoc values = JsonDoc::array();
  for (const Type* type : components(world, view.schema, entity)) {
    values.push_back(json_value(
        shape_of(*type), find_column(world, *shape_of(*type).binding.info).value(entity.index())));
  }
  for (const ColumnView column : columns_on(world, entity)) {
    const TypeInfo& type = column.type();
    if (type.role != TypeRole::user || registry_of(view.schema).identify(type).subject != nullptr)
      continue;
    values.push_back({{"name", type.name}, {"problem", "It is not in the schema."}});
  }
  JsonDoc links = JsonDoc::array();
  for (const Type* type : view.schema.types()) {
    if (shape_of(*type).binding.relation != nullptr)
      add_links(view, shape_of(*type), entity, links);
  }
  JsonDoc below = JsonDoc::array();
  for (const Entity child : children(world, entity)) {
    if (below.size() < most_links_shown) below.push_back(brief_entity(world, child));
  }
  const Entity above = parent(world, entity);
  return {{"tick", view.tick},
          {"id", json_entity(entity)},
          {"name", world.name(entity)},
          {"parent", above ? brief_entity(world, above) : JsonDoc()},
          {"children", below},
          {"components", values},
          {"links", links}};
}

JsonDoc list_resources(const WorldAtTick& view, const Arguments&) {
  JsonDoc values = JsonDoc::array();
  for (const Type* type : view.schema.types()) {
    if (const void* const value = find_column(view.world, *shape_of(*type).binding.info).resource())
      values.push_back(json_value(shape_of(*type), value));
  }
  return {{"resources", values}};
}

JsonDoc describe_types(const WorldAtTick& view, const Arguments&) {
  std::vector<Table> tables;
  for (const Type* type : view.schema.types()) {
    const Shape& shape = shape_of(*type);
    tables.push_back({{shape.own_name, entity_role(shape), {}}, {}, &shape});
  }
  const Manifest manifest = describe_tables(registry_of(view.schema), tables);
  return {{"manifest", parse_saved(manifest_text(manifest))}, {"positions", position_fields(view)}};
}

}  // namespace inlay::detail
