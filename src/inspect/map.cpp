// The calls behind the page's map, which plots a field as a 2D position.

#include <algorithm>
#include <cmath>

#include "core/internal/columns.hpp"
#include "inspect/source.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

/// Where a component's x and y lie.
struct PositionField {
  std::string path;
  const Shape* component = nullptr;
  Field axes[2];
};

bool is_number(const Type& type) noexcept {
  return type.form() >= Form::signed_integer && type.form() <= Form::real;
}

/// Finds each struct with an x and a y, and each array of two to four floating-point numbers.
void find_positions(const Shape& component, const Shape& shape, const std::string& path,
                    std::size_t offset, std::vector<PositionField>& found) {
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
      find_positions(component, shape_of(*field.type), path + '.' + field.name,
                     offset + field.offset, found);
  }
}

std::vector<PositionField> positions_of(const WorldAtTick& view) {
  std::vector<PositionField> found;
  for (const Type* type : view.schema.types()) {
    const Shape& shape = shape_of(*type);
    if (find_column(view.world, *shape.binding.info).has_components())
      find_positions(shape, shape, shape.own_name, 0, found);
  }
  return found;
}

/// Calls `visit(entity, x, y)` for the entities with a finite position, or for an even sample of
/// about `limit` of them. Returns how many entities have the component.
template <class Visit>
std::size_t each_point(const WorldAtTick& view, const std::string& path, std::uint64_t limit,
                       Visit visit) {
  const std::vector<PositionField> positions = positions_of(view);
  const PositionField* const position = find_named(positions, path, &PositionField::path);
  if (position == nullptr)
    fail("no entity has a place at " + shown(path) + '.' +
         suggest(positions, path, &PositionField::path));
  const World& world = view.world;
  const ColumnView column = find_column(world, *position->component->binding.info);
  const std::size_t total = column.count();
  const std::uint64_t stride = total / limit + 1;
  for (const std::uint32_t block : column.blocks()) {
    for (const std::uint32_t slot : SetBits(column.present(block))) {
      // By index, so that the same entities show from one tick to the next.
      const std::uint32_t index = index_at(block, slot);
      if (index % stride != 0) continue;
      const auto axis = [&](const Field& field) {
        return *floating_in(
            read_scalar(shape_of(*field.type), field_of(field, column.value(index))));
      };
      const double x = axis(position->axes[0]);
      const double y = axis(position->axes[1]);
      if (std::abs(x) < 1e38 && std::abs(y) < 1e38) visit(entity_at(world, index), x, y);
    }
  }
  return total;
}

/// Rounded to the digits of a float, which halves the size of the answer.
double short_number(double number) {
  return parse_whole<double>(number_text(static_cast<float>(number))).value_or(0);
}

}  // namespace

std::vector<std::string> position_fields(const WorldAtTick& view) {
  std::vector<std::string> paths;
  for (const PositionField& position : positions_of(view)) paths.push_back(position.path);
  return paths;
}

JsonDoc list_points(const WorldAtTick& view, const Arguments& arguments) {
  const std::uint64_t limit = std::max<std::uint64_t>(arguments.count("limit", 10'000, 100'000), 1);
  JsonDoc points = JsonDoc::array();
  const auto add = [&](Entity entity, double x, double y) {
    const std::uint32_t kind = entity_block(view.world, block_of(entity.index())).kind.id();
    points.insert(points.end(), {short_number(x), short_number(y), kind});
  };
  const std::size_t total = each_point(view, arguments.text("field"), limit, add);
  return {{"total", total}, {"points", std::move(points)}};
}

JsonDoc pick_point(const WorldAtTick& view, const Arguments& arguments) {
  const double wanted[] = {arguments.number("x"), arguments.number("y")};
  Entity nearest;
  double least = HUGE_VAL;
  each_point(view, arguments.text("field"), UINT64_MAX, [&](Entity entity, double x, double y) {
    const double square = (x - wanted[0]) * (x - wanted[0]) + (y - wanted[1]) * (y - wanted[1]);
    if (square < least) nearest = entity;
    least = std::min(least, square);
  });
  return {{"id", json_entity(nearest)}};
}

}  // namespace inlay::detail
