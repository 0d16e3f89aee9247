// The calls that change a world. Each runs on the game's thread.

#include "inspect/calls.hpp"
#include "io/internal/json_values.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/value_text.hpp"

namespace inlay::detail {
namespace {

Property property_in(World& world, const Schema& schema, const Arguments& arguments) {
  const std::string& path = arguments.text("path");
  return arguments.has("id") ? *property(world, schema, arguments.entity(world), path)
                             : *resource_property(world, schema, path);
}

/// A default value, over which `write(place)` has run, for use at `target`.
template <class Write>
Value make_value(const Property& target, const Shape& shape, Write write) {
  if (!has_default(shape)) {
    fail(target.path() + ": " + shape.name() + " has no default constructor, so set it as text.");
  }
  const TemporaryValue value(shape);
  if (const Outcome problem = write(value.get())) fail(problem->error(target.path()).what());
  return value_of(shape, value.get());
}

/// What the text spells as an element or a key. Empty text is the default value.
Value parse_element(const Property& target, const Shape& shape, std::string_view text) {
  return make_value(target, shape, [&](void* place) -> Outcome {
    if (trimmed(text).empty()) return {};
    const Result<Value> parsed = parse_text(shape, text, true);
    return parsed ? assign(shape, place, *parsed, true) : Problem{parsed.error().what()};
  });
}

Result<void> set_value(const Property& target, const Arguments& arguments) {
  if (!arguments.has("json")) return target.set_text(arguments.text("text"));
  const Shape& shape = shape_of(target.type());
  Budget budget(64 << 20);
  return target.set(make_value(target, shape, [&](void* place) {
    return read_json_text(shape, place, arguments.text("json"), budget);
  }));
}

Value::List elements_of(const Property& target) {
  const Shape& shape = written_as(shape_of(target.type()));
  if (shape.kind != Form::list && !has_entries(shape))
    fail(target.path() + ": it is not a list, a set or a map.");
  return target.get()->as<Value::List>();
}

Result<void> insert_part(const Property& target, const std::string& text) {
  const Shape& shape = written_as(shape_of(target.type()));
  if (shape.kind == Form::optional) {
    const Value content = parse_element(target, inner_of(shape), text);
    return target.set(holds_optional(shape) && is_wrapped_null(content) ? Value::List{content}
                                                                        : content);
  }
  for (std::size_t i = 0; shape.kind == Form::variant && i < shape.inner.size(); ++i) {
    if (alternative_name(shape, i) == text)
      return target.set(Value::Record{{text, parse_element(target, inner_of(shape, i), "")}});
  }
  if (shape.kind == Form::variant)
    fail(target.path() + ": it has no alternative " + shown(text) + '.');
  Value::List elements = elements_of(target);
  const Value first = parse_element(target, inner_of(shape), text);
  elements.push_back(shape.kind != Form::map
                         ? first
                         : Value::List{first, parse_element(target, inner_of(shape, 1), "")});
  return target.set(std::move(elements));
}

/// `text` is a position in a list, or a key.
Result<void> erase_part(const Property& target, const std::string& text) {
  const Shape& shape = written_as(shape_of(target.type()));
  Value::List elements = elements_of(target);
  std::size_t position = parse_whole<std::size_t>(text).value_or(SIZE_MAX);
  if (has_entries(shape)) {
    const auto key_of = [&](const Value& entry) -> const Value& {
      return shape.kind == Form::map ? entry.get_if<Value::List>()->front() : entry;
    };
    const Value key = parse_element(target, inner_of(shape), text);
    position =
        static_cast<std::size_t>(std::ranges::find(elements, key, key_of) - elements.begin());
  }
  if (position >= elements.size()) fail(target.path() + ": it has nothing at " + shown(text) + '.');
  elements.erase(elements.begin() + static_cast<std::ptrdiff_t>(position));
  return target.set(std::move(elements));
}

Entity spawn_blueprint(World& world, const Schema& schema, const Blueprints* blueprints,
                       const Arguments& arguments) {
  const std::string name = arguments.text_or("blueprint", "");
  if (!name.empty() && blueprints == nullptr) fail("the inspector was given no blueprints.");
  if (!arguments.has("field")) return name.empty() ? world.spawn() : blueprints->spawn(world, name);

  // Through a blueprint of its own, so that observers see it in its place.
  constexpr std::string_view placed_name = "placed_on_the_map";
  Blueprint placed(placed_name);
  if (!name.empty()) placed.extends(name);
  set_position(placed, schema, arguments);
  Blueprints extended = blueprints != nullptr ? *blueprints : Blueprints(schema);
  extended.add(placed).value();
  return extended.spawn(world, placed_name);
}

}  // namespace

bool is_edit(std::string_view name) {
  constexpr std::string_view edits[] = {"set",    "insert", "erase", "add",    "remove",
                                        "rename", "spawn",  "clone", "destroy"};
  return std::ranges::count(edits, name) != 0;
}

std::string describe_edit(std::string_view name, const Arguments& arguments) {
  std::string text(name);
  for (const char* argument : {"blueprint", "id", "component", "path"}) {
    if (const std::string given = arguments.text_or(argument, ""); !given.empty())
      text += ' ' + given.substr(0, 100);
  }
  return text;
}

JsonDoc apply_edit(std::string_view name, const Arguments& arguments, World& world,
                   const Schema& schema, const Blueprints* blueprints) {
  if (name == "spawn")
    return {{"id", json_entity(spawn_blueprint(world, schema, blueprints, arguments))}};
  if (name == "clone") return {{"id", json_entity(clone(world, schema, arguments.entity(world)))}};

  if (name == "destroy") {
    const Entity doomed = arguments.entity(world);
    JsonDoc dependents = list_dependents(world, schema, doomed);
    world.destroy(doomed);
    return dependents;
  }

  const auto target = [&] { return property_in(world, schema, arguments); };
  const auto entity = [&] { return arguments.entity(world); };
  if (name == "set") set_value(target(), arguments).value();
  if (name == "insert") insert_part(target(), arguments.text_or("text", "")).value();
  if (name == "erase") erase_part(target(), arguments.text("text")).value();
  if (name == "add") add_component(world, schema, entity(), arguments.text("component")).value();
  if (name == "remove")
    remove_component(world, schema, entity(), arguments.text("component")).value();
  if (name == "rename") world.set_name(entity(), arguments.text("name"));
  return JsonDoc::object();
}

}  // namespace inlay::detail
