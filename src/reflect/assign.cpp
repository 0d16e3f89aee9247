#include "reflect/internal/assign.hpp"

#include <algorithm>
#include <cmath>

#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

/// Whether the floating-point number that was stored is exactly the number that was given.
bool is_same_number(const Value& stored, const Value& given) {
  const double number = stored.as<double>();
  if (const auto* const other = given.get_if<double>())
    return number == *other || std::isnan(number);
  return integer_in(stored, INT64_MIN, UINT64_MAX) == integer_in(given, INT64_MIN, UINT64_MAX);
}

class ValueSource : public FillSource {
 public:
  static constexpr bool names_fields = true;
  static constexpr bool partial = true;

  ValueSource(const Value& value, const AssignRules& rules, bool from_text) noexcept
      : value_(value), rules_(rules), from_text_(from_text) {}

  Outcome scalar(const Shape& shape, void* place, bool built) const {
    if (shape.capacity != 0 && rules_.upgrade != nullptr) return write_saved_text(place);
    return shape.kind == Form::enumeration ? write_enum(shape, place, built)
                                           : write(shape, place, value_);
  }

  /// From a Record of any of the fields, or a List of all of them.
  template <class Use>
  Outcome fields(const Shape& shape, Use use) const {
    if (items_ != nullptr && items_->size() == shape.members.size()) {
      for (std::size_t i = 0; i < items_->size(); ++i) {
        if (Outcome problem = use(shape.members[i], on((*items_)[i]))) return problem;
      }
      return {};
    }
    if (members_ == nullptr) {
      return expected("the " + std::to_string(shape.members.size()) + " fields of " + shape.name());
    }
    std::vector<const Field*> seen;
    for (const Value::Member& member : *members_) {
      const Result<const Field*> field = find_field(shape, member.name);
      if (!field) return Problem{field.error().what()};
      if (*field == nullptr) continue;
      if (std::ranges::count(seen, *field) != 0) {
        return Problem{"it is given twice."}.within('.' + (*field)->name);
      }
      seen.push_back(*field);
      if (Outcome problem = use(**field, on(member.value))) return problem;
    }
    return {};
  }

  Outcome open(const Shape& shape, const void* place, std::size_t& count) {
    if (shape.kind == Form::variant) return open_variant(shape, place, count);
    if (shape.kind == Form::optional) {
      count = value_.is_null() ? 0 : 1;
      content_ = holds_optional(shape) && is_wrapped_null(value_) ? items_->data() : &value_;
      return {};
    }
    // A map may also be a Record, whose names are the text of its keys.
    if (shape.kind == Form::map && members_ != nullptr) {
      count = members_->size();
      return {};
    }
    count = items_ != nullptr ? items_->size() : 0;
    if (shape.kind == Form::array && (items_ == nullptr || count > shape.extent ||
                                      (count < shape.extent && rules_.upgrade == nullptr))) {
      return expected("a list of " + std::to_string(shape.extent));
    }
    for (std::size_t i = 0; shape.kind == Form::map && i < count; ++i) {
      const ValueSource pair = on((*items_)[i]);
      if (pair.items_ != nullptr && pair.items_->size() == 2) continue;
      return pair.expected("a key and a value").within(step(i));
    }
    return items_ != nullptr ? Outcome() : expected("a list");
  }

  ValueSource part(const Shape& shape, std::size_t position) {
    if (content_ != nullptr) return on(*content_);
    if (shape.kind != Form::map) return on((*items_)[position]);
    if (items_ != nullptr)
      return on((*(*items_)[position / 2].get_if<Value::List>())[position % 2]);
    const Value::Member& member = (*members_)[position / 2];
    return position % 2 == 0 ? ValueSource(key_.emplace(member.name), rules_, true)
                             : on(member.value);
  }

  /// An entry goes if its key is an enumerator that was dropped. The default would be another key.
  bool skips(const Shape& shape, std::size_t position) {
    if (rules_.upgrade == nullptr || inner_of(shape).kind != Form::enumeration) return false;
    const auto* const text = key_of(shape, position).get_if<std::string>();
    if (text == nullptr) return false;
    const Result<const Enumerator*> name = rules_.upgrade->enumerator(inner_of(shape), *text);
    return name && *name == nullptr;
  }

  [[nodiscard]] std::string step(std::size_t position) const {
    return items_ != nullptr ? index_step(position) : '[' + shown((*members_)[position].name) + ']';
  }
  Problem repeated_key(const Shape& shape, std::size_t position) {
    return {"the key " + summary_of(key_of(shape, position)) + " is given twice."};
  }
  [[nodiscard]] Problem refused_by(const Shape& custom) const {
    return expected("a " + custom.name());
  }

 private:
  [[nodiscard]] ValueSource on(const Value& value) const { return {value, rules_, from_text_}; }

  const Value& key_of(const Shape& shape, std::size_t position) {
    return part(shape, position * shape.inner.size()).value_;
  }

  [[nodiscard]] Problem expected(const std::string& what) const {
    return {"expected " + what + ", not " + summary_of(value_) + '.'};
  }

  Outcome write(const Shape& shape, void* place, const Value& value) const {
    const auto* const text = value.get_if<std::string>();
    if (text != nullptr && shape.kind == Form::entity && rules_.find_entity != nullptr) {
      const Result<Entity> found = (*rules_.find_entity)(*text);
      if (!found) return Problem{found.error().what()};
      store_unaligned(place, *found);
      return {};
    }
    if (value.is_null() && shape.kind == Form::entity && from_text_) {
      return write(shape, place, Entity{});
    }
    const bool from_text = from_text_ && rules_.upgrade == nullptr;
    if (Outcome problem = write_scalar(shape, place, value, from_text)) return problem;
    if (rules_.upgrade == nullptr || shape.kind != Form::real ||
        is_same_number(read_scalar(shape, place), value)) {
      return {};
    }
    return Problem{to_string(value) + " would be rounded in an " + shape.name() +
                   ". Convert it in a migration."};
  }

