#include <inlay/core/error.hpp>
#include <inlay/reflect/value.hpp>

#include <algorithm>

#include "reflect/internal/scalars.hpp"
#include "support/text.hpp"

namespace inlay {

Value::Value() noexcept = default;
Value::Value(std::string text) noexcept : held_(std::move(text)) {}
Value::Value(std::string_view text) : held_(std::string(text)) {}
Value::Value(const char* text) : held_(std::string(text)) {}
Value::Value(Entity entity) noexcept : held_(entity) {}
Value::Value(List items) noexcept : held_(std::move(items)) {}
Value::Value(Record members) noexcept : held_(std::move(members)) {}

bool Value::operator==(const Value& other) const { return held_ == other.held_; }

const Value& Value::operator[](std::string_view name) const {
  if (const auto* const members = get_if<Record>()) {
    const auto found = std::ranges::find(*members, name, &Member::name);
    if (found != members->end()) return found->value;
  }
  detail::fail("Value: " + to_string(*this).substr(0, 200) + " has no member " +
               detail::in_quotes(name) + '.');
}

Value& Value::operator[](std::string_view name) {
  if (is_null()) held_ = Record{};
  auto* const members = std::get_if<Record>(&held_);
  if (members != nullptr && std::ranges::count(*members, name, &Member::name) == 0) {
    members->push_back({std::string(name), {}});
    origin_ = 0;
  }
  return const_cast<Value&>(std::as_const(*this)[name]);
}

Value Value::take(std::string_view name) {
  Value member = std::move(const_cast<Value&>(std::as_const(*this)[name]));
  std::erase_if(std::get<Record>(held_), [&](const Member& each) { return each.name == name; });
  origin_ = 0;
  return member;
}

double Value::as_real() const {
  if (const std::optional<double> number = detail::floating_in(*this)) return *number;
  fail_as();
}

std::uint64_t Value::as_integer(std::int64_t lowest, std::uint64_t highest) const {
  if (const auto bits = detail::integer_in(*this, lowest, highest)) return *bits;
  fail_as();
}

void Value::fail_as() const {
  detail::fail("Value::as: the value " + to_string(*this).substr(0, 200) +
               " does not fit the type asked for. Use get_if to test it.");
}

std::string to_string(const Value& value) {
  const auto text_of = []<class T>(const T& held) -> std::string {
    std::string text;
    if constexpr (std::is_same_v<T, std::monostate>) {
      return "none";
    } else if constexpr (std::is_same_v<T, bool>) {
      return held ? "true" : "false";
    } else if constexpr (std::is_arithmetic_v<T>) {
      return detail::number_text(held);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return detail::in_quotes(held);
    } else if constexpr (std::is_same_v<T, Entity>) {
      return to_string(held);
    } else if constexpr (std::is_same_v<T, Value::List>) {
      for (const Value& item : held) text.append(text.empty() ? "" : ", ").append(to_string(item));
      return '[' + text + ']';
    } else {
      for (const Value::Member& member : held) {
        text.append(text.empty() ? "" : ", ").append(member.name + ": " + to_string(member.value));
      }
      return '{' + text + '}';
    }
  };
  return std::visit(text_of, value.held_);
}

}  // namespace inlay
