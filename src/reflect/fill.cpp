// The parts of `fill` that do not depend on the source, and the source that copies another value.

#include "reflect/internal/fill.hpp"

#include <algorithm>

#include "core/internal/types.hpp"

namespace inlay::detail {
namespace {

class CopySource : public FillSource {
 public:
  explicit CopySource(ValueRef from) : from_(from) {}

  bool whole(const Shape& shape, void* place) const {
    return copy_if_plain(shape, place, {&from_.shape(), from_.value()}, 1);
  }

  bool elements(const Shape& element, void* place, std::size_t count) const {
    return is_contiguous(from_.shape()) && copy_if_plain(element, place, from_[0], count);
  }

  /// Every other scalar is plain.
  Outcome scalar(const Shape&, void* place, bool) const {
    as_mutable<std::string>(place) = as<std::string>(from_.value());
    return {};
  }

  Outcome open(const Shape&, const void*, std::size_t& count) const {
    count = from_.count();
    return {};
  }

  [[nodiscard]] CopySource part(const Shape&, std::size_t position) const {
    return CopySource(from_[position]);
  }

  [[nodiscard]] Problem refused_by(const Shape& custom) const {
    return refusal_of(custom, {&from_.shape(), from_.value()});
  }

 private:
  static bool copy_if_plain(const Shape& shape, void* place, ValueRef from, std::size_t count) {
    if (!facts_of(shape).plain || !facts_of(*from.shape).plain) return false;
    copy_plain(shape, place, from, count);
    return true;
  }

  ValueView from_;
};

/// Whether its default constructor may leave numbers as whatever the memory held.
bool holds_unset(const Shape& shape) {
  if (shape.kind == Form::array && !shape.starts_unset) return holds_unset(inner_of(shape));
  return shape.starts_unset || std::ranges::any_of(shape.members, [](const Field& field) {
           return holds_unset(shape_of(*field.type));
         });
}

/// Builds a default value again, now over zero bytes. It was built a moment ago, so this ends the
/// program only if memory has run out.
void rebuild_default(const Shape& shape, void* value) noexcept {
  destroy_default(shape, value);
  build_default(shape, value);
}

Outcome charge_for(const Shape& container, std::size_t count, Budget* budget) {
  // An estimate of what a node allocates beside the key and the value.
  constexpr std::size_t node_bytes = 64;
  if (count != 0) {
    if (Outcome problem = why_unfillable(container, budget != nullptr ? "loaded" : "filled")) {
      return problem;
    }
  }
  if (budget == nullptr) return {};
  std::size_t size = has_entries(container) || container.linked ? node_bytes : 0;
  for (const Type* part : container.inner) size += part->bytes();
  return budget->spend(count, size) ? Outcome() : Problem{std::string(too_large)};
}

}  // namespace

Problem refusal_of(const Shape& custom, ValueRef given) {
  return {"expected a " + custom.name() + ", not " +
          summary_of(value_of(*given.shape, given.value)) + '.'};
}

Outcome why_unfillable(const Shape& container, const char* verb) {
  const Operations& operations = container.operations;
  if (operations.reset != nullptr && operations.insert == nullptr) return {};
  const auto refuse = [&](const std::string& why) {
    return Problem{container.name() + " cannot be " + verb + ": " + why};
  };
  for (const Type* part : container.inner) {
    if (const Outcome problem = why_unbuildable(shape_of(*part))) return refuse(problem->what);
  }
  if (operations.insert != nullptr || operations.emplace != nullptr) return {};
  return refuse("a part of it has no default constructor, and cannot be moved in. Give it one.");
}

Outcome resize_container(const Shape& container, void* place, std::size_t count, Budget* budget) {
  if (container.kind == Form::array) return {};
  const bool keeps_contents = container.kind == Form::optional && budget == nullptr;
  if (count == container.operations.count(place) && (keeps_contents || count == 0)) return {};
  if (container.operations.reset == nullptr) return why_unfillable(container);
  if (count != 0 && takes_whole_elements(container)) {
    return Problem{inner_of(container).name() + " has no default constructor."};
  }
  if (Outcome problem = charge_for(container, count, budget)) return problem;
  // A load writes every field.
  budget != nullptr ? container.operations.reset(container, place, count)
                    : reset_container(container, place, count);
  return {};
}

void reset_container(const Shape& container, void* place, std::size_t count) {
  container.operations.reset(container, place, count);
  const bool is_variant = container.kind == Form::variant;
  const Shape& element = inner_of(container, is_variant ? count : 0);
  if (!container.registry->zeroes_first || !holds_unset(element)) return;
  const Elements elements(container, place);
  for (std::size_t i = 0; i < (is_variant ? 1 : count); ++i) rebuild_default(element, elements[i]);
}

Outcome empty_container(const Shape& container, void* place, std::size_t count, Budget* budget) {
  if (Outcome problem = charge_for(container, count, budget)) return problem;
  container.operations.reset(container, place, 0);
  return {};
}

Outcome copy_fields(const Shape& shape, void* place, ValueRef from, Budget* budget,
                    ZeroFilled* zero_filled) {
  CopySource source(from);
  return fill(shape, place, source, {budget, zero_filled});
}

void copy_plain(const Shape& shape, void* place, ValueRef from, std::size_t count) noexcept {
  auto* to = static_cast<char*>(place);
  const auto* original = static_cast<const char*>(from.value);
  if (is_dense(shape.facts, shape.bytes) && is_dense(from.shape->facts, from.shape->bytes)) {
    std::memcpy(to, original, count * shape.bytes);
    return;
  }
  for (; count > 0; --count, to += shape.bytes, original += from.shape->bytes) {
    // Both lists of runs cover the same bytes in the same order, but padding may split them in
    // different places. `unread` is what is left of the current run of the original.
    const ByteRun* next = from.shape->facts.runs.data();
    ByteRun unread;
    for (ByteRun run : shape.facts.runs) {
      while (run.size != 0) {
        if (unread.size == 0) unread = *next++;
        const std::size_t size = std::min(run.size, unread.size);
        std::memcpy(to + run.offset, original + unread.offset, size);
        run = {run.offset + size, run.size - size};
        unread = {unread.offset + size, unread.size - size};
      }
    }
  }
}

void copy_over(const Shape& shape, void* place, const void* original, Budget* budget) {
  const Outcome problem = copy_fields(shape, place, {&shape, original}, budget);
  if (problem) fail(problem->text(shape.name()));
}

void build_copy(const Shape& shape, void* place, const void* original) {
  const TypeInfo& type = *shape.binding.info;
  if (type.copyable || type.bitwise) return copy_value(type, place, original);
  if (!has_default(shape)) {
    if (const Outcome problem = why_unbuildable(shape)) fail(problem->text(shape.name()));
    Draft draft(shape);
    const Outcome problem =
        copy_fields(shape, draft.get(), {&shape, original}, nullptr, draft.parts());
    if (problem) fail(problem->text(shape.name()));
    return draft.move_to(place);
  }
  build_default(shape, place);
  OnExit undo([&] { destroy_default(shape, place); });
  copy_over(shape, place, original);
  undo.cancel();
}

}  // namespace inlay::detail
