#include "io/internal/filling.hpp"

namespace inlay::detail {

Outcome why_unfillable(const Shape& container) {
  bool fillable = container.operations.reset != nullptr;
  if (container.kind == Form::set || container.kind == Form::map) {
    for (const Type* part : container.inner) fillable = fillable && has_default(shape_of(*part));
  }
  if (fillable) return {};
  return Problem{container.name() +
                 " cannot be loaded, because a part of it has no default constructor."};
}

Outcome make_room_in(const Shape& container, void* place, std::uint64_t count, Budget& budget) {
  constexpr std::size_t node_bytes = 64;
  const bool is_variant = container.kind == Form::variant;
  const bool has_nodes = container.kind == Form::set || container.kind == Form::map;
  if (count == container.operations.count(place) && (is_variant || count == 0)) return {};
  if (Outcome problem = why_unfillable(container)) return problem;

  std::size_t size = has_nodes ? node_bytes : 0;
  for (const Type* part : container.inner) size += part->bytes();
  if (!is_variant && !budget.spend(count, size)) return Problem{std::string(too_large)};
  container.operations.reset(container, place, has_nodes ? 0 : static_cast<std::size_t>(count));
  return {};
}

}  // namespace inlay::detail
