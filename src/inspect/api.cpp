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

}  // namespace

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

double Arguments::real(std::string_view name) const {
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

Entity Arguments::entity(const World& world, std::string_view name) const {
  const std::optional<Entity> entity = parse_entity(text(name));
  if (!entity) fail_argument(name, "an entity, such as 41v3", text(name));
  if (!world.alive(*entity)) fail(why_dead(world, *entity) + '.');
  return *entity;
}

}  // namespace inlay::detail
