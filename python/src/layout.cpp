#include "layout.hpp"

#include <inlay/dynamic.hpp>

#include <span>

namespace inlay::python {
namespace {

/// An array that would make more columns than this is one column of lists.
constexpr std::size_t most_array_leaves = 4096;

void add_leaves(Leaf part, std::vector<Leaf>& leaves) {
  const bool in_place = part.is_in_place();
  while (part.type->form() == Form::custom) part.type = part.type->parts()[0];
  const bool stays_in_place = in_place && part.is_in_place();
  const auto inner = [&](PathStep step, const Type* type, std::size_t offset) {
    Leaf next = part;
    next.path.push_back(std::move(step));
    next.type = type;
    if (stays_in_place) {
      next.holder = type;
      next.offset += offset;
    } else {
      ++next.steps_inside;
    }
    return next;
  };

  const std::size_t start = leaves.size();
  for (const Field& field : part.type->fields()) {
    add_leaves(inner(field.name, field.type, field.offset), leaves);
  }
  const std::size_t length = part.type->form() == Form::array ? part.type->length() : 0;
  for (std::size_t i = 0; i < length; ++i) {
    const Type* const element = part.type->parts()[0];
    add_leaves(inner(i, element, i * element->bytes()), leaves);
    if (i == 0 && leaves.size() - start > most_array_leaves / length) {
      leaves.resize(start);
      break;
    }
  }
  // That includes a struct that has not been described, so that reading it says so.
  if (leaves.size() == start) leaves.push_back(std::move(part));
}

}  // namespace

std::vector<Leaf> leaves_of(const Type& component) {
  std::vector<Leaf> leaves;
  if (!dynamic::traits_of(component).tag) add_leaves({{}, &component, &component}, leaves);
  return leaves;
}

std::string dtype_of(const Leaf& leaf) {
  const Type& type = leaf.type->form() == Form::enumeration ? *leaf.type->parts()[0] : *leaf.type;
  const std::string bytes = std::to_string(type.bytes());
  switch (type.form()) {
    case Form::boolean:
      return &type == leaf.type ? "?" : "u1";
    case Form::signed_integer:
    case Form::entity:
      return 'i' + bytes;
    case Form::unsigned_integer:
      return 'u' + bytes;
    case Form::real:
      return 'f' + bytes;
    default:
      return "O";
  }
}

std::string path_text(const Type& component, const Leaf& leaf) {
  std::string text = component.name();
  for (const PathStep& step : leaf.path) {
    const auto* const name = std::get_if<std::string>(&step);
    text += name != nullptr ? '.' + *name : '[' + std::to_string(std::get<1>(step)) + ']';
  }
  return text;
}

Value& part_of(Value& holder, const Leaf& leaf) {
  Value* part = &holder;
  for (const PathStep& step : std::span(leaf.path).last(leaf.steps_inside)) {
    const auto* const name = std::get_if<std::string>(&step);
    // A Value gives only const access to a list's items.
    part = name != nullptr
               ? &(*part)[*name]
               : const_cast<Value*>(&part->get_if<Value::List>()->at(std::get<1>(step)));
  }
  return *part;
}

}  // namespace inlay::python
