#include <inlay/reflect/print.hpp>
#include <inlay/relation/hierarchy.hpp>

#include <algorithm>

#include "core/internal/changes.hpp"
#include "core/internal/types.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/text.hpp"

namespace inlay {

using namespace detail;

namespace {

std::string label(const World& world, Entity entity) {
  const std::string_view name = world.name(entity);
  return to_string(entity) + (name.empty() ? "" : ' ' + in_quotes(name));
}

/// A space and the value, or nothing for a tag.
std::string value_text(const Shape& shape, const void* value) {
  if (shape.binding.info->tag) return {};
  return ' ' + (find_opaque(shape) != nullptr ? "(not described)" : text_of(shape, value, true));
}

}  // namespace

std::string to_string(const World& world, const Schema& schema, Entity entity) {
  if (!world.alive(entity)) return why_dead(world, entity);

  std::vector<std::string> lines;
  for (const ColumnView column : columns_on(world, entity)) {
    const TypeInfo& type = column.type();
    const TypeRole role = type.role;
    if (role != TypeRole::user && role != TypeRole::link) continue;
    const Shape* const shape = registry_of(schema).find(type);
    if (shape == nullptr) {
      lines.push_back(user_name_of(type) + (type.tag ? "" : " (not in the schema)"));
    } else if (role == TypeRole::user) {
      lines.push_back(shape->name() + value_text(*shape, column.value(entity.index())));
    } else {
      for (const LinkView& link : links_of(*shape, world, entity)) {
        lines.push_back(shape->name() + " -> " + label(world, *link.target) +
                        value_text(*shape, link.data));
      }
    }
  }
  std::ranges::sort(lines);

  std::string text = "entity " + label(world, entity);
  if (const Entity above = parent(world, entity)) text += "\n  parent: " + label(world, above);
  if (const std::size_t count = child_count(world, entity)) {
    text += "\n  children: " + std::to_string(count);
  }
  for (const std::string& line : lines) text.append("\n  ").append(line);
  return text;
}

}  // namespace inlay
