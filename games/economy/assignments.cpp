#include "economy/assignments.hpp"

#include <inlay/io/text.hpp>
#include <map>
#include <sstream>
#include <stdexcept>

#include "economy/economy.hpp"

namespace economy {
namespace {

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

[[noreturn]] void refuse(const Assignment& assignment, const std::string& cause) {
  throw std::runtime_error(assignment.place + ": " + cause);
}

/// Sets a field of the world's Parameters, and returns which.
const inlay::Field& set_field(inlay::World& world, const Assignment& assignment) {
  const std::size_t equals = assignment.text.find('=');
  const std::string name = trimmed(assignment.text.substr(0, equals));
  if (equals == std::string::npos || name.empty()) {
    refuse(assignment, "expected NAME=VALUE, not '" + assignment.text + "'.");
  }
  if (name == "agents" || name == "seed") {
    refuse(assignment, name + " is not a parameter. Give it as --" + name + '.');
  }
  const auto property = inlay::resource_property(world, schema(), "Parameters")->find(name);
  if (!property) refuse(assignment, property.error().what());
  const auto set = property->set_text(trimmed(assignment.text.substr(equals + 1)));
  if (!set) refuse(assignment, set.error().what());
  return *schema().type<Parameters>().find_field(property->name());
}

}  // namespace

Assignments read_assignments(const std::string& path) {
  std::istringstream lines(*inlay::read_text(path, 1 << 20));
  if (lines.str().empty()) throw std::runtime_error(path + ": the file is empty.");
  Assignments assignments;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::string text = trimmed(line.substr(0, line.find('#')));
    if (!text.empty()) assignments.push_back({path + ':' + std::to_string(number), text});
  }
  return assignments;
}

void assign(Parameters& parameters, const Assignments& assignments, Start start) {
  inlay::World world;  // Properties reach only what a world holds.
  world.set_resource(parameters);
  const Parameters& changed = world.resource<Parameters>();
  std::map<std::string, std::string> places;
  for (const Assignment& assignment : assignments) {
    const inlay::Field& field = set_field(world, assignment);
    if (const auto checked = check_range(changed, field); !checked) {
      refuse(assignment, checked.error().what());
    }
    if (const auto [earlier, is_new] = places.emplace(field.name, assignment.place); !is_new) {
      refuse(assignment, field.name + " was already set, by " + earlier->second + '.');
    }
    const double before = value_of(parameters, field);
    if (start == Start::from_save && field.read_only && value_of(changed, field) != before) {
      refuse(assignment, field.name + " applies only to a new economy. The save began with " +
                             shortest_text(before) + '.');
    }
  }
  parameters = changed;
}

void write_assignments(std::ostream& out, const Parameters& parameters) {
  for (const inlay::Field& field : schema().type<Parameters>().fields()) {
    out << "# " << field.description << " (" << shortest_text(field.range->low) << " to "
        << shortest_text(field.range->high) << ")\n"
        << field.name << " = " << shortest_text(value_of(parameters, field)) << '\n';
  }
}

}  // namespace economy
