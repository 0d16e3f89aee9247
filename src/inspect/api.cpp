#include "inspect/api.hpp"

#include <cmath>

#include "core/internal/changes.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

[[noreturn]] void fail_argument(std::string_view name, const std::string& expected,
                                std::string_view given) {
  fail(std::string(name) + ": expected " + expected + ", not " + shown(given) + '.');
}

void replace_invalid_utf8(JsonDoc& json) {
  if (auto* const text = json.get_ptr<std::string*>()) *text = valid_utf8(*text);
  if (json.is_structured()) std::for_each(json.begin(), json.end(), replace_invalid_utf8);
}

/// Takes the parser's events, so that a number keeps its spelling and nesting stops the parse.
struct BodyReader {
  bool start_object(std::size_t) { return !std::exchange(in_object, true); }
  static bool end_object() { return true; }
  static bool start_array(std::size_t) { return false; }
  static bool end_array() { return false; }
  static bool binary(const JsonDoc::binary_t&) { return false; }
  bool key(const std::string& text) { return name = text, true; }
  bool string(const std::string& text) { return arguments.values[name] = text, in_object; }
  bool null() { return string("null"); }
  bool boolean(bool truth) { return string(truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return string(std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) { return string(std::to_string(number)); }
  bool number_float(double, std::string text) {
    // The parser has put the locale's decimal mark in.
    std::ranges::replace(text, ',', '.');
    return string(text);
  }
  bool parse_error(std::size_t position, const std::string&, const JsonDoc::exception&) {
    problem = {"the body is not valid JSON, at byte " + std::to_string(position) + '.'};
    return false;
  }

  Arguments& arguments;
  bool in_object = false;
  std::string name = {};
  Problem problem = {"the body must be a JSON object of strings, numbers and bools."};
};

}  // namespace

Answer json_answer(JsonDoc json, int status) {
  replace_invalid_utf8(json);
  return {json.dump(), status};
}

Outcome read_body(std::string_view body, Arguments& arguments) {
  // The parser would take a zero byte for the end.
  if (body.find('\0') != std::string_view::npos) return Problem{"the body holds a zero byte."};
  BodyReader reader{arguments};
  if (JsonDoc::sax_parse(body, &reader, JsonDoc::input_format_t::json, true, true)) return {};
  return reader.problem;
}

const std::string& Arguments::text(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end()) fail(std::string(name) + " is missing.");
  return found->second;
}

std::string Arguments::text_or(std::string_view name, const std::string& fallback) const {
  return has(name) ? text(name) : fallback;
}

std::uint64_t Arguments::count(std::string_view name, std::uint64_t fallback,
                               std::uint64_t highest) const {
  const std::optional<std::uint64_t> number =
      has(name) ? parse_whole<std::uint64_t>(text(name)) : fallback;
  if (!number || *number > highest)
    fail_argument(name, "a whole number from 0 to " + std::to_string(highest), text(name));
  return *number;
}

double Arguments::number(std::string_view name) const {
  const std::optional<double> number = parse_whole<double>(text(name));
  if (!number || !std::isfinite(*number)) fail_argument(name, "a number", text(name));
  return *number;
}

bool Arguments::flag(std::string_view name) const {
  if (text(name) != "true" && text(name) != "false")
    fail_argument(name, "true or false", text(name));
  return text(name) == "true";
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  const std::string all = text_or(name, "");
  std::vector<std::string> items;
  for (std::size_t start = 0; start < all.size(); start += items.back().size() + 1) {
    items.push_back(all.substr(start, all.find(',', start) - start));
  }
  return items;
}

Entity Arguments::handle(std::string_view name) const {
  const std::optional<Entity> entity = has(name) ? parse_entity(text(name)) : Entity{};
  if (!entity) fail_argument(name, "an entity, such as 41v3", text(name));
  return *entity;
}

Entity Arguments::entity(const World& world, std::string_view name) const {
  if (!has(name)) fail(std::string(name) + " is missing.");
  const Entity entity = handle(name);
  if (!world.alive(entity)) fail(why_dead(world, entity) + '.');
  return entity;
}

}  // namespace inlay::detail
