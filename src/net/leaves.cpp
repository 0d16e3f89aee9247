#include "net/leaves.hpp"

#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

/// A longer array is one leaf.
constexpr std::size_t longest_flat_array = 16;
constexpr std::size_t longest_suggestion = 1000;
/// The step of a path that stands for every element.
constexpr std::string_view any_index = "[]";

std::string field_path(const std::string& path, std::string_view name) {
  return path + (path.empty() ? "" : ".") + std::string(name);
}

bool leads_to_numbers(const Leaf& leaf) noexcept {
  return leaf.shape->kind == Form::real || leaf.recurs;
}

class Flattener {
 public:
  std::vector<Leaf> leaves_of(const Shape& shape, const std::string& path) {
    std::vector<Leaf> leaves;
    add(shape, path, 0, leaves);
    return leaves;
  }

 private:
  void add(const Shape& shape, const std::string& path, std::size_t offset,
           std::vector<Leaf>& leaves) {
    const std::size_t first = leaves.size();
    // Within a container it may never occur, so it is refused only when it is sent.
    if (open_.empty()) require_described(shape);
    if (shape.kind == Form::record && !shape.opaque) {
      for (const Field& field : shape.members)
        add(shape_of(*field.type), field_path(path, field.name), offset + field.offset, leaves);
    } else if (shape.kind == Form::array && shape.extent <= longest_flat_array) {
      for (std::size_t i = 0; i < shape.extent; ++i)
        add(inner_of(shape), path + index_step(i), offset + i * inner_of(shape).bytes, leaves);
    } else {
      Leaf& leaf = leaves.emplace_back(Leaf{path, &shape, offset});
      leaf.is_in_map = std::ranges::count(open_, Form::map, &Shape::kind) != 0;
      add_parts(leaf);
    }
    if (!shape.is_quaternion()) return;
    std::span<Leaf> four = std::span(leaves).subspan(first);
    while (four.size() == 1) four = four[0].parts;
    four[0].starts_quaternion = true;
  }

  void add_parts(Leaf& leaf) {
    const Shape& shape = *leaf.shape;
    if (shape.kind <= Form::record || shape.kind == Form::set) return;
    leaf.recurs = std::ranges::count(open_, &shape) != 0;
    if (leaf.recurs) return;
    open_.push_back(&shape);
    if (shape.kind == Form::variant) {
      for (std::size_t i = 0; i < shape.inner.size(); ++i) {
        const std::string path = field_path(leaf.path, alternative_name(shape, i));
        leaf.parts.push_back(
            {.path = path, .shape = &shape, .parts = leaves_of(inner_of(shape, i), path)});
      }
    } else {
      const bool has_one = shape.kind == Form::custom || shape.kind == Form::optional;
      leaf.parts = leaves_of(shape_of(*shape.inner.back()),
                             has_one ? leaf.path : leaf.path + std::string(any_index));
    }
    open_.pop_back();
    if (!any_leaf(leaf.parts, leads_to_numbers)) leaf.parts.clear();
  }

  /// The containers and custom types that are being flattened, outermost first.
  std::vector<const Shape*> open_;
};

/// A path as leaves spell it: with names in their own case, and with "x" for a vector's "[0]". With
/// `adds_indices`, it also gains each "[]" that it leaves out.
std::string spelled(const Shape* shape, std::string_view rest, bool adds_indices = false) {
  std::string path;
  while (!rest.empty()) {
    while (shape->kind == Form::custom || shape->kind == Form::optional) shape = &inner_of(*shape);
    const std::string_view step = rest.substr(0, rest.find_first_of(".[", 1));
    const std::string_view name = step.substr(step.starts_with('.') ? 1 : 0);
    const Field* field = shape->kind == Form::record ? shape->find_field(name) : nullptr;
    for (std::size_t i = 0; shape->indexed && i < shape->members.size(); ++i) {
      if (step == index_step(i)) field = &shape->members[i];
    }
    const bool has_elements = shape->kind == Form::array || shape->kind == Form::list;
    if (adds_indices && has_elements && !step.starts_with('[')) {
      path += any_index;
      shape = &inner_of(*shape);
      // A list that holds only itself has no end.
      adds_indices = path.size() < longest_suggestion;
      continue;
    }
    if (field == nullptr && !(has_elements && step.starts_with('['))) break;
    path = field != nullptr ? field_path(path, field->name) : path + std::string(step);
    shape = field != nullptr ? &shape_of(*field->type) : &inner_of(*shape);
    rest.remove_prefix(step.size());
  }
  return path.append(rest);
}

/// Whether `path` is `outer`, or a part of it.
bool lies_within(std::string_view path, std::string_view outer) {
  if (outer.empty()) return true;
  while (!outer.empty()) {
    const bool is_any = outer.starts_with(any_index) && path.starts_with('[');
    if (!is_any && !path.starts_with(outer[0])) return false;
    path.remove_prefix(is_any ? path.find(']') + 1 : 1);
    outer.remove_prefix(is_any ? any_index.size() : 1);
  }
  return path.empty() || path[0] == '.' || path[0] == '[';
}

void list_numbers(std::span<Leaf> leaves, std::vector<Leaf*>& numbers) {
  for (Leaf& leaf : leaves) {
    if (leaf.shape->kind == Form::real) numbers.push_back(&leaf);
    list_numbers(leaf.parts, numbers);
  }
}

}  // namespace

std::vector<Leaf> flatten(const Shape& shape) { return Flattener().leaves_of(shape, ""); }

std::vector<Leaf*> numbers_at(const Shape& shape, std::span<Leaf> leaves, std::string_view path,
                              const char* call) {
  std::vector<Leaf*> all;
  list_numbers(leaves, all);
  const std::string outer = spelled(&shape, path);
  std::vector<Leaf*> found = all;
  std::erase_if(found, [&](const Leaf* leaf) { return !lies_within(leaf->path, outer); });
  if (!found.empty()) return found;

  const std::string refusal =
      std::string(call) + ": " + shape.name() + " has no real number " + shown(path) + '.';
  const std::string meant = spelled(&shape, path, true);
  if (std::ranges::any_of(all, [&](const Leaf* leaf) { return lies_within(leaf->path, meant); }))
    fail(refusal + " Did you mean " + shown(meant) + '?');

  std::vector<Leaf> others;
  std::ranges::copy_if(leaves, std::back_inserter(others),
                       [&](const Leaf& leaf) { return lies_within(leaf.path, outer); });
  fail(refusal + (others.empty() ? suggest(all, path, &Leaf::path) : ' ' + why_no_numbers(others)));
}

std::string why_no_numbers(std::span<const Leaf> leaves) {
  constexpr std::size_t most_listed = 8;
  std::string text;
  for (const Leaf& leaf : leaves.first(std::min(leaves.size(), most_listed))) {
    const Shape& written = written_as(*leaf.shape);
    text += (text.empty() ? "" : ", ") + (leaf.path.empty() ? "it" : leaf.path) +
            (&written != leaf.shape ? " is read as " : " is ") + written.name();
    if (written.opaque) text += ", which is not described";
  }
  return leaves.empty() ? "It has no fields." : "Of its parts, " + text + '.';
}

}  // namespace inlay::detail
