// The API's requests and answers, with nothing of HTTP in them but status codes.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "support/problem.hpp"
#include "support/text.hpp"

namespace inlay::detail {

/// A request's arguments, from its query string and its body, each as text. The getters throw Error
/// if an argument is missing or malformed.
class Arguments {
 public:
  std::map<std::string, std::string, std::less<>> values;

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::string text_or(std::string_view name, const std::string& fallback) const;
  [[nodiscard]] std::uint64_t count(std::string_view name, std::uint64_t fallback,
                                    std::uint64_t highest = UINT64_MAX) const;
  [[nodiscard]] double number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] bool is_set(std::string_view name) const { return has(name) && flag(name); }
  [[nodiscard]] std::optional<std::uint64_t> optional_count(std::string_view name) const {
    return has(name) ? std::optional(count(name, 0)) : std::nullopt;
  }
  /// The entity may be dead. Null if the argument is missing.
  [[nodiscard]] Entity handle(std::string_view name = "id") const;
  /// Split at commas. Empty if it is missing.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// Throws unless the entity is alive.
  [[nodiscard]] Entity entity(const World& world, std::string_view name = "id") const;
};

struct Answer {
  std::string body;
  int status = 200;
  std::string_view type = "application/json";
};

/// It keeps an object's keys in order, so that the page shows a value's fields as they are
/// declared.
using JsonDoc = nlohmann::ordered_json;

inline JsonDoc json_entity(Entity entity) {
  return entity ? JsonDoc(to_string(entity)) : JsonDoc();
}

/// The strings may hold any bytes. Each byte that is not valid UTF-8 is sent as U+FFFD.
Answer json_answer(JsonDoc json, int status = 200);

inline Answer error_answer(int status, std::string_view why) {
  return json_answer({{"error", why}}, status);
}

inline bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return part.empty() || !std::ranges::search(text, part, {}, lower_case, lower_case).empty();
}

/// Adds the members of a flat JSON object.
Outcome read_body(std::string_view body, Arguments& arguments);

}  // namespace inlay::detail
