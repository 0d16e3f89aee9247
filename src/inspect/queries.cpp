// The calls that ask a question of whole states: SQL, differences, and the points of a chart.

#include <cmath>

#include "inspect/calls.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay::detail {
namespace {

/// A number that JavaScript could not hold exactly, or that is not finite, is sent as text.
JsonDoc json_cell(const Value& cell) {
  constexpr std::int64_t largest_exact = std::int64_t{1} << 53;
  if (cell.is_null()) return nullptr;
  if (const auto* const text = cell.get_if<std::string>()) return *text;
  if (const auto* const real = cell.get_if<double>(); real != nullptr && std::isfinite(*real))
    return *real;
  const auto* const whole = cell.get_if<std::int64_t>();
  if (whole != nullptr && *whole >= -largest_exact && *whole <= largest_exact) return *whole;
  return to_string(cell);
}

Result<Value> value_at_path(const WorldAtTick& view, const Arguments& arguments) {
  const std::string& path = arguments.text("path");
  const Result<Property> found = arguments.has("id")
                                     ? property(view.world, view.schema, arguments.handle(), path)
                                     : resource_property(view.world, view.schema, path);
  return found ? found->get() : found.error();
}

Result<Value> first_cell(const WorldAtTick& view, const std::string& statement, SqlOptions limits) {
  limits.max_rows = 1;
  const SqlRows result = *Sql(view.world, view.schema).run(statement, {}, limits);
  if (result.columns.size() != 1 || result.truncated)
    fail(
        "a chart needs a query that gives one row of one column, such as SELECT count(*) FROM "
        "entities.");
  if (result.rows.empty()) return Error("the query gives no row.");
  return result.rows[0][0];
}

}  // namespace

JsonDoc list_differences(const WorldAtTick& from, const WorldAtTick& to,
                         const Arguments& arguments) {
  const auto offset = static_cast<std::size_t>(arguments.count("offset", 0, 1'000'000));
  const auto end = offset + static_cast<std::size_t>(arguments.count("limit", 200, 10'000));
  const DiffOptions options{
      .max_differences = end + 1,
      .type = arguments.has("type") ? (*to.schema.find(arguments.text("type")))->name() : "",
      .entity = arguments.handle()};
  const Differences found = *diff(from.world, from.schema, to.world, to.schema, options);
  JsonDoc list = JsonDoc::array();
  for (std::size_t i = offset; i < std::min(found.size(), end); ++i) {
    list.push_back({{"id", json_entity(found[i].entity)},
                    {"path", found[i].path},
                    {"left", found[i].left},
                    {"right", found[i].right}});
  }
  return {{"from", from.tick},
          {"tick", to.tick},
          {"truncated", found.size() > end},
          {"differences", std::move(list)}};
}

JsonDoc json_rows(const SqlRows& result, std::uint64_t tick) {
  JsonDoc rows = JsonDoc::array();
  for (const std::vector<Value>& row : result.rows)
    std::ranges::transform(row, std::back_inserter(rows.emplace_back(JsonDoc::array())), json_cell);
  return {{"columns", result.columns},
          {"rows", std::move(rows)},
          {"truncated", result.truncated},
          {"changed", result.changed},
          {"tick", tick}};
}

JsonDoc sample_value(const WorldAtTick& view, const Arguments& arguments,
                     const SqlOptions& limits) {
  Result<Value> value = arguments.has("sql") ? first_cell(view, arguments.text("sql"), limits)
                                             : value_at_path(view, arguments);
  if (value && !floating_in(*value)) value = Error(summary_of(*value) + " is not a number.");
  if (!value) return {{"tick", view.tick}, {"value", nullptr}, {"problem", value.error().what()}};
  return {{"tick", view.tick}, {"value", json_cell(*value)}};
}

}  // namespace inlay::detail
