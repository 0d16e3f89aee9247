// The calls behind the page's map, which plots a field as a 2D position.

#include <array>
#include <cmath>
#include <set>

#include "core/internal/columns.hpp"
#include "inspect/calls.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

/// Where a component's x and y lie. The name of each axis is its last step, as in ".x" or "[0]".
struct PositionField {
  std::string path;
  const Shape* component = nullptr;
  Field axes[2];
};

using Point = std::array<double, 2>;

/// Both ends are included. The default holds nothing.
struct Box {
  Point low = {HUGE_VAL, HUGE_VAL};
  Point high = {-HUGE_VAL, -HUGE_VAL};

  void extend(Point point) noexcept {
    low = {std::min(low[0], point[0]), std::min(low[1], point[1])};
    high = {std::max(high[0], point[0]), std::max(high[1], point[1])};
  }
  [[nodiscard]] bool contains(Point point) const noexcept {
    return point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1];
  }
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
    found.push_back({path,
                     &component,
                     {{'.' + x->name, x->type, offset + x->offset},
                      {'.' + y->name, y->type, offset + y->offset}}});
  } else if (shape.extent >= 2 && shape.extent <= 4 && inner_of(shape).kind == Form::real) {
    found.push_back({path,
                     &component,
                     {{"[0]", shape.inner[0], offset},
                      {"[1]", shape.inner[0], offset + inner_of(shape).bytes}}});
  }
  for (const Field& field : shape.members) {
    if (found.size() < 1000 && field.type->bytes() >= 2)
      find_positions(component, shape_of(*field.type), path + '.' + field.name,
                     offset + field.offset, found);
  }
}

std::vector<PositionField> positions_in(const Schema& schema) {
  std::vector<PositionField> found;
  for (const Type* type : schema.types())
    find_positions(shape_of(*type), shape_of(*type), shape_of(*type).own_name, 0, found);
  return found;
}

PositionField find_position(const Schema& schema, const std::string& path) {
  const std::vector<PositionField> all = positions_in(schema);
  const PositionField* const found = find_named(all, path, &PositionField::path);
  if (found == nullptr)
    fail("no entity has a place at " + shown(path) + '.' +
         suggest(all, path, &PositionField::path));
  return *found;
}

double coordinate(const Field& axis, const void* component) {
  const Shape& shape = shape_of(*axis.type);
  const void* const place = field_of(axis, component);
  return shape.kind == Form::real ? load_floating(shape, place)
                                  : *floating_in(read_scalar(shape, place));
}

/// Calls `visit(block, slot, point)` for each entity with a finite position, and returns the
/// others.
template <class Visit>
std::vector<Entity> each_point(const World& world, const PositionField& position, Visit visit) {
  std::vector<Entity> non_finite;
  const ColumnView column = find_column(world, *position.component->binding.info);
  for (const std::uint32_t number : column.blocks()) {
    const EntityBlock block = entity_block(world, number);
    for (const std::uint32_t slot : SetBits(column.present(number))) {
      const void* const value = column.value(index_at(number, slot));
      const Point point = {coordinate(position.axes[0], value),
                           coordinate(position.axes[1], value)};
      if (std::isfinite(point[0]) && std::isfinite(point[1])) {
        visit(block, slot, point);
      } else {
        non_finite.push_back(block.entity(slot));
      }
    }
  }
  return non_finite;
}

/// A float keeps only its own digits, which halves the size of the answer.
double shortened(const Field& axis, double number) {
  if (axis.type->form() != Form::real || axis.type->bytes() != sizeof(float)) return number;
  return parse_whole<double>(number_text(static_cast<float>(number))).value_or(number);
}

/// A stratified sample: each kind gets an equal share of the limit, and passes on what it does not
/// need. So a rare kind is drawn whole, however many entities the others have.
class KindSample {
 public:
  void count(KindView kind) {
    if (kind.id() >= kinds_.size()) kinds_.resize(kind.id() + 1);
    kinds_[kind.id()].kind = kind;
    ++kinds_[kind.id()].total;
  }

  void share_out(std::uint64_t limit) {
    std::vector<Stratum*> order;
    for (Stratum& stratum : kinds_) {
      if (stratum.total != 0) order.push_back(&stratum);
    }
    std::ranges::sort(order, {}, &Stratum::total);
    std::size_t left = order.size();
    for (Stratum* stratum : order) {
      stratum->quota = std::min(stratum->total, std::max<std::uint64_t>(limit / left--, 1));
      limit -= std::min(limit, stratum->quota);
    }
  }

  /// By a hash of the index, so that the same entities show from one tick to the next. A kind's
  /// first is always taken.
  bool takes(KindView kind, std::uint32_t index) {
    Stratum& stratum = kinds_[kind.id()];
    const std::uint64_t hash = std::uint32_t{index * 0x9E3779B9U};
    return !std::exchange(stratum.has_begun, true) || hash * stratum.total < stratum.quota << 32;
  }

