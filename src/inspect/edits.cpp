// The calls that change a world. Each runs on the game's thread, and throws Error to refuse.

#include <algorithm>

#include "inspect/source.hpp"
#include "io/internal/json_values.hpp"

namespace inlay::detail {
namespace {

Result<void> set_property(World& world, const Schema& schema, const Arguments& arguments) {
  const std::string& path = arguments.text("path");
  const Property target = arguments.has("id")
                              ? *property(world, schema, arguments.entity(world), path)
                              : *resource_property(world, schema, path);
  if (!arguments.has("json")) return target.set_text(arguments.text("text"));

  const Shape& shape = shape_of(target.type());
  if (!has_default(shape))
    fail(path + ": its type has no default constructor, so set one part at a time.");
  const TemporaryValue value(shape);
  Budget budget(64 << 20);
  if (const auto problem = read_json_text(shape, value.get(), arguments.text("json"), budget))
    return problem->error(path);
  return target.set(value_of(shape, value.get()));
}

}  // namespace

bool is_edit(std::string_view name) {
  constexpr std::string_view edits[] = {"set",   "add",   "remove", "rename",
                                        "spawn", "clone", "destroy"};
  return std::ranges::count(edits, name) != 0;
}

JsonDoc apply_edit(std::string_view name, const Arguments& arguments, World& world,
                   const Schema& schema, const Blueprints* blueprints) {
  if (name == "spawn") {
    const std::string wanted = arguments.text_or("blueprint", "");
    if (!wanted.empty() && blueprints == nullptr) fail("the inspector was given no blueprints.");
    return {{"id", json_entity(wanted.empty() ? world.spawn() : blueprints->spawn(world, wanted))}};
  }
  if (name == "set") return set_property(world, schema, arguments).value(), JsonDoc::object();

  const Entity entity = arguments.entity(world);
  if (name == "clone") return {{"id", json_entity(clone(world, schema, entity))}};
  if (name == "add") add_component(world, schema, entity, arguments.text("component")).value();
  if (name == "remove")
    remove_component(world, schema, entity, arguments.text("component")).value();
  if (name == "rename") world.set_name(entity, arguments.text("name"));
  if (name == "destroy") world.destroy(entity);
  return JsonDoc::object();
}

}  // namespace inlay::detail
