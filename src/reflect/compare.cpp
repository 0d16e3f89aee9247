// compare_values: follows two values at once, and pairs their parts by the step that names them.

#include <algorithm>
#include <cstring>

#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

/// How a value's parts are told apart. Parts are paired only if both sides have the same kind.
enum class StepKind : unsigned char { no_parts, names, positions };

StepKind step_kind_of(const Operand& side) {
  if (side.mapped.shape != nullptr) return StepKind::positions;
  if (side.shape == nullptr || is_scalar(*side.shape)) return StepKind::no_parts;
  const Form form = side.shape->kind;
  if (form == Form::optional && length_of(*side.shape, side.value) == 0) return StepKind::no_parts;
  return form == Form::record || form == Form::variant ? StepKind::names : StepKind::positions;
}

/// Each part under its step. An entry of a map is one part, whose own parts are its key and value.
std::vector<std::pair<std::string, Operand>> operands_in(const Operand& side) {
  if (side.mapped.shape != nullptr) {
    return {{"[0]", {{side.shape, side.value}}}, {"[1]", {side.mapped}}};
  }
  const ValueView view(side);
  const bool is_map = view.shape().kind == Form::map;
  std::vector<std::pair<std::string, Operand>> parts;
  for (std::size_t i = 0; i < view.size(); i += is_map ? 2 : 1) {
    parts.emplace_back(view.step(parts.size()),
                       Operand{view[i], is_map ? view[i + 1] : ValueRef{}});
  }
  return parts;
}

/// Decides for scalars and empty optionals. For plain data of one type, it is the fast path.
bool is_known_equal(const Operand& left, const Operand& right) {
  if (left.shape == nullptr || right.shape == nullptr) return left.shape == right.shape;
  const Shape& shape = *left.shape;
  if (left.mapped.shape != nullptr || right.mapped.shape != nullptr) return false;
  if (shape.kind != right.shape->kind) return false;
  if (shape.kind == Form::string || shape.kind == Form::enumeration) {
    return read_scalar(shape, left.value) == read_scalar(*right.shape, right.value);
  }
  if (shape.kind == Form::optional) {
    return length_of(shape, left.value) + length_of(*right.shape, right.value) == 0;
  }
  const auto same_run = [&](const ByteRun& run) {
    return std::memcmp(static_cast<const char*>(left.value) + run.offset,
                       static_cast<const char*>(right.value) + run.offset, run.size) == 0;
  };
  return (is_scalar(shape) ? shape.bytes == right.shape->bytes : &shape == right.shape) &&
         facts_of(shape).plain && std::ranges::all_of(shape.facts.runs, same_run);
}

}  // namespace

bool compare_values(Operand left, Operand right, const std::string& path,
                    const DifferenceHandler& report) {
  // A custom value, and an optional that is not empty, stand for what they hold.
  for (Operand* const side : {&left, &right}) {
    if (side->shape == nullptr || side->mapped.shape != nullptr) continue;
    const Shape& shape = *side->shape;
    if (shape.kind != Form::custom && shape.kind != Form::optional) continue;
    const ValueView view(*side);
    if (shape.kind == Form::optional && (view.size() == 0 || may_be_null(inner_of(shape))))
      continue;
    *side = {shape.kind == Form::custom ? ValueRef{&view.shape(), view.value()} : view[0]};
    return compare_values(left, right, path, report);
  }
  if (is_known_equal(left, right)) return true;
  const StepKind kind = step_kind_of(left);
  if (kind == StepKind::no_parts || kind != step_kind_of(right)) return report(path, left, right);

  const auto lefts = operands_in(left);
  auto rights = operands_in(right);
  for (std::size_t i = 0; i < lefts.size(); ++i) {
    const auto& [step, part] = lefts[i];
    const auto other =
        kind == StepKind::names
            ? std::ranges::find(rights, step, &std::pair<std::string, Operand>::first)
            : rights.begin() + static_cast<std::ptrdiff_t>(std::min(i, rights.size()));
    const Operand match = other != rights.end() ? std::exchange(other->second, {}) : Operand{};
    if (!compare_values(part, match, path + step, report)) return false;
  }
  // The parts that were paired are now absent on both sides, and so equal.
  return std::ranges::all_of(rights, [&](const auto& part) {
    return compare_values({}, part.second, path + part.first, report);
  });
}

}  // namespace inlay::detail