  [[nodiscard]] JsonDoc legend(const Schema& schema) const {
    JsonDoc all = JsonDoc::array();
    for (const Stratum& stratum : kinds_) {
      if (stratum.total == 0) continue;
      std::set<std::string> names;
      for (const ColumnView column : columns_of(stratum.kind)) {
        const Shape* const shape = registry_of(schema).find(column.type());
        if (shape != nullptr && column.type().role == TypeRole::user) names.insert(shape->name());
      }
      all.push_back({{"id", stratum.kind.id()}, {"components", names}, {"total", stratum.total}});
    }
    return all;
  }

 private:
  struct Stratum {
    KindView kind;
    std::uint64_t total = 0;
    std::uint64_t quota = 0;
    bool has_begun = false;
  };

  /// By KindView::id.
  std::vector<Stratum> kinds_;
};

/// The entities that stand out within their kinds, by a component that at most `most` have.
std::map<std::uint32_t, Word> rare_slots(const World& world, std::uint64_t most) {
  std::map<std::uint32_t, Word> by_block;
  for (const ColumnView column : all_columns(world)) {
    const TypeRole role = column.type().role;
    if ((role != TypeRole::user && role != TypeRole::name) || column.count() > most) continue;
    for (const std::uint32_t block : column.blocks()) by_block[block] |= column.present(block);
  }
  return by_block;
}

}  // namespace

std::vector<std::string> position_fields(const WorldAtTick& view) {
  std::vector<std::string> paths;
  for (const PositionField& position : positions_in(view.schema)) {
    if (find_column(view.world, *position.component->binding.info).has_components())
      paths.push_back(position.path);
  }
  return paths;
}

JsonDoc list_points(const WorldAtTick& view, const Arguments& arguments) {
  const World& world = view.world;
  const PositionField position = find_position(view.schema, arguments.text("field"));
  const std::uint64_t limit = std::max<std::uint64_t>(arguments.count("limit", 10'000, 100'000), 1);
  const auto edge = [&](const char* name, double fallback) {
    return arguments.has(name) ? arguments.number(name) : fallback;
  };
  const Box visible{{edge("left", -HUGE_VAL), edge("top", -HUGE_VAL)},
                    {edge("right", HUGE_VAL), edge("bottom", HUGE_VAL)}};

  Box bounds;
  KindSample sample;
  const std::vector<Entity> non_finite =
      each_point(world, position, [&](const EntityBlock& block, std::uint32_t, Point point) {
        bounds.extend(point);
        if (visible.contains(point)) sample.count(block.kind);
      });
  sample.share_out(limit);

  std::map<std::uint32_t, Word> rare = rare_slots(world, limit / 100);
  if (const Entity selected = arguments.handle(); world.alive(selected))
    rare[block_of(selected.index())] |= bit_at(selected.index());
  JsonDoc points = JsonDoc::array();
  JsonDoc ids = JsonDoc::array();
  each_point(world, position, [&](const EntityBlock& block, std::uint32_t slot, Point point) {
    if (!visible.contains(point)) return;
    if (!sample.takes(block.kind, index_at(block.number, slot))) {
      const auto found = rare.find(block.number);
      if (found == rare.end() || !has_bit(found->second, slot)) return;
    }
    points.insert(points.end(), {shortened(position.axes[0], point[0]),
                                 shortened(position.axes[1], point[1]), block.kind.id()});
    ids.push_back(json_entity(block.entity(slot)));
  });
  return {{"tick", view.tick},
          {"total", find_column(world, *position.component->binding.info).count()},
          {"points", std::move(points)},
          {"ids", std::move(ids)},
          {"non_finite",
           {{"total", non_finite.size()},
            {"first", json_entity(non_finite.empty() ? Entity{} : non_finite[0])}}},
          {"kinds", sample.legend(view.schema)},
          {"bounds",
           bounds.low[0] <= bounds.high[0]
               ? JsonDoc::array({bounds.low[0], bounds.low[1], bounds.high[0], bounds.high[1]})
               : JsonDoc()}};
}

JsonDoc pick_point(const WorldAtTick& view, const Arguments& arguments) {
  const Point wanted = {arguments.number("x"), arguments.number("y")};
  Entity nearest;
  double least = HUGE_VAL;
  each_point(view.world, find_position(view.schema, arguments.text("field")),
             [&](const EntityBlock& block, std::uint32_t slot, Point point) {
               const double distance = std::hypot(point[0] - wanted[0], point[1] - wanted[1]);
               if (distance < least) nearest = block.entity(slot);
               least = std::min(least, distance);
             });
  return {{"id", json_entity(nearest)}};
}

void set_position(Blueprint& blueprint, const Schema& schema, const Arguments& arguments) {
  const PositionField position = find_position(schema, arguments.text("field"));
  for (const auto& [axis, name] :
       {std::pair(position.axes[0], "x"), std::pair(position.axes[1], "y")}) {
    const double number = arguments.number(name);
    blueprint.set(position.path + axis.name,
                  axis.type->form() == Form::real ? number : std::round(number));
  }
}

}  // namespace inlay::detail
