#include "reflect/internal/steps.hpp"

#include <charconv>

#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/value_text.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_steps = 64;

/// One past the bracket that closes the one at the start, or zero.
std::size_t end_of_brackets(std::string_view text) noexcept {
  bool in_string = false;
  for (std::size_t i = 0, depth = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      if (text[i] == '\\') ++i;
    } else if (text[i] == '[') {
      ++depth;
    } else if (text[i] == ']' && --depth == 0) {
      return i + 1;
    }
  }
  return 0;
}

/// Calls `use(shape, value)` with what an optional, a variant or a custom value holds, or else with
/// the value itself. An empty optional stays as it is.
template <class Use>
auto seen_through(const Shape& shape, const void* value, Use use) -> decltype(use(shape, value)) {
  if (shape.kind == Form::custom) {
    return seen_through(inner_of(shape), Proxy(shape, value).get(), use);
  }
  if (shape.kind == Form::variant) {
    return seen_through(inner_of(shape, alternative_of(shape, value)),
                        shape.operations.item(shape, value, 0), use);
  }
  if (shape.kind == Form::optional && length_of(shape, value) != 0) {
    return seen_through(inner_of(shape), element_of(shape, value, 0), use);
  }
  require_described(shape);
  return use(shape, value);
}

std::string key_step(const Shape& map, const void* key) {
  return '[' + text_of(inner_of(map), key, true) + ']';
}

struct Found {
  const Shape* shape = nullptr;
  void* value = nullptr;
  /// Set if there is no such part.
  Outcome problem;
};

Found no_part(std::string what) { return {nullptr, nullptr, Problem{std::move(what)}}; }

Found find_entry(const Shape& map, void* value, std::string& step) {
  const std::string_view text = std::string_view(step).substr(1, step.size() - 2);
  const Result<Value> parsed = parse_text(inner_of(map), text, true);
  std::string wanted = step;
  if (parsed && inner_of(map).operations.construct != nullptr) {
    const Scratch key(inner_of(map));
    if (const auto problem = assign(inner_of(map), key.get(), *parsed, true)) {
      return no_part(problem->what);
    }
    wanted = key_step(map, key.get());
  }
  for (const MapEntry& entry : entries_of(map, value)) {
    if (key_step(map, entry.key) != wanted) continue;
    step = wanted;
    return {&inner_of(map, 1), const_cast<void*>(entry.value), {}};
  }
  return no_part("it has no key " + shown(text) + '.');
}

Found find_element(const Shape& shape, void* value, std::string& step) {
  const std::string_view digits = trimmed(std::string_view(step).substr(1, step.size() - 2));
  const std::size_t count = length_of(shape, value);
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), position);
  if (error != std::errc{} || end != digits.data() + digits.size() || position >= count) {
    return no_part("it has " + std::to_string(count) + " elements, and none at " + shown(digits) +
                   '.');
  }
  step = '[' + std::to_string(position) + ']';
  if (shape.kind != Form::set) return {&inner_of(shape), element_of(shape, value, position), {}};
  return {&inner_of(shape), const_cast<void*>(entries_of(shape, value)[position].key), {}};
}

Found find_part(const Shape& shape, void* value, std::string& step) {
  if (is_scalar(shape)) return no_part("it is one " + shape.name() + ", with no parts.");
  if (shape.kind == Form::record) {
    require_described(shape);
    const Field* const field = shape.find_field(step);
    if (field == nullptr) {
      return no_part(shape.name() + " has no field " + shown(step) + '.' +
                     suggest(shape.members, step, &Field::name));
    }
    step = field->name;
    return {&shape_of(*field->type), field_of(*field, value), {}};
  }
  if (!step.starts_with('[')) {
    return no_part("it is a " + shape.name() + ", whose parts are chosen in brackets.");
  }
  return shape.kind == Form::map ? find_entry(shape, value, step)
                                 : find_element(shape, value, step);
}

}  // namespace

Result<std::vector<std::string>> split_steps(std::string_view path) {
  std::vector<std::string> steps;
  std::string_view rest = trimmed(path);
  do {
    if (!steps.empty() && rest.starts_with('.')) rest.remove_prefix(1);
    const std::size_t size = rest.starts_with('[')
                                 ? end_of_brackets(rest)
                                 : std::min(rest.find_first_of(".["), rest.size());
    if (size == 0 || steps.size() == most_steps) {
      return Error(shown(path) +
                   " is not a path of up to 64 steps, such as position.x or items[2].");
    }
    steps.emplace_back(rest.substr(0, size));
    rest.remove_prefix(size);
  } while (!rest.empty());
  return steps;
}

std::string join_steps(std::span<const std::string> steps) {
  std::string path;
  for (const std::string& step : steps) {
    path.append(path.empty() || step.starts_with('[') ? "" : ".").append(step);
  }
  return path;
}

std::size_t count_steps(const Shape& shape, const void* value) {
  return seen_through(shape, value, [](const Shape& held, const void* at) -> std::size_t {
    return is_scalar(held) || held.kind == Form::record ? held.members.size() : length_of(held, at);
  });
}

std::vector<std::pair<std::string, const Shape*>> steps_from(const Shape& shape,
                                                             const void* value) {
  return seen_through(shape, value, [](const Shape& held, const void* at) {
    std::vector<std::pair<std::string, const Shape*>> steps;
    if (is_scalar(held) || held.kind == Form::record) {
      for (const Field& field : held.members) {
        steps.emplace_back(field.name, &shape_of(*field.type));
      }
    } else if (held.kind == Form::map) {
      for (const MapEntry& entry : entries_of(held, at)) {
        steps.emplace_back(key_step(held, entry.key), &inner_of(held, 1));
      }
    } else {
      for (std::size_t i = 0, count = length_of(held, at); i < count; ++i) {
        steps.emplace_back('[' + std::to_string(i) + ']', &inner_of(held));
      }
    }
    return steps;
  });
}

Outcome follow(const Shape& shape, void* value, std::span<std::string> steps, bool writes,
               const Arrival& arrive, ZeroFilled* zero_filled) {
  if (steps.empty()) return arrive(shape, value);
  if (shape.kind == Form::custom) {
    const bool built = zero_filled == nullptr || !zero_filled->claim(value);
    const Proxy proxy(shape, built ? value : nullptr);
    if (auto problem = follow(inner_of(shape), proxy.get(), steps, writes, arrive)) return problem;
    if (!writes || shape.operations.from_proxy(value, proxy.get())) return std::nullopt;
    return Problem{"that would not be a valid " + shape.name() + '.'};
  }
  if (shape.kind == Form::variant) {
    return follow(inner_of(shape, alternative_of(shape, value)),
                  shape.operations.item(shape, value, 0), steps, writes, arrive);
  }
  if (shape.kind == Form::optional) {
    if (length_of(shape, value) == 0) return Problem{"it is empty. Set it as a whole first."};
    return follow(inner_of(shape), element_of(shape, value, 0), steps, writes, arrive);
  }
  if (shape.kind == Form::set && writes) return Problem{"a set can only be set as a whole."};

  const Found part = find_part(shape, value, steps[0]);
  if (part.shape == nullptr) return part.problem;
  Outcome problem = follow(*part.shape, part.value, steps.subspan(1), writes, arrive, zero_filled);
  if (problem) problem->path.insert(0, (steps[0].starts_with('[') ? "" : ".") + steps[0]);
  return problem;
}

}  // namespace inlay::detail
