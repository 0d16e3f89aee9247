#include "reflect/assign.hpp"

#include <algorithm>
#include <cmath>

#include "core/types.hpp"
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

/// `real` holds a double.
bool is_same_number(const Value& real, const Value& other) {
  const double number = real.as<double>();
  if (const auto* const other_real = other.get_if<double>()) {
    return number == *other_real || std::isnan(number);
  }
  const auto bits_of = [](const Value& value) { return integer_in(value, INT64_MIN, UINT64_MAX); };
  return bits_of(real) == bits_of(other);
}

class Assigner {
 public:
  explicit Assigner(const AssignRules& rules) noexcept : rules_(rules) {}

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
    return scalar(shape, place, value);
  }

 private:
  Outcome scalar(const Shape& shape, void* place, const Value& value) const {
    const auto* const text = value.get_if<std::string>();
    if (text != nullptr && shape.kind == Form::entity && rules_.find_entity != nullptr) {
      const Result<Entity> found = (*rules_.find_entity)(*text);
      if (!found) return Problem{"", found.error().what()};
      as_mutable<Entity>(place) = *found;
      return {};
    }
    if (value.is_null() && shape.kind == Form::entity && rules_.from_text) {
      return scalar(shape, place, Entity{});
    }
    if (rules_.evolution != nullptr) return saved_scalar(shape, place, value);
    std::string problem = write_scalar(shape, place, value, rules_.from_text);
    return problem.empty() ? Outcome() : Problem{"", std::move(problem)};
  }

  Outcome saved_scalar(const Shape& shape, void* place, const Value& value) const {
    std::string problem;
    if (shape.kind != Form::enumeration) {
      problem = write_scalar(shape, place, value, false);
    } else if (const auto* const text = value.get_if<std::string>()) {
      const std::string name = latest_name(shape, shape.names, *text);
      // A dropped name leaves the default.
      if (!is_dropped(shape, shape.names, name)) problem = write_scalar(shape, place, name, false);
    } else {
      problem = write_scalar(inner_of(shape), place, value, false);
    }
    if (!problem.empty()) return Problem{"", std::move(problem)};
    if (shape.kind != Form::real || is_same_number(read_scalar(shape, place), value)) return {};
    return Problem{"", to_string(value) + " would be rounded in an " + shape.name() +
                           ". Convert it in a migration."};
  }

  template <class Members>
  static bool has_member(const Members& members, const std::string& name) {
    return find_named(members, name, &Members::value_type::name) != nullptr;
  }

  template <class Members>
  std::string latest_name(const Shape& shape, const Members& members,
                          const std::string& name) const {
    if (rules_.evolution == nullptr || has_member(members, name)) return name;
    return rules_.evolution->latest(shape.own_name + '.', name, [&](const std::string& later) {
      return has_member(members, later);
    });
  }

  template <class Members>
  bool is_dropped(const Shape& shape, const Members& members, const std::string& name) const {
    return rules_.evolution != nullptr && !has_member(members, name) &&
           rules_.evolution->dropped.contains(shape.own_name + '.' + name);
  }

  Problem unknown_field(const Shape& shape, const std::string& name) const {
    std::string what = shape.name() + " has no field " + shown(name) + '.';
    if (rules_.evolution == nullptr) return {"", what + suggest(shape.members, name, &Field::name)};
    const std::string path = in_quotes(shape.own_name + '.' + name);
    return {"", what + " Its data would be lost. Declare rename(" + path + ", ...) or drop(" +
                    path + ") with inlay::Upgrades."};
  }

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
      const std::string name = latest_name(shape, shape.members, member.name);
      if (is_dropped(shape, shape.members, name)) continue;
      const Field* const found = shape.find_field(name);
      if (found == nullptr) return unknown_field(shape, name);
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
      const std::size_t fewest = rules_.evolution != nullptr ? 0 : shape.extent;
      if (items == nullptr || items->size() < fewest || items->size() > shape.extent) {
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

  /// An alternative is called after its type, which may have been renamed.
  std::string alternative_asked(const Shape& shape, const std::string& name) const {
    if (rules_.evolution == nullptr) return name;
    return rules_.evolution->latest({}, name, [&](const std::string& later) {
      return std::ranges::count(shape.inner, later, &Type::name) != 0;
    });
  }

  /// A value that names no alternative is for the one that is held.
  Outcome variant(const Shape& shape, void* place, const Value& value) const {
    std::size_t alternative = alternative_of(shape, place);
    const Value* content = &value;
    const auto* const members = value.get_if<Value::Record>();
    for (std::size_t i = 0; members != nullptr && members->size() == 1 && i < shape.inner.size();
         ++i) {
      const std::string name = alternative_asked(shape, members->front().name);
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
    AssignRules key_rules = rules_;
    key_rules.from_text = key_from_text;
    if (Outcome problem = Assigner(key_rules).any(inner_of(shape), new_key.get(), key)) {
      return problem;
    }
    std::optional<Scratch> new_value;
    if (mapped != nullptr) {
      new_value.emplace(inner_of(shape, 1));
      if (Outcome problem = any(inner_of(shape, 1), new_value->get(), *mapped)) return problem;
    }
    if (shape.operations.insert(shape, place, new_key.get(),
                                new_value ? new_value->get() : nullptr)) {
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
        problem = entry(shape, place, item, nullptr, rules_.from_text);
      } else if (pair != nullptr && pair->size() == 2) {
        problem = entry(shape, place, pair->front(), &pair->back(), rules_.from_text);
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

  AssignRules rules_;
};

}  // namespace

void build_copy(const Shape& shape, void* place, const void* original) {
  if (shape.info->copyable || shape.info->bitwise) return copy_value(*shape.info, place, original);
  build_default(shape, place);
  OnExit undo([&] { destroy_default(shape, place); });
  const auto problem = assign(shape, place, value_of(shape, original), false);
  if (problem) fail(problem->error(shape.name()).what());
  undo.cancel();
}

std::optional<Problem> assign(const Shape& shape, void* place, const Value& value, bool from_text) {
  return assign(shape, place, value, AssignRules{from_text});
}

std::optional<Problem> assign(const Shape& shape, void* place, const Value& value,
                              const AssignRules& rules) {
  return Assigner(rules).any(shape, place, value);
}

}  // namespace inlay::detail
