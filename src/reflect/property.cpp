#include <inlay/reflect/property.hpp>

#include "core/internal/changes.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/value_text.hpp"

namespace inlay {
namespace detail {

struct PropertyAccess {
  static Result<Property> open(const World& world, const Schema& schema,
                               std::optional<Entity> entity, std::string_view path, bool writable) {
    Result<std::vector<std::string>> steps = split_steps(path);
    if (!steps) return steps.error();
    const Result<const Shape*> root = find_component(schema, steps->front());
    if (!root) return root.error();
    if (entity && !world.alive(*entity)) return Error(why_dead(world, *entity) + '.');
    Property property;
    property.world_ = WorldRef(world, "set");
    property.entity_ = entity.value_or(Entity{});
    property.writable_ = writable;
    property.root_ = *root;
    property.steps_ = std::move(*steps);
    property.steps_.front() = (*root)->name();
    return resolved(std::move(property));
  }

  /// With its steps in their usual spelling, and its type.
  static Result<Property> resolved(Property property) {
    const Result<void> found =
        visit(property, property.steps_, false, [&](const Shape& shape, void*) {
          property.type_ = &shape;
          return Outcome();
        });
    if (!found) return found.error();
    return property;
  }

  static Result<Property> below(const Property& parent, std::span<const std::string> steps) {
    Property property = parent;
    property.steps_.insert(property.steps_.end(), steps.begin(), steps.end());
    return resolved(std::move(property));
  }

  static Property child(const Property& parent, std::string step, const Shape& shape) {
    Property property = parent;
    property.steps_.push_back(std::move(step));
    property.type_ = &shape;
    return property;
  }

  static Result<void*> root_value(const Property& property) {
    if (property.world_.get() == nullptr) return Error("its world is gone.");
    const World& world = *property.world_;
    const ColumnView column = find_column(world, *shape_of(*property.root_).binding.info);
    const std::string& name = property.steps_.front();
    if (!property.entity_) {
      if (column.resource() != nullptr) return column.resource();
      return Error("the world has no " + name + " resource.");
    }
    if (void* const value = column.find(property.entity_)) return value;
    if (!world.alive(property.entity_)) {
      return Error(why_dead(world, property.entity_) + '.');
    }
    return Error(describe_entity(world, property.entity_) + " has no " + name + '.');
  }

  /// Follows `steps` in `root`, or else in the value that is in the world.
  template <class Arrive>
  static Result<void> visit(const Property& property, std::span<std::string> steps, bool writes,
                            Arrive arrive, void* root = nullptr) {
    const Result<void*> live = root_value(property);
    if (!live) return live.error();
    const Outcome problem =
        follow(shape_of(*property.root_), root != nullptr ? root : *live, steps.subspan(1), writes,
               Arrival([&](const Shape& shape, void* value, ZeroFilled*) {
                 return arrive(shape, value);
               }));
    if (problem) return problem->error(steps.front());
    return {};
  }

  template <class Read>
  static auto read(const Property& property, Read reader)
      -> Result<decltype(reader(shape_of(*property.root_), nullptr))> {
    decltype(reader(shape_of(*property.root_), nullptr)) result{};
    std::vector<std::string> steps = property.steps_;
    const Result<void> found = visit(property, steps, false, [&](const Shape& shape, void* value) {
      result = reader(shape, value);
      return Outcome();
    });
    if (!found) return found.error();
    return result;
  }

