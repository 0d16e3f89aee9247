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

 private:
  static bool copy_if_plain(const Shape& shape, void* place, ValueRef from, std::size_t count) {
    if (!facts_of(shape).plain || !facts_of(*from.shape).plain) return false;
    copy_plain(shape, place, from, count);
    return true;
  }

  ValueView from_;
};

}  // namespace

Outcome ZeroFilled::check(ValueRef part) const {
  if (part.shape->kind != Form::record && part.shape->kind != Form::array) {
    return written_.contains(part.value) ? Outcome() : unwritten();
  }
  if (part.shape->opaque) return {};
  const ValueView view(part);
  for (std::size_t i = 0; i < view.size(); ++i) {
    if (const Outcome problem = check(view[i])) return problem->within(view.step(i));
  }
  return {};
}

Outcome why_unfillable(const Shape& container, const char* verb) {
  const auto can_be_made = [](const Type* part) { return has_default(shape_of(*part)); };
  if (has_entries(container) ? std::ranges::all_of(container.inner, can_be_made)
                             : container.operations.reset != nullptr) {
    return {};
  }
  return Problem{container.name() + " cannot be " + verb +
                 ", because a part of it has no default constructor."};
}

Outcome resize_container(const Shape& container, void* place, std::size_t count, Budget* budget) {
  // An estimate of what a set or a map allocates for each entry, beside the key and the value.
  constexpr std::size_t node_bytes = 64;
  if (container.kind == Form::array) return {};
  const bool is_variant = container.kind == Form::variant;
  const bool has_nodes = has_entries(container);
  const bool keeps_contents = is_variant || (container.kind == Form::optional && budget == nullptr);
  if (count == container.operations.count(place) && (keeps_contents || count == 0)) return {};
  if (count != 0 || !has_nodes) {
    if (Outcome problem = why_unfillable(container, budget != nullptr ? "loaded" : "filled")) {
      return problem;
    }
  }
  if (budget != nullptr && !is_variant) {
    std::size_t size = has_nodes ? node_bytes : 0;
    for (const Type* part : container.inner) size += part->bytes();
    if (!budget->spend(count, size)) return Problem{std::string(too_large)};
  }
  container.operations.reset(container, place, has_nodes ? 0 : count);
  return {};
}

Outcome copy_fields(const Shape& shape, void* place, ValueRef from, Budget* budget) {
  CopySource source(from);
  return fill(shape, place, source, {budget});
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

void build_copy(const Shape& shape, void* place, const void* original) {
  const TypeInfo& type = *shape.binding.info;
  if (type.copyable || type.bitwise) return copy_value(type, place, original);
  if (!has_default(shape)) fail(shape.name() + " has neither a copy nor a default constructor.");
  build_default(shape, place);
  OnExit undo([&] { destroy_default(shape, place); });
  const Outcome problem = copy_fields(shape, place, {&shape, original}, nullptr);
  if (problem) fail(problem->text(shape.name()));
  undo.cancel();
}

}  // namespace inlay::detail
