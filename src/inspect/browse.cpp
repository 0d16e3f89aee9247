// The calls that read entities, resources and types.

#include <inlay/relation/hierarchy.hpp>

#include <set>

#include "core/internal/types.hpp"
#include "inspect/calls.hpp"
#include "io/internal/json_values.hpp"
#include "io/internal/manifest.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t largest_shown_value = 256 << 10;
constexpr std::size_t most_links_shown = 100;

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

/// A component or a resource, in the form that the arguments ask for.
JsonDoc json_held(const WorldAtTick& view, const Arguments& arguments, const Shape& shape,
                  const void* value) {
  if (!arguments.is_set("fields")) return json_value(shape, value);
  JsonDoc held = {{"name", shape.name()}};
  const Result<void> described =
      catching([&] { held["fields"] = describe_fields(view, shape, value); });
  return described ? held : JsonDoc{{"name", shape.name()}, {"problem", described.error().what()}};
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
    for (const Type* type : search_.empty() ? std::vector<const Type*>() : view.schema.types()) {
      if (contains_ignoring_case(type->name(), search_))
        searched_.push_back(find_column(world_, *shape_of(*type).binding.info));
    }
    is_tree_ = arguments.is_set("tree") && filters_.empty() && search_.empty();
    if (is_tree_) filters_.emplace_back(find_column(world_, type_info<Child>), false);
    for (const std::string& text : is_tree_ ? arguments.list("open") : std::vector<std::string>()) {
      if (const auto entity = parse_entity(text)) open_.insert(*entity);
    }
  }

  JsonDoc run() {
    // What a search finds by name or handle comes before what it finds by component.
    std::vector<Word> by_name(block_count(world_));
    add_all([&](std::uint32_t block) {
      return by_name[block] = search_.empty() ? ~Word{0} : found_by_name(block);
    });
    if (!searched_.empty())
      add_all([&](std::uint32_t block) { return found_by_type(block) & ~by_name[block]; });
    return {{"tick", view_.tick}, {"total", total_}, {"entities", std::move(rows_)}};
  }

 private:
  /// Adds those of the slots that `chosen(block)` gives which pass the filters.
  template <class Chosen>
  void add_all(Chosen chosen) {
    for (std::uint32_t block = 0; block < block_count(world_); ++block) {
      Word slots = entity_block(world_, block).alive & chosen(block);
      for (const auto& [column, wanted] : filters_)
        slots &= wanted ? column.present(block) : ~column.present(block);
      const auto next_open = open_.lower_bound(make_entity(index_at(block, 0), 0));
      const bool has_open = next_open != open_.end() && block_of(next_open->index()) == block;
      if (!has_open && (total_ + count_bits(slots) <= first_ || total_ >= end_)) {
        total_ += count_bits(slots);
        continue;
      }
      for (const std::uint32_t slot : SetBits(slots))
        add(entity_at(world_, index_at(block, slot)), 0);
    }
  }

  [[nodiscard]] Word found_by_type(std::uint32_t block) const {
    Word found = 0;
    for (const ColumnView column : searched_) found |= column.present(block);
    return found;
  }

  /// By a part of a name, a handle, or an index.
  [[nodiscard]] Word found_by_name(std::uint32_t block) const {
    Word found = 0;
    for (const std::uint32_t slot : SetBits(find_column(world_, type_info<Name>).present(block))) {
      if (contains_ignoring_case(world_.name(entity_at(world_, index_at(block, slot))), search_))
        found |= bit_at(slot);
    }
    const auto index =
        parse_whole<std::uint32_t>(std::string_view(search_).substr(0, search_.find('v')));
    if (index && block_of(*index) == block &&
        to_string(entity_at(world_, *index)).starts_with(search_))
      found |= bit_at(*index);
    return found;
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
  /// The types whose names hold the search.
  std::vector<ColumnView> searched_;
  bool is_tree_ = false;
  std::set<Entity> open_;
  std::uint64_t total_ = 0;
  JsonDoc rows_ = JsonDoc::array();
};

/// Returns how many there are, which may be more than it adds.
std::size_t add_links(const WorldAtTick& view, const Shape& relation, Entity entity,
                      JsonDoc& links) {
  const World& world = view.world;
  std::size_t count = 0;
  const auto add = [&](const char* direction, Entity other, const LinkView& link) {
    if (++count > most_links_shown) return;
    links.push_back({{"direction", direction},
                     {"entity", brief_entity(world, other)},
                     {"data", json_value(relation, link.data)}});
    if (links.back()["data"].contains("value")) links.back()["text"] = text_of(relation, link.data);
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
    for (const LinkView& link : links_of(relation, world, source)) {
      if (*link.target == entity) add("from", source, link);
    }
  }
  return count;
}