  /// `make(shape)` gives the Result<Value> to write.
  template <class Make>
  static Result<void> write(const Property& property, bool from_text, Make make) {
    World& world = *property.world_;
    if (!property.writable_) fail("set: " + property.path() + " came from a const World.");
    require_unlocked(world, "set");
    const Result<Property> now = resolved(property);
    if (!now) return now.error();
    const Shape& root = shape_of(*property.root_);
    const Shape& leaf = shape_of(now->type());
    const Result<Value> value = make(leaf);
    if (!value) return Problem{value.error().what()}.error(property.path());

    std::vector<std::string> steps = now->steps_;
    const auto put = [&](const Shape& shape, void* place) {
      return assign(shape, place, *value, from_text);
    };
    // A value with parts could fail halfway, so it is tried on a stand-in first.
    const bool has_parts = !is_scalar(written_as(leaf));
    if (has_parts && root.binding.info->copyable) {
      const TemporaryValue copy(root, *root_value(property));
      if (Result<void> tried = visit(property, steps, true, put, copy.get()); !tried) return tried;
    } else if (has_parts) {
      if (why_unbuildable(leaf)) {
        return Error(property.path() + ": it cannot be copied or made, so set one part at a time.");
      }
      Draft draft(leaf);
      const AssignRules rules{.from_text = from_text, .zero_filled = draft.parts()};
      if (const Outcome problem = assign(leaf, draft.get(), *value, rules)) {
        return problem->error(property.path());
      }
    }
    if (Result<void> done = visit(property, steps, true, put); !done) return done;

    const ColumnView column = find_column(world, *root.binding.info);
    const Entity entity = property.entity_;
    if (!entity) {
      column.edit_resource();
    } else {
      column.touch(entity);
    }
    return {};
  }
};

}  // namespace detail

using detail::PropertyAccess;
using detail::Shape;

std::string Property::path() const { return detail::join_steps(steps_); }

std::size_t Property::size() const {
  return PropertyAccess::read(*this, detail::count_steps).value_or(0);
}

std::vector<Property> Property::children() const {
  std::vector<Property> children;
  for (auto& [step, shape] : PropertyAccess::read(*this, detail::steps_from).value_or({})) {
    children.push_back(PropertyAccess::child(*this, std::move(step), *shape));
  }
  return children;
}

Result<Property> Property::at(std::size_t position) const {
  if (type_->form() == Form::list || type_->form() == Form::array) {
    return find('[' + std::to_string(position) + ']');
  }
  auto steps = PropertyAccess::read(*this, detail::steps_from);
  if (!steps) return steps.error();
  if (position >= steps->size()) {
    return Error(path() + ": it has " + std::to_string(steps->size()) + " parts, and none at " +
                 std::to_string(position) + '.');
  }
  auto& [step, shape] = (*steps)[position];
  return PropertyAccess::child(*this, std::move(step), *shape);
}

Result<Property> Property::find(std::string_view path) const {
  const Result<std::vector<std::string>> steps = detail::split_steps(path);
  if (!steps) return steps.error();
  return PropertyAccess::below(*this, *steps);
}

Result<Value> Property::get() const { return PropertyAccess::read(*this, detail::value_of); }

Result<std::string> Property::text() const {
  return PropertyAccess::read(
      *this, [](const Shape& shape, const void* value) { return text_of(shape, value); });
}

Result<void> Property::set(const Value& value) const {
  return PropertyAccess::write(*this, false, [&](const Shape&) { return Result<Value>(value); });
}

Result<void> Property::set_text(std::string_view text) const {
  return PropertyAccess::write(*this, true,
                               [&](const Shape& shape) { return parse_text(shape, text); });
}

Result<Property> property(World& world, const Schema& schema, Entity entity,
                          std::string_view path) {
  return PropertyAccess::open(world, schema, entity, path, true);
}

Result<Property> property(const World& world, const Schema& schema, Entity entity,
                          std::string_view path) {
  return PropertyAccess::open(world, schema, entity, path, false);
}

Result<Property> resource_property(World& world, const Schema& schema, std::string_view path) {
  return PropertyAccess::open(world, schema, std::nullopt, path, true);
}

Result<Property> resource_property(const World& world, const Schema& schema,
                                   std::string_view path) {
  return PropertyAccess::open(world, schema, std::nullopt, path, false);
}

}  // namespace inlay
