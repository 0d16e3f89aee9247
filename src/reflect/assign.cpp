#include "reflect/assign.hpp"

#include <algorithm>

#include "reflect/naming.hpp"
#include "reflect/scalars.hpp"

namespace inlay::detail {
namespace {

using Outcome = std::optional<Problem>;

Problem expected(const std::string& what, const Value& value) {
  return {"", "expected " + what + ", not " + valid_utf8(to_string(value).substr(0, 60)) + '.'};
}

Problem lacks_default(const Shape& shape) {
  return {"", shape.name() + " cannot be filled, because a part of it has no default constructor."};
}

Outcome within(const std::string& step, Outcome outcome) {
  if (outcome) outcome->where.insert(0, step);
  return outcome;
}

std::string position_step(std::size_t position) { return '[' + std::to_string(position) + ']'; }

class Assigner {
 public:
  explicit Assigner(bool from_text) noexcept : from_text_(from_text) {}

  Outcome any(const Shape& shape, void* place, const Value& value) const {
    switch (shape.kind) {
      case Form::record:
        return record(shape, place, value);
      case Form::array:
      case Form::list:
        return elements(shape, place, value);
      case Form::optional:
        return optional(shape, place, value);
      case Form::variant:
        return variant(shape, place, value);
      case Form::set:
      case Form::map:
        return entries(shape, place, value);
      case Form::custom:
        return custom(shape, place, value);
      default:
        break;
    }
    std::string problem = write_scalar(shape, place, value, from_text_);
    return problem.empty() ? Outcome() : Problem{"", std::move(problem)};
  }

 private:
  Outcome field(const Field& field, void* record, const Value& value) const {
    return within('.' + field.name, any(shape_of(*field.type), field_of(field, record), value));
  }

  Outcome record(const Shape& shape, void* place, const Value& value) const {
    require_described(shape);
    const auto* const items = value.get_if<Value::List>();
    if (items != nullptr && items->size() == shape.members.size()) {
      for (std::size_t i = 0; i < items->size(); ++i) {
        if (Outcome problem = field(shape.members[i], place, (*items)[i])) return problem;
      }
      return {};
    }
    const auto* const members = value.get_if<Value::Record>();
    if (members == nullptr) {
      return expected("the " + std::to_string(shape.members.size()) + " fields of " + shape.name(),
                      value);
    }
    std::vector<const Field*> seen;
    for (const Value::Member& member : *members) {
      const Field* const found = shape.find_field(member.name);
      if (found == nullptr) {
        return Problem{"", shape.name() + " has no field " + shown(member.name) + '.' +
                               suggest(shape.members, member.name, &Field::name)};
      }
      if (std::ranges::count(seen, found) != 0) {
        return Problem{'.' + found->name, "it is given twice."};
      }
      seen.push_back(found);
      if (Outcome problem = field(*found, place, member.value)) return problem;
    }
    return {};
  }

  Outcome elements(const Shape& shape, void* place, const Value& value) const {
    const auto* const items = value.get_if<Value::List>();
    if (shape.kind == Form::array) {
      if (items == nullptr || items->size() != shape.extent) {
        return expected("a list of " + std::to_string(shape.extent), value);
      }
    } else if (items == nullptr) {
      return expected("a list", value);
    } else if (shape.operations.reset == nullptr) {
      return lacks_default(shape);
    } else {
      shape.operations.reset(shape, place, items->size());
    }
    for (std::size_t i = 0; i < items->size(); ++i) {
      if (Outcome problem = any(inner_of(shape), element_of(shape, place, i), (*items)[i])) {
        return within(position_step(i), problem);
      }
    }
    return {};
  }

  Outcome optional(const Shape& shape, void* place, const Value& value) const {
    const std::size_t count = value.is_null() ? 0 : 1;
    if (length_of(shape, place) != count) {
      if (shape.operations.reset == nullptr) return lacks_default(shape);
      shape.operations.reset(shape, place, count);
    }
    return count == 0 ? Outcome() : any(inner_of(shape), element_of(shape, place, 0), value);
  }

  /// A value that names no alternative is for the one that is held.
  Outcome variant(const Shape& shape, void* place, const Value& value) const {
    std::size_t alternative = alternative_of(shape, place);
    const Value* content = &value;
    const auto* const members = value.get_if<Value::Record>();
    for (std::size_t i = 0; members != nullptr && members->size() == 1 && i < shape.inner.size();
         ++i) {
      const std::string& name = members->front().name;
      if (name != alternative_name(shape, i) && name != std::to_string(i)) continue;
      if (i != alternative) {
        if (shape.operations.reset == nullptr) return lacks_default(shape);
        shape.operations.reset(shape, place, i);
      }
      alternative = i;
      content = &members->front().value;
    }
    return any(inner_of(shape, alternative), shape.operations.item(shape, place, 0), *content);
  }

  Outcome entry(const Shape& shape, void* place, const Value& key, const Value* mapped,
                bool key_from_text) const {
    const Scratch new_key(inner_of(shape));
    if (Outcome problem = Assigner(key_from_text).any(inner_of(shape), new_key.get(), key)) {
      return problem;
    }
    std::optional<Scratch> new_value;
    if (mapped != nullptr) {
      new_value.emplace(inner_of(shape, 1));
      if (Outcome problem = any(inner_of(shape, 1), new_value->get(), *mapped)) return problem;
    }
    if (shape.operations.insert(place, new_key.get(), new_value ? new_value->get() : nullptr)) {
      return {};
    }
    return Problem{"", "the key " + valid_utf8(to_string(key).substr(0, 60)) + " is given twice."};
  }

  Outcome entries(const Shape& shape, void* place, const Value& value) const {
    for (const Type* part : shape.inner) {
      if (shape_of(*part).operations.construct == nullptr) return lacks_default(shape);
    }
    shape.operations.reset(shape, place, 0);
    const auto* const members = value.get_if<Value::Record>();
    if (members != nullptr && shape.kind == Form::map) {
      for (const Value::Member& member : *members) {
        if (Outcome problem = entry(shape, place, member.name, &member.value, true)) {
          return within('[' + shown(member.name) + ']', problem);
        }
      }
      return {};
    }
    const auto* const items = value.get_if<Value::List>();
    if (items == nullptr) return expected("a list", value);
    for (std::size_t i = 0; i < items->size(); ++i) {
      const Value& item = (*items)[i];
      const auto* const pair = item.get_if<Value::List>();
      Outcome problem;
      if (shape.kind == Form::set) {
        problem = entry(shape, place, item, nullptr, from_text_);
      } else if (pair != nullptr && pair->size() == 2) {
        problem = entry(shape, place, pair->front(), &pair->back(), from_text_);
      } else {
        problem = expected("a key and a value", item);
      }
      if (problem) return within(position_step(i), problem);
    }
    return {};
  }

  Outcome custom(const Shape& shape, void* place, const Value& value) const {
    const Proxy proxy(shape, place);
    if (Outcome problem = any(inner_of(shape), proxy.get(), value)) return problem;
    return shape.from_proxy(place, proxy.get()) ? Outcome() : expected("a " + shape.name(), value);
  }

  bool from_text_;
};

}  // namespace

std::optional<Problem> assign(const Shape& shape, void* place, const Value& value, bool from_text) {
  return Assigner(from_text).any(shape, place, value);
}

}  // namespace inlay::detail
