// The calls that change a world. Each runs on the game's thread, and throws Error to refuse.

#include <inlay/relation/hierarchy.hpp>

#include "inspect/source.hpp"
#include "io/internal/json_values.hpp"

namespace inlay::detail {
namespace {

std::string made(Entity entity) { return json_object({{"id", json_entity(entity)}}); }

std::string set(World& world, const Schema& schema, const Blueprints*, const Arguments& arguments) {
  const std::string& path = arguments.text("path");
  const Property target = arguments.has("id")
                              ? *property(world, schema, arguments.entity(world), path)
                              : *resource_property(world, schema, path);
  if (!arguments.has("json")) return target.set_text(arguments.text("text")).value(), "{}";

  const Shape& shape = shape_of(target.type());
  if (!has_default(shape))
    fail(path + ": its type has no default constructor, so set one part at a time.");
  const Scratch value(shape);
  Budget budget(64 << 20);
  if (const auto problem = read_json_text(shape, value.get(), arguments.text("json"), budget))
    fail(problem->text(path));
  return target.set(value_of(shape, value.get())).value(), "{}";
}

std::string add(World& world, const Schema& schema, const Blueprints*, const Arguments& arguments) {
  return add_component(world, schema, arguments.entity(world), arguments.text("component")).value(),
         "{}";
}

std::string remove(World& world, const Schema& schema, const Blueprints*,
                   const Arguments& arguments) {
  return remove_component(world, schema, arguments.entity(world), arguments.text("component"))
             .value(),
         "{}";
}

std::string rename(World& world, const Schema&, const Blueprints*, const Arguments& arguments) {
  return world.set_name(arguments.entity(world), arguments.text("name")), "{}";
}

std::string spawn(World& world, const Schema&, const Blueprints* blueprints,
                  const Arguments& arguments) {
  const std::string name = arguments.text_or("blueprint", "");
  if (!name.empty() && blueprints == nullptr) fail("the inspector was given no blueprints.");
  return made(name.empty() ? world.spawn() : blueprints->spawn(world, name));
}

std::string copy(World& world, const Schema& schema, const Blueprints*,
                 const Arguments& arguments) {
  return made(clone(world, schema, arguments.entity(world)));
}

std::string destroy(World& world, const Schema&, const Blueprints*, const Arguments& arguments) {
  return world.destroy(arguments.entity(world)), "{}";
}

}  // namespace

Edit find_edit(std::string_view name) {
  const std::pair<std::string_view, Edit> edits[] = {
      {"set", set},     {"add", add},    {"remove", remove},  {"rename", rename},
      {"spawn", spawn}, {"clone", copy}, {"destroy", destroy}};
  for (const auto& [own, edit] : edits) {
    if (own == name) return edit;
  }
  return {};
}

}  // namespace inlay::detail
