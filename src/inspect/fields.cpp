// A value as the page's editors need it: a tree with a node for each field and element. A node has
// the path by which it is set, and its value as text, so that no digit passes through JavaScript.

#include "inspect/calls.hpp"
#include "io/internal/json_values.hpp"
#include "reflect/internal/enums.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/value_text.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_elements = 200;
constexpr std::size_t most_nodes = 2000;
constexpr std::size_t deepest_node = 16;
constexpr std::size_t longest_text = 64 << 10;

/// Whether a browser's text box gives the text back unchanged.
bool survives_a_text_box(std::string_view text) noexcept {
  return is_utf8(text) && std::ranges::none_of(text, [](unsigned char byte) {
           return byte < ' ' && byte != '\n' && byte != '\t';
         });
}

/// Whether a path can go on through an optional or a variant, to the parts of what it holds.
bool has_fixed_parts(const Shape& shape) noexcept {
  return written_as(shape).kind == Form::record || written_as(shape).kind == Form::array;
}

const char* form_of(const Shape& shape) noexcept {
  constexpr const char* names[] = {"bool",     "integer", "integer", "real",  "enum",
                                   "string",   "entity",  "record",  "array", "list",
                                   "optional", "variant", "set",     "map"};
  return shape.kind == Form::enumeration && is_flags(shape)
             ? "flags"
             : names[static_cast<std::size_t>(shape.kind)];
}

class FieldTree {
 public:
  explicit FieldTree(const WorldAtTick& view) noexcept : view_(view) {}

  JsonDoc node(ValueRef value, const std::string& label, const std::string& path,
               std::size_t depth) {
    ++nodes_;
    const ValueView view(value);
    const Shape& shape = view.shape();
    JsonDoc json = {
        {"label", label}, {"path", path}, {"type", value.shape->name()}, {"form", form_of(shape)}};
    if (!value.shape->unit.empty()) json["unit"] = value.shape->unit;
    const bool wraps = shape.kind == Form::optional || shape.kind == Form::variant;
    if (is_scalar(shape)) {
      add_scalar(json, view);
    } else if (wraps) {
      add_content(json, view, path, depth);
    } else {
      add_parts(json, view, path, depth);
    }
    if (json.contains("text") && facts_of(shape).has_entities) json["has_handles"] = true;
    return json;
  }

 private:
  /// What a text box would alter is given as JSON, which escapes it.
  static void add_text(JsonDoc& json, const ValueView& view, std::string text) {
    if (!survives_a_text_box(text)) {
      text.clear();
      if (write_json(view.shape(), view.value(), text)) return;
      json["is_json"] = true;
    }
    if (text.size() <= longest_text) json["text"] = std::move(text);
  }

  void add_scalar(JsonDoc& json, const ValueView& view) const {
    const Shape& shape = view.shape();
    add_text(json, view, scalar_text(shape, view.value()));
    for (const Enumerator& each : shape.names) json["options"].push_back(each.name);
    if (shape.kind != Form::entity) return;
    const auto entity = load_unaligned<Entity>(view.value());
    if (view_.world.alive(entity)) {
      json["name"] = view_.world.name(entity);
    } else if (entity) {
      json["dead"] = true;
    }
  }

  void add_content(JsonDoc& json, const ValueView& view, const std::string& path,
                   std::size_t depth) {
    const Shape& shape = view.shape();
    if (shape.kind == Form::variant) {
      for (std::size_t i = 0; i < shape.inner.size(); ++i)
        json["options"].push_back(alternative_name(shape, i));
      json["alternative"] = alternative_name(shape, view.count());
    }
    json["size"] = view.size();
    if (view.size() != 0 && has_fixed_parts(*view[0].shape)) {
      const ValueView content(view[0]);
      JsonDoc inner;
      add_parts(inner, content, path, depth);
      json["parts"] = std::move(inner["parts"]);
    } else if (shape.kind == Form::variant && is_scalar(written_as(*view[0].shape))) {
      add_text(json, view, text_of(*view[0].shape, view[0].value, true));
    } else {
      add_text(json, view, text_of(shape, view.value()));
    }
  }

  void add_parts(JsonDoc& json, const ValueView& view, const std::string& path, std::size_t depth) {
    const Shape& shape = view.shape();
    json["size"] = view.count();
    JsonDoc parts = JsonDoc::array();
    const bool is_record = shape.kind == Form::record;
    // No path tells the entries of a multimap apart.
    const std::size_t count = depth == deepest_node || shape.repeats_keys ? 0
                              : is_record                                 ? view.count()
                                          : std::min(view.count(), most_elements);
    for (std::size_t i = 0; i < count && (is_record || nodes_ < most_nodes); ++i) {
      if (is_record) {
        add_field(parts, view, i, path, depth);
      } else if (shape.kind == Form::set) {
        parts.push_back(
            {{"label", text_of(inner_of(shape), view[i].value, true)}, {"form", "key"}});
      } else if (shape.kind == Form::map) {
        const std::string key = text_of(inner_of(shape), view[2 * i].value, true);
        parts.push_back(node(view[2 * i + 1], key, path + '[' + key + ']', depth + 1));
      } else {
        parts.push_back(node(view[i], std::to_string(i), path + index_step(i), depth + 1));
      }
    }
    json["parts"] = std::move(parts);
    if ((!is_record || depth == deepest_node) && view.count() <= most_elements)
      add_text(json, view, text_of(shape, view.value()));
  }

  void add_field(JsonDoc& parts, const ValueView& record, std::size_t position,
                 const std::string& path, std::size_t depth) {
    const Field& field = record.shape().members[position];
    const Field* const found = declared_shape(view_, &record.shape())->find_field(field.name);
    const Field& hints = found != nullptr ? *found : field;
    if (hints.hidden) return;
    JsonDoc& json =
        parts.emplace_back(node(record[position], field.name, path + '.' + field.name, depth + 1));
    if (hints.range)
      json["range"] = {number_text(hints.range->low), number_text(hints.range->high)};
    if (!hints.description.empty()) json["description"] = hints.description;
    if (hints.read_only) json["read_only"] = true;
  }

  const WorldAtTick& view_;
  std::size_t nodes_ = 0;
};

}  // namespace

const Shape* declared_shape(const WorldAtTick& view, const Shape* shape) {
  if (&view.declared == &view.schema) return shape;
  const Shape* const found = registry_of(view.declared).find_exactly(shape->own_name);
  return found != nullptr ? found : shape;
}

JsonDoc describe_fields(const WorldAtTick& view, const Shape& shape, const void* value) {
  JsonDoc root = FieldTree(view).node({&shape, value}, "value", shape.name(), 0);
  if (const std::string& about = declared_shape(view, &shape)->description(); !about.empty())
    root["description"] = about;
  return root;
}

}  // namespace inlay::detail
