// Requests and answers, apart from HTTP.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>

#include <map>

#include "support/text.hpp"

namespace inlay::detail {

/// Those of the query and of the body, each as text. A call throws Error on one that is missing or
/// makes no sense.
class Arguments {
 public:
  std::map<std::string, std::string, std::less<>> values;

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::string text_or(std::string_view name, const std::string& fallback) const;
  [[nodiscard]] std::uint64_t count(std::string_view name, std::uint64_t fallback,
                                    std::uint64_t highest = UINT64_MAX) const;
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  /// Split at commas. Empty if it is missing.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// One that is alive.
  [[nodiscard]] Entity entity(const World& world, std::string_view name = "id") const;
};

struct Answer {
  std::string body;
  int status = 200;
  std::string_view type = "application/json";
};

// JSON, as text

inline std::string json_string(std::string_view text) { return in_quotes(valid_utf8(text)); }
inline std::string json_entity(Entity entity) {
  return entity ? json_string(to_string(entity)) : "null";
}
inline std::string json_flag(bool flag) { return flag ? "true" : "false"; }

inline std::string json_object(std::initializer_list<std::pair<const char*, std::string>> members) {
  std::string text;
  for (const auto& [key, value] : members)
    text.append(text.empty() ? "\"" : ",\"").append(key).append("\":").append(value);
  return '{' + text + '}';
}

/// `to_json(item)` gives each element's text, or nothing to leave it out.
template <class Items, class ToJson>
std::string json_list(const Items& items, ToJson to_json) {
  std::string text;
  for (const auto& item : items) {
    if (const std::string element = to_json(item); !element.empty())
      text.append(text.empty() ? "" : ",").append(element);
  }
  return '[' + text + ']';
}

inline std::string json_list(const std::vector<std::string>& elements) {
  return json_list(elements, [](const std::string& element) { return element; });
}

inline Answer refusal(int status, std::string_view why) {
  return {json_object({{"error", json_string(why)}}), status};
}

}  // namespace inlay::detail
