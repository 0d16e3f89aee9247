// The calls that treat a field as a place on a plane.

#include <algorithm>
#include <cmath>

#include "core/internal/changes.hpp"
#include "inspect/source.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

/// Where a component's x and y lie.
struct Plane {
  std::string path;
  const Shape* component = nullptr;
  Field axes[2];
};

bool is_number(const Type& type) noexcept {
  return type.form() >= Form::signed_integer && type.form() <= Form::real;
}

/// A struct with an x and a y, or an array of two to four real numbers.
void find_planes(const Shape& component, const Shape& shape, const std::string& path,
                 std::size_t offset, std::vector<Plane>& found) {
  const Field* const x = shape.find_field("x");
  const Field* const y = shape.find_field("y");
  if (x != nullptr && y != nullptr && is_number(*x->type) && is_number(*y->type)) {
    found.push_back(
        {path, &component, {{"", x->type, offset + x->offset}, {"", y->type, offset + y->offset}}});
  } else if (shape.extent >= 2 && shape.extent <= 4 && inner_of(shape).kind == Form::real) {
    found.push_back(
        {path,
         &component,
         {{"", shape.inner[0], offset}, {"", shape.inner[0], offset + inner_of(shape).bytes}}});
  }
  for (const Field& field : shape.members) {
    if (found.size() < 1000 && field.type->bytes() >= 2)
      find_planes(component, shape_of(*field.type), path + '.' + field.name, offset + field.offset,
                  found);
  }
}

std::vector<Plane> planes_of(const Scene& scene) {
  std::vector<Plane> found;
  for (const Type* type : scene.schema.types()) {
    const Shape& shape = shape_of(*type);
    if (find_column(scene.world, *shape.binding.info).has_components())
      find_planes(shape, shape, shape.own_name, 0, found);
  }
  return found;
}

/// Calls `visit(entity, x, y)` for one in every `stride` of those with finite places, and
/// `plan(count)` first, which returns the stride.
template <class Plan, class Visit>
void each_point(const Scene& scene, const std::string& path, Plan plan, Visit visit) {
  const std::vector<Plane> planes = planes_of(scene);
  const Plane* const plane = find_named(planes, path, &Plane::path);
  if (plane == nullptr)
    fail("no entity has a place at " + shown(path) + '.' + suggest(planes, path, &Plane::path));
  const World& world = scene.world;
  const ColumnView column = find_column(world, *plane->component->binding.info);
  const std::size_t stride = plan(column.count());
  for (const std::uint32_t block : column.blocks()) {
    for (const std::uint32_t slot : SetBits(column.present(block))) {
      // By index, so that the same entities show from one moment to the next.
      const std::uint32_t index = index_at(block, slot);
      if (index % stride != 0) continue;
      const auto axis = [&](const Field& field) {
        return *real_in(read_scalar(shape_of(*field.type), field_of(field, column.value(index))));
      };
      const double x = axis(plane->axes[0]);
      const double y = axis(plane->axes[1]);
      if (std::abs(x) < 1e38 && std::abs(y) < 1e38) visit(entity_at(world, index), x, y);
    }
  }
}

std::string short_number(double number) { return number_text(static_cast<float>(number)); }

}  // namespace

std::vector<std::string> position_fields(const Scene& scene) {
  std::vector<std::string> paths;
  for (const Plane& plane : planes_of(scene)) paths.push_back(plane.path);
  return paths;
}

std::string list_points(const Scene& scene, const Arguments& arguments) {
  const World& world = scene.world;
  const std::uint64_t limit = std::max<std::uint64_t>(arguments.count("limit", 10'000, 100'000), 1);
  std::size_t total = 0;
  std::string points;
  each_point(
      scene, arguments.text("field"),
      [&](std::size_t count) {
        return static_cast<std::size_t>(((total = count) + limit) / limit);
      },
      [&](Entity entity, double x, double y) {
        const std::uint32_t kind = entity_block(world, block_of(entity.index())).kind.id();
        points.append(points.empty() ? "" : ",")
            .append(short_number(x) + ',' + short_number(y) + ',' + std::to_string(kind));
      });
  return json_object({{"total", std::to_string(total)}, {"points", '[' + points + ']'}});
}

std::string pick_point(const Scene& scene, const Arguments& arguments) {
  const double wanted[] = {arguments.real("x"), arguments.real("y")};
  Entity nearest;
  double least = HUGE_VAL;
  each_point(
      scene, arguments.text("field"), [](std::size_t) { return std::size_t{1}; },
      [&](Entity entity, double x, double y) {
        const double square = (x - wanted[0]) * (x - wanted[0]) + (y - wanted[1]) * (y - wanted[1]);
        if (square < least) nearest = entity;
        least = std::min(least, square);
      });
  return json_object({{"id", json_entity(nearest)}});
}

}  // namespace inlay::detail
