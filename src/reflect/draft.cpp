#include "reflect/internal/draft.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// Whether the fields leave room for nothing but padding. A member that was left out, or a pointer
/// to virtual functions, would stay zero.
bool fields_fill(const Shape& record) {
  std::vector<Field> fields = record.members;
  fields.insert(fields.end(), record.skipped.begin(), record.skipped.end());
  std::ranges::sort(fields, {}, &Field::offset);
  std::size_t end = 0;
  for (const Field& field : fields) {
    const Shape& type = shape_of(*field.type);
    if (field.offset >= end + type.align) return false;
    end = field.offset + type.bytes;
  }
  return end + record.align > record.bytes && !record.has_union;
}

Problem lacks_constructor(const Shape& shape, const std::string& and_why) {
  return {shape.name() + " has no default constructor, and " + and_why +
          " Give it one, or describe it with as<Other>(to, from)."};
}

Problem cannot_move(const Shape& shape) {
  return {shape.name() + " has no default constructor, and cannot be moved. Give it one."};
}

/// Why Draft::start cannot prepare a part, or nothing.
Outcome why_unstartable(const Shape& shape) {
  if (has_default(shape)) return {};
  if (shape.opaque) return Problem{why_opaque(shape)};
  if (shape.kind == Form::array) return why_unstartable(inner_of(shape));
  if (shape.kind == Form::custom || shape.kind == Form::variant) {
    return shape.operations.move != nullptr ? Outcome() : cannot_move(shape);
  }
  if (shape.kind != Form::record) return lacks_constructor(shape, "is no struct.");
  if (shape.bitwise || (shape.described_by_hand && !fields_fill(shape))) {
    return lacks_constructor(shape, "holds more than its described fields.");
  }
  for (const Field& field : shape.skipped) {
    if (!ZeroFilled::applies_to(shape_of(*field.type))) continue;
    return lacks_constructor(shape, "nothing gives its skipped field " + field.name + " a value.");
  }
  for (const Field& field : shape.members) {
    if (const Outcome problem = why_unstartable(shape_of(*field.type))) {
      return problem->within('.' + field.name);
    }
  }
  return {};
}

}  // namespace

Outcome ZeroFilled::check(ValueRef part) const {
  if (part.shape->kind != Form::record && part.shape->kind != Form::array) {
    return written_.contains(part.value) && !is_hole(part.value) ? Outcome() : unwritten();
  }
  if (part.shape->opaque) return {};
  const ValueView view(part);
  for (std::size_t i = 0; i < view.size(); ++i) {
    if (const Outcome problem = check(view[i])) return problem->within(view.step(i));
  }
  return {};
}

Acceptance take_proxy(const Shape& custom, void* place, void* proxy, ZeroFilled* unbuilt) {
  if (unbuilt == nullptr || !unbuilt->is_hole(place)) {
    return custom.operations.from_proxy(place, proxy);
  }
  Acceptance result = custom.operations.construct_from_proxy(place, proxy);
  if (result) unbuilt->close_hole(place);
  return result;
}

Problem with_reason(Problem problem, const Acceptance& refusal) {
  if (refusal.reason.empty()) return problem;
  if (problem.what.ends_with('.')) problem.what.pop_back();
  problem.what += as_sentence(": " + valid_utf8(refusal.reason));
  return problem;
}

Outcome why_unbuildable(const Shape& shape) {
  if (has_default(shape)) return {};
  if (Outcome problem = why_unstartable(shape)) return problem;
  const bool moves = shape.operations.move != nullptr;
  // A C array moves with whatever holds it.
  return moves || shape.spelling.ends_with(']') ? Outcome() : cannot_move(shape);
}

Draft::Draft(const Shape& shape)
    : memory_{shape, ::operator new(shape.bytes, std::align_val_t{shape.align})} {
  std::memset(get(), 0, shape.bytes);
  if (ZeroFilled::applies_to(shape)) {
    memory_.parts.emplace(shape, get());
    start(shape, get());
  } else {
    build_default(shape, get());
    memory_.is_default = true;
  }
}

void Draft::start(const Shape& shape, void* place) {
  const bool has_constructor = !ZeroFilled::applies_to(shape);
  if (!has_constructor && shape.bitwise) return;
  if (!has_constructor && shape.kind == Form::record) {
    for (const auto* const fields : {&shape.members, &shape.skipped}) {
      for (const Field& field : *fields) start(shape_of(*field.type), field_of(field, place));
    }
  } else if (!has_constructor && shape.kind == Form::array) {
    for (std::size_t i = 0; i < shape.extent; ++i)
      start(inner_of(shape), element_of(shape, place, i));
  } else if (shape.bitwise) {
    // It needs no destructor, and if it is empty it may share its address with a hole.
    build_default(shape, place);
  } else {
    // It counts as a hole until nothing more can throw.
    memory_.parts->holes_.insert(place);
    memory_.built.push_back({&shape, place});
    if (!has_constructor) return;
    build_default(shape, place);
    memory_.parts->close_hole(place);
  }
}

void Draft::move_to(void* place) const {
  const Shape& shape = memory_.shape;
  shape.bitwise ? void(std::memcpy(place, get(), shape.bytes))
                : shape.operations.move(place, get());
}

Draft::Memory::~Memory() {
  if (is_default) destroy_default(shape, place);
  for (; !built.empty(); built.pop_back()) {
    const ValueRef part = built.back();
    if (!parts->is_hole(part.value)) destroy_default(*part.shape, const_cast<void*>(part.value));
  }
  ::operator delete(place, std::align_val_t{shape.align});
}

}  // namespace inlay::detail
