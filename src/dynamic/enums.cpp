#include <inlay/dynamic/enums.hpp>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "reflect/internal/defined_values.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay {
namespace detail {
namespace {

Outcome check_enumerators(const std::vector<Enumerator>& by_value) {
  if (by_value.empty() || by_value.size() > 4096) return Problem{"it needs 1 to 4096 names."};
  std::set<std::string_view> names;
  for (const Enumerator& each : by_value) {
    if (Outcome problem = check_name(each.name)) return problem;
    if (!names.insert(each.name).second) return Problem{each.name + " is given twice."};
  }
  const auto same = std::ranges::adjacent_find(by_value, {}, &Enumerator::value);
  if (same == by_value.end()) return {};
  return Problem{same[0].name + " and " + same[1].name + " have the same value."};
}

}  // namespace
}  // namespace detail

Result<const Type*> dynamic::define_enum(Schema& schema, std::string_view name,
                                         std::vector<Enumerator> enumerators, bool flags) {
  using namespace detail;
  Registry& registry = registry_of(schema);
  std::ranges::sort(enumerators, {},
                    [](const Enumerator& each) { return std::tie(each.value, each.name); });
  Outcome problem = registry.name_problem(name, nullptr);
  if (!problem) problem = check_enumerators(enumerators);
  if (problem) return problem->error("define_enum " + std::string(name));

  const bool fits_int = std::in_range<std::int32_t>(enumerators.front().value) &&
                        std::in_range<std::int32_t>(enumerators.back().value);
  Shape& shape = registry.new_shape();
  shape.kind = Form::enumeration;
  shape.own_name = name;
  shape.inner = {registry.primitives.find(fits_int ? "i32" : "i64")->second};
  shape.names = std::move(enumerators);
  lay_out_defined(shape);
  finish_defined(shape);
  shape.declares_flags = flags;
  registry.list(shape, std::string(name));
  return &shape;
}

}  // namespace inlay
