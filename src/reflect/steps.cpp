#include "reflect/internal/value_text.hpp"

#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"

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

/// Calls `use` with a view of what an optional or a variant holds, or else of the value itself. An
/// empty optional stays as it is.
template <class Use>
std::invoke_result_t<Use, const ValueView&> with_content(ValueRef value, Use use) {
  const ValueView view(value);
  const bool wraps = view.shape().kind == Form::variant || view.shape().kind == Form::optional;
  return wraps && view.size() != 0 ? with_content(view[0], use) : use(view);
}

std::string key_step(const Shape& map, const void* key) {
  return '[' + text_of(inner_of(map), key, true) + ']';
}

// Each of these finds the part that `step` names, and puts `step` in its usual spelling.

Result<ValueRef> find_entry(const ValueView& view, std::string& step) {
  const Shape& map = view.shape();
  const std::string_view text = std::string_view(step).substr(1, step.size() - 2);
  const Result<Value> parsed = parse_text(inner_of(map), text, true);
  std::string wanted = step;
  if (parsed && inner_of(map).operations.construct != nullptr) {
    const TemporaryValue key(inner_of(map));
    if (const Outcome problem = assign(inner_of(map), key.get(), *parsed, true)) {
      return Error(problem->what);
    }
    wanted = key_step(map, key.get());
  }
  for (std::size_t i = 0; i < view.size(); i += 2) {
    if (key_step(map, view[i].value) != wanted) continue;
    step = wanted;
    return view[i + 1];
  }
  return Error("it has no key " + shown(text) + '.');
}

Result<ValueRef> find_element(const ValueView& view, std::string& step) {
  const std::string_view digits = trimmed(std::string_view(step).substr(1, step.size() - 2));
  const std::size_t position = parse_whole<std::size_t>(digits).value_or(SIZE_MAX);
  if (position >= view.size()) {
    return Error("it has " + std::to_string(view.size()) + " elements, and none at " +
                 shown(digits) + '.');
  }
  step = index_step(position);
  return view[position];
}

/// Whether a record's fields are named as a vector's parts or a glm matrix's columns are. It goes
/// by names, since those are all that a save keeps, and since reordered fields then lose their
/// numbers.
bool has_numbered_fields(const Shape& shape) {
  constexpr std::string_view axes[] = {"x", "y", "z", "w"};
  const std::vector<Field>& fields = shape.members;
  if (fields.empty() || fields.size() > std::size(axes)) return false;
  const bool are_axes = fields[0].name == axes[0];
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (are_axes ? fields[i].name != axes[i] : fields[i].name != 'c' + std::to_string(i))
      return false;
  }
  return true;
}

Result<ValueRef> find_part(const ValueView& view, std::string& step) {
  const Shape& shape = view.shape();
  if (is_scalar(shape)) return Error("it is one " + shape.name() + ", with no parts.");
  if (step.starts_with('[') && has_numbered_fields(shape)) {
    const Result<ValueRef> part = find_element(view, step);
    if (part) step = shape.members[*parse_whole<std::size_t>(step.substr(1, step.size() - 2))].name;
    return part;
  }
  if (shape.kind == Form::record) {
    const Field* const field = shape.find_field(step);
    if (field == nullptr) return Error(no_such_field(shape, step));
    step = field->name;
    return view[static_cast<std::size_t>(field - shape.members.data())];
  }
  if (!step.starts_with('[')) {
    return Error("it is a " + shape.name() + ", whose parts are chosen in brackets.");
  }
  return shape.kind == Form::map ? find_entry(view, step) : find_element(view, step);
}

/// What stays the same along a path.
struct PathContext {
  bool writes;
  const Arrival& arrive;
  OpenProxies& proxies;
};

Outcome follow_steps(ValueRef at, std::span<std::string> steps, const PathContext& context,
                     ZeroFilled* zero_filled) {
  const Shape& shape = *at.shape;
  void* const value = const_cast<void*>(at.value);
  if (steps.empty()) {
    context.proxies.arrive();
    return context.arrive(shape, value, zero_filled);
  }
  if (shape.kind == Form::custom) {
    void* const proxy = context.proxies.enter(shape, value, zero_filled);
    return follow_steps({&inner_of(shape), proxy}, steps, context, nullptr);
  }
  const bool wraps = shape.kind == Form::variant || shape.kind == Form::optional;
  if (wraps &&
      ((zero_filled != nullptr && zero_filled->is_hole(value)) || ValueView(at).size() == 0)) {
    return Problem{"it is empty. Set it as a whole first."};
  }
  const ValueView view(at);
  if (wraps) return follow_steps(view[0], steps, context, nullptr);
  if (shape.kind == Form::set && context.writes)
    return Problem{"a set can only be set as a whole."};

  const Result<ValueRef> part = find_part(view, steps[0]);
  if (!part) return Problem{part.error().what()};
  const bool in_place = shape.kind == Form::record || shape.kind == Form::array;
  Outcome problem =
      follow_steps(*part, steps.subspan(1), context, in_place ? zero_filled : nullptr);
  if (problem) problem->path.insert(0, (steps[0].starts_with('[') ? "" : ".") + steps[0]);
  return problem;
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
  return with_content({&shape, value}, [](const ValueView& view) { return view.count(); });
}

std::vector<std::pair<std::string, const Shape*>> steps_from(const Shape& shape,
                                                             const void* value) {
  return with_content({&shape, value}, [](const ValueView& view) {
    const Shape& held = view.shape();
    std::vector<std::pair<std::string, const Shape*>> steps;
    for (std::size_t i = 0; i < view.count(); ++i) {
      if (held.kind == Form::record) {
        steps.emplace_back(held.members[i].name, view[i].shape);
      } else if (held.kind == Form::map) {
        steps.emplace_back(key_step(held, view[2 * i].value), &inner_of(held, 1));
      } else {
        steps.emplace_back(index_step(i), &inner_of(held));
      }
    }
    return steps;
  });
}

Outcome follow(const Shape& shape, void* value, std::span<std::string> steps, bool writes,
               const Arrival& arrive) {
  OpenProxies proxies;
  Outcome problem = follow_steps({&shape, value}, steps, {writes, arrive, proxies}, nullptr);
  if (problem || !writes) return problem;
  proxies.close();
  problem = proxies.take_refusal();
  if (problem) problem->path = (steps[0].starts_with('[') ? "" : ".") + join_steps(steps);
  return problem;
}

Outcome follow(const Shape& shape, void* value, std::span<std::string> steps, const Arrival& arrive,
               OpenProxies& proxies, ZeroFilled* zero_filled) {
  const OnExit rewind([&] { proxies.abandon(); });
  return follow_steps({&shape, value}, steps, {true, arrive, proxies}, zero_filled);
}

}  // namespace inlay::detail