  /// A saved char array may be full, and is a list of numbers if it was not yet declared text.
  Outcome write_saved_text(void* place) const {
    auto& text = as_mutable<std::string>(place);
    if (const auto* const saved = value_.get_if<std::string>()) {
      text = *saved;
      return {};
    }
    if (items_ == nullptr) return expected("a string");
    text.clear();
    for (const Value& item : *items_) {
      const std::optional<std::uint64_t> byte = integer_in(item, INT8_MIN, UINT8_MAX);
      if (!byte) return expected("a string");
      if (*byte == 0) break;
      text += static_cast<char>(*byte);
    }
    return {};
  }

  Outcome write_enum(const Shape& shape, void* place, bool built) const {
    // The parser takes a bare `none` for an empty optional.
    if (value_.is_null() && from_text_) return write(shape, place, "none");
    const auto* const text = value_.get_if<std::string>();
    if (rules_.upgrade == nullptr) return write(shape, place, value_);
    const Shape* const old = rules_.upgrade->origin_of(value_);
    if (text == nullptr) {
      const bool is_unnamed = old != nullptr && old->kind == Form::enumeration &&
                              integer_in(value_, INT64_MIN, UINT64_MAX);
      const Result<Value> number =
          is_unnamed ? rules_.upgrade->unnamed_number(*old, shape, value_) : value_;
      return number ? write(inner_of(shape), place, *number) : Problem{number.error().what()};
    }
    if (text->find_first_of("|(") != std::string::npos) return write(shape, place, value_);
    const Result<const Enumerator*> name = rules_.upgrade->enumerator(shape, *text);
    if (!name) return Problem{name.error().what()};
    if (*name != nullptr) return write(shape, place, (*name)->name);
    // A dropped name leaves the default.
    return built ? Outcome() : ZeroFilled::unwritten();
  }

  /// Follows an upgrade's renames. Null if the field has been dropped, or is now skipped.
  [[nodiscard]] Result<const Field*> find_field(const Shape& shape, const std::string& name) const {
    if (const Field* const field = shape.find_field(name)) return field;
    if (rules_.upgrade == nullptr) return Error(no_such_field(shape, name));
    const Evolution& evolution = rules_.upgrade->evolution();
    const std::string owner = shape.own_name + '.';
    const std::string latest = evolution.latest(
        owner, name, [&](const std::string& later) { return shape.find_field(later) != nullptr; });
    const Field* const field = shape.find_field(latest);
    if (field != nullptr || evolution.dropped.contains(owner + latest) ||
        std::ranges::count(shape.skipped, latest, &Field::name) != 0) {
      return field;
    }
    const std::string path = in_quotes(owner + latest);
    return Error(shape.name() + " has no field " + shown(latest) +
                 ". Its data would be lost. Declare rename(" + path + ", ...) or drop(" + path +
                 ") with inlay::Upgrades.");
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
  Outcome open_variant(const Shape& shape, const void* place, std::size_t& alternative) {
    const Value::Member* const only =
        members_ != nullptr && members_->size() == 1 ? members_->data() : nullptr;
    const Shape* const old =
        rules_.upgrade != nullptr ? rules_.upgrade->origin_of(value_) : nullptr;
    std::optional<std::size_t> chosen;
    content_ = &value_;
    if (old != nullptr && old->kind != Form::variant) {
      chosen = rules_.upgrade->alternative_holding(*old, shape);
    } else if (old != nullptr && only != nullptr) {
      const Result<std::size_t> found = rules_.upgrade->alternative(*old, shape, only->name);
      if (!found) return Problem{found.error().what()};
      chosen = *found;
      content_ = &only->value;
    } else if (only != nullptr) {
      chosen = find_alternative(shape, only->name);
      if (chosen) content_ = &only->value;
    }
    alternative = chosen.value_or(alternative_of(shape, place));
    return {};
  }

  const Value& value_;
  const Value::List* items_ = value_.get_if<Value::List>();
  const Value::Record* members_ = value_.get_if<Value::Record>();
  const AssignRules& rules_;
  /// It overrides the rules', since the keys of a map that is given as a Record are always text.
  bool from_text_;
  /// Once an optional or a variant is open: what it holds.
  const Value* content_ = nullptr;
  /// The name of a Record's member, while it is read as a key.
  std::optional<Value> key_;
};

}  // namespace

Outcome assign(const Shape& shape, void* place, const Value& value, bool from_text) {
  return assign(shape, place, value, AssignRules{from_text});
}

Outcome assign(const Shape& shape, void* place, const Value& value, const AssignRules& rules) {
  ValueSource source(value, rules, rules.from_text);
  return fill(shape, place, source, {.zero_filled = rules.zero_filled});
}

Outcome assign_new(const Shape& shape, void* place, const Value& value, AssignRules rules) {
  std::optional<ZeroFilled> own;
  if (rules.zero_filled == nullptr && ZeroFilled::applies_to(shape)) {
    rules.zero_filled = &own.emplace(shape, place);
  }
  return fill_whole(shape, place, rules.zero_filled, ValueSource(value, rules, rules.from_text),
                    {});
}

}  // namespace inlay::detail