/// Whether an entity may be given the type. Unless its Usage says, that is judged by the world: it
/// is not if no entity has it, and it is a resource or an event.
bool is_component(const WorldAtTick& view, const Shape& shape) {
  const ColumnView column = find_column(view.world, *shape.binding.info);
  if (column.has_components()) return true;
  if (const Usage usage = declared_shape(view, &shape)->usage(); usage != Usage::unspecified)
    return usage == Usage::component;
  const Shape* const queue = auxiliary_of(shape, StorageRole::events);
  const bool is_event =
      queue != nullptr && find_column(view.world, *queue->binding.info).resource() != nullptr;
  return column.resource() == nullptr && !is_event;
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
    const Shape& shape = shape_of(*type);
    values.push_back(json_held(view, arguments, shape,
                               find_column(world, *shape.binding.info).value(entity.index())));
  }
  for (const ColumnView column : columns_on(world, entity)) {
    const TypeInfo& type = column.type();
    if (type.role != TypeRole::user || registry_of(view.schema).identify(type).subject != nullptr)
      continue;
    values.push_back({{"name", type.name}, {"problem", "It is not in the schema."}});
  }
  JsonDoc links = JsonDoc::array();
  std::size_t link_count = 0;
  for (const Type* type : view.schema.types()) {
    if (shape_of(*type).binding.relation != nullptr)
      link_count += add_links(view, shape_of(*type), entity, links);
  }
  JsonDoc below = JsonDoc::array();
  for (const Entity child : children(world, entity)) {
    if (below.size() < most_links_shown) below.push_back(brief_entity(world, child));
  }
  const Entity above = parent(world, entity);
  return {{"tick", view.tick},          {"id", json_entity(entity)},
          {"name", world.name(entity)}, {"parent", above ? brief_entity(world, above) : JsonDoc()},
          {"children", below},          {"child_count", child_count(world, entity)},
          {"components", values},       {"links", links},
          {"link_count", link_count}};
}

JsonDoc list_resources(const WorldAtTick& view, const Arguments& arguments) {
  JsonDoc values = JsonDoc::array();
  for (const Type* type : view.schema.types()) {
    if (const void* const value = find_column(view.world, *shape_of(*type).binding.info).resource())
      values.push_back(json_held(view, arguments, shape_of(*type), value));
  }
  return {{"tick", view.tick}, {"resources", values}};
}

JsonDoc describe_types(const WorldAtTick& view, const Arguments&) {
  std::vector<Table> tables;
  std::vector<std::string> addable;
  std::vector<std::string> relations;
  std::vector<std::string> resources;
  for (const Type* type : view.schema.types()) {
    const Shape& shape = shape_of(*type);
    tables.push_back({{shape.own_name, entity_role(shape), {}}, {}, &shape});
    if (shape.binding.relation != nullptr) {
      relations.push_back(shape.own_name);
    } else if (is_component(view, shape)) {
      addable.push_back(shape.own_name);
    } else if (find_column(view.world, *shape.binding.info).resource() != nullptr) {
      resources.push_back(shape.own_name);
    }
  }
  addable.emplace_back("inlay::Disabled");
  const Manifest manifest = describe_tables(registry_of(view.schema), tables);
  return {{"manifest", parse_saved(manifest_text(manifest))},
          {"components", addable},
          {"relations", relations},
          {"resources", resources},
          {"positions", position_fields(view)}};
}

JsonDoc list_dependents(const World& world, const Schema& schema, Entity entity) {
  std::vector<const Shape*> cascading;
  for (const Type* type : schema.types()) {
    const RelationOperations* const relation = shape_of(*type).binding.relation;
    if (relation != nullptr && relation->destroys_source) cascading.push_back(&shape_of(*type));
  }
  std::vector<Entity> all = {entity};
  std::set<Entity> seen = {entity};
  const auto add = [&](Entity other) {
    if (seen.insert(other).second) all.push_back(other);
  };
  for (std::size_t done = 0; done < all.size();) {
    const Entity next = all[done++];
    for (const Entity child : children(world, next)) add(child);
    for (const Shape* relation : cascading) {
      for (const Source& source : sources_of(*relation, world, next)) add(source.entity);
    }
  }
  JsonDoc listed = JsonDoc::array();
  for (std::size_t i = 1; i < std::min(all.size(), most_links_shown + 1); ++i)
    listed.push_back(brief_entity(world, all[i]));
  return {{"total", all.size() - 1}, {"entities", std::move(listed)}};
}

}  // namespace inlay::detail
