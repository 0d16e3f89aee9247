#include "reflect/internal/assign.hpp"

#include <algorithm>
#include <cmath>

#include "core/internal/types.hpp"
#include "reflect/internal/enums.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay::detail {
namespace {

Problem expected(const std::string& what, const Value& value) {
  return {"expected " + what + ", not " + valid_utf8(to_string(value).substr(0, 60)) + '.'};
}

Problem lacks_default(const Shape& shape) {
  return {shape.name() + " cannot be filled, because a part of it has no default constructor."};
}

Problem unwritten(std::string where) {
  return {
      .what = "it needs a value, because no default constructor gives it one. Set it, or add one.",
      .path = std::move(where)};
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

Outcome assign_over_zeros(const Shape& shape, void* place, const Value& value, AssignRules rules) {
  ZeroFilled zero_filled(shape, place);
  rules.zero_filled = &zero_filled;
  const Outcome problem = assign(shape, place, value, rules);
  return problem ? problem : find_unwritten(zero_filled);
}

class Assigner {
 public:
  explicit Assigner(const AssignRules& rules) noexcept : rules_(rules) {}

  Outcome any(const Shape& shape, void* place, const Value& value) const {
    if (shape.kind == Form::record) return record(shape, place, value);
    if (shape.kind == Form::array) return elements(shape, place, value);
    if (rules_.zero_filled == nullptr) return part(shape, place, value, true);
    AssignRules inner = rules_;
    inner.zero_filled = nullptr;
    return Assigner(inner).part(shape, place, value, !rules_.zero_filled->claim(place));
  }

 private:
  /// Unless it is `built`, the place holds only zero bytes, which are no value to read or to keep.
  Outcome part(const Shape& shape, void* place, const Value& value, bool built) const {
    switch (shape.kind) {
      case Form::list:
        return elements(shape, place, value);
      case Form::optional:
        return optional(shape, place, value);
      case Form::variant:
        return variant(shape, place, value, built);
      case Form::set:
      case Form::map:
        return entries(shape, place, value);
      case Form::custom:
        return custom(shape, place, value, built);
      case Form::enumeration:
        return enumeration(shape, place, value, built);
      default:
        break;
    }
    return scalar(shape, place, value);
  }

  Outcome scalar(const Shape& shape, void* place, const Value& value) const {
    const auto* const text = value.get_if<std::string>();
    if (text != nullptr && shape.kind == Form::entity && rules_.find_entity != nullptr) {
      const Result<Entity> found = (*rules_.find_entity)(*text);
      if (!found) return Problem{found.error().what()};
      store_unaligned(place, *found);
      return {};
    }
    if (value.is_null() && shape.kind == Form::entity && rules_.from_text) {
      return scalar(shape, place, Entity{});
    }
    const bool from_text = rules_.from_text && rules_.upgrade == nullptr;
    if (Outcome problem = write_scalar(shape, place, value, from_text)) return problem;
    if (rules_.upgrade == nullptr || shape.kind != Form::real ||
        is_same_number(read_scalar(shape, place), value)) {
      return {};
    }
    return Problem{to_string(value) + " would be rounded in an " + shape.name() +
                   ". Convert it in a migration."};
  }

  Outcome enumeration(const Shape& shape, void* place, const Value& value, bool built) const {
    // The parser takes a bare `none` for an empty optional.
    if (value.is_null() && rules_.from_text) return scalar(shape, place, "none");
    const auto* const text = value.get_if<std::string>();
    if (rules_.upgrade == nullptr) {
      return scalar(text == nullptr && rules_.any_number ? inner_of(shape) : shape, place, value);
    }
    const Shape* const old = rules_.upgrade->origin_of(value);
    if (text == nullptr) {
      const bool is_unnamed = old != nullptr && old->kind == Form::enumeration &&
                              integer_in(value, INT64_MIN, UINT64_MAX);
      const Result<Value> number =
          is_unnamed ? rules_.upgrade->unnamed_number(*old, shape, value) : value;
      return number ? scalar(inner_of(shape), place, *number) : Problem{number.error().what()};
    }
    if (text->find_first_of("|(") != std::string::npos) return scalar(shape, place, value);
    const Result<const Enumerator*> name = rules_.upgrade->enumerator(shape, *text);
    if (!name) return Problem{name.error().what()};
    if (*name != nullptr) return scalar(shape, place, (*name)->name);
    // A dropped name leaves the default.
    return built ? Outcome() : unwritten("");
  }

  [[nodiscard]] std::string latest_name(const Shape& record, const std::string& name) const {
    if (rules_.upgrade == nullptr || record.find_field(name) != nullptr) return name;
    return rules_.upgrade->evolution().latest(
        record.own_name + '.', name,
        [&](const std::string& later) { return record.find_field(later) != nullptr; });
  }

  [[nodiscard]] bool is_dropped(const Shape& record, const std::string& name) const {
    return rules_.upgrade != nullptr && record.find_field(name) == nullptr &&
           rules_.upgrade->evolution().dropped.contains(record.own_name + '.' + name);
  }

  Problem unknown_field(const Shape& shape, const std::string& name) const {
    std::string what = shape.name() + " has no field " + shown(name) + '.';
    if (rules_.upgrade == nullptr) return {what + suggest(shape.members, name, &Field::name)};
    const std::string path = in_quotes(shape.own_name + '.' + name);
    return {what + " Its data would be lost. Declare rename(" + path + ", ...) or drop(" + path +
            ") with inlay::Upgrades."};
  }

  Outcome field(const Field& field, void* record, const Value& value) const {
    const Outcome problem = any(shape_of(*field.type), field_of(field, record), value);
    return problem ? problem->within('.' + field.name) : Outcome();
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
      const std::string name = latest_name(shape, member.name);
      if (is_dropped(shape, name)) continue;
      const Field* const found = shape.find_field(name);
      if (found == nullptr) return unknown_field(shape, name);
      if (std::ranges::count(seen, found) != 0) {
        return Problem{"it is given twice."}.within('.' + found->name);
      }
      seen.push_back(found);
      if (Outcome problem = field(*found, place, member.value)) return problem;
    }
    return {};
  }

  Outcome elements(const Shape& shape, void* place, const Value& value) const {
    const auto* const items = value.get_if<Value::List>();
    if (shape.kind == Form::array) {
      const std::size_t fewest = rules_.upgrade != nullptr ? 0 : shape.extent;
      if (items == nullptr || items->size() < fewest || items->size() > shape.extent) {
        return expected("a list of " + std::to_string(shape.extent), value);
      }
    } else if (items == nullptr) {
      return expected("a list", value);
    } else if (shape.operations.reset != nullptr) {
      shape.operations.reset(shape, place, items->size());
    } else if (!items->empty() || length_of(shape, place) != 0) {
      return lacks_default(shape);
    }
    for (std::size_t i = 0; i < items->size(); ++i) {
      if (Outcome problem = any(inner_of(shape), element_of(shape, place, i), (*items)[i])) {
        return problem->within(position_step(i));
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
    if (count == 0) return {};
    const bool wrapped = holds_optional(shape) && is_wrapped_null(value);
    return any(inner_of(shape), element_of(shape, place, 0),
               wrapped ? value.get_if<Value::List>()->front() : value);
  }

  /// By its type's name, which may have been renamed, or else by its position.
  [[nodiscard]] std::optional<std::size_t> find_alternative(const Shape& shape,
                                                            std::string name) const {
    if (rules_.upgrade != nullptr) {
      name = rules_.upgrade->evolution().latest({}, name, [&](const std::string& later) {
        return std::ranges::count(shape.inner, later, &Type::name) != 0;
      });
    }
    std::optional<std::size_t> by_position;
    for (std::size_t i = 0; i < shape.inner.size(); ++i) {
      if (name == alternative_name(shape, i)) return i;
      if (name == std::to_string(i)) by_position = i;
    }
    return by_position;
  }

  /// A value that names no alternative is for the one of its saved type, or else the one held.
  Outcome variant(const Shape& shape, void* place, const Value& value, bool built) const {
    const auto* const members = value.get_if<Value::Record>();
    const Value::Member* const only =
        members != nullptr && members->size() == 1 ? &members->front() : nullptr;
    const Shape* const old = rules_.upgrade != nullptr ? rules_.upgrade->origin_of(value) : nullptr;
    std::optional<std::size_t> chosen;
    const Value* content = &value;
    if (old != nullptr && old->kind != Form::variant) {
      chosen = rules_.upgrade->alternative_holding(*old, shape);
    } else if (old != nullptr && only != nullptr) {
      const Result<std::size_t> found = rules_.upgrade->alternative(*old, shape, only->name);
      if (!found) return Problem{found.error().what()};
      chosen = *found;
      content = &only->value;
    } else if (only != nullptr) {
      chosen = find_alternative(shape, only->name);
      if (chosen) content = &only->value;
    }

    const std::size_t held = alternative_of(shape, place);
    const std::size_t alternative = chosen.value_or(held);
    if (alternative != held && shape.operations.reset == nullptr) return lacks_default(shape);
    if (shape.operations.reset != nullptr && (alternative != held || !built)) {
      shape.operations.reset(shape, place, alternative);
      built = true;
    }
    const Shape& type = inner_of(shape, alternative);
    void* const item = shape.operations.item(shape, place, 0);
    return built ? any(type, item, *content) : assign_over_zeros(type, item, *content, rules_);
  }

  /// An entry under such a key goes with it. The default in its place would be another key.
  [[nodiscard]] bool is_dropped_name(const Shape& type, const Value& key) const {
    const auto* const text = key.get_if<std::string>();
    if (rules_.upgrade == nullptr || type.kind != Form::enumeration || text == nullptr)
      return false;
    const Result<const Enumerator*> name = rules_.upgrade->enumerator(type, *text);
    return name && *name == nullptr;
  }

  Outcome entry(const Shape& shape, void* place, const Value& key, const Value* mapped,
                bool key_from_text) const {
    for (const Type* type : shape.inner) {
      if (!has_default(shape_of(*type))) return lacks_default(shape);
    }
    if (is_dropped_name(inner_of(shape), key)) return {};
    const Scratch new_key(inner_of(shape));
    AssignRules key_rules = rules_;
    key_rules.from_text = key_from_text;
    if (Outcome problem = assign_new(inner_of(shape), new_key.get(), key, key_rules)) {
      return problem;
    }
    std::optional<Scratch> new_value;
    if (mapped != nullptr) {
      new_value.emplace(inner_of(shape, 1));
      if (Outcome problem = assign_new(inner_of(shape, 1), new_value->get(), *mapped, rules_))
        return problem;
    }
    if (shape.operations.insert(shape, place, new_key.get(),
                                new_value ? new_value->get() : nullptr)) {
      return {};
    }
    return Problem{"the key " + valid_utf8(to_string(key).substr(0, 60)) + " is given twice."};
  }

  Outcome entries(const Shape& shape, void* place, const Value& value) const {
    shape.operations.reset(shape, place, 0);
    const auto* const members = value.get_if<Value::Record>();
    if (members != nullptr && shape.kind == Form::map) {
      for (const Value::Member& member : *members) {
        if (Outcome problem = entry(shape, place, member.name, &member.value, true)) {
          return problem->within('[' + shown(member.name) + ']');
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
      if (problem) return problem->within(position_step(i));
    }
    return {};
  }

  Outcome custom(const Shape& shape, void* place, const Value& value, bool built) const {
    const Proxy proxy(shape, built ? place : nullptr);
    if (Outcome problem = any(inner_of(shape), proxy.get(), value)) return problem;
    return shape.operations.from_proxy(place, proxy.get()) ? Outcome()
                                                           : expected("a " + shape.name(), value);
  }

  AssignRules rules_;
};

}  // namespace

void build_copy(const Shape& shape, void* place, const void* original) {
  if (shape.binding.info->copyable || shape.binding.info->bitwise)
    return copy_value(*shape.binding.info, place, original);
  if (!has_default(shape)) fail(shape.name() + " has neither a copy nor a default constructor.");
  build_default(shape, place);
  OnExit undo([&] { destroy_default(shape, place); });
  const auto problem = assign(shape, place, value_of(shape, original), {.any_number = true});
  if (problem) fail(problem->error(shape.name()).what());
  undo.cancel();
}

Outcome assign(const Shape& shape, void* place, const Value& value, bool from_text) {
  return assign(shape, place, value, AssignRules{from_text});
}

Outcome assign(const Shape& shape, void* place, const Value& value, const AssignRules& rules) {
  return Assigner(rules).any(shape, place, value);
}

Outcome assign_new(const Shape& shape, void* place, const Value& value, AssignRules rules) {
  return ZeroFilled::applies_to(shape) ? assign_over_zeros(shape, place, value, rules)
                                       : assign(shape, place, value, rules);
}

Outcome find_unwritten(const ZeroFilled& value) {
  const std::optional<std::string> path = value.first_missing();
  return path ? unwritten(*path) : Outcome();
}

}  // namespace inlay::detail
