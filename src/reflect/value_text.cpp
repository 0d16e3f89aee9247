#include "reflect/internal/value_text.hpp"

#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// What a type is written as, once optionals are seen through too.
const Shape& content_of(const Shape& any) noexcept {
  const Shape& shape = written_as(any);
  return shape.kind == Form::optional ? content_of(inner_of(shape)) : shape;
}

/// A name that the parser would cut short, or take for an empty optional, needs quotes.
std::string word(const std::string& name) {
  return name == "none" || name.find(':') != std::string::npos ? in_quotes(name) : name;
}

/// Writes the text that Property::text describes.
class Printer final : public Visitor {
 public:
  void scalar(const Shape& shape, const void* value) override {
    const std::string own = scalar_text(shape, value);
    text += shape.kind == Form::string ? in_quotes(own) : word(own);
  }

  void open(const Shape& shape, std::size_t count) override {
    if (shape.kind == Form::optional) {
      if (count == 0) text += "none";
      if (holds_optional(shape)) starts_.push_back(count != 0 ? text.size() : std::string::npos);
      return;
    }
    text += has_braces(shape) ? '{' : '[';
    if (shape.kind == Form::variant) text += word(alternative_name(shape, count)) + ": ";
  }

  void next(const Shape& shape, std::size_t position) override {
    if (shape.kind == Form::map && position % 2 == 1) {
      text += has_braces(shape) ? ": " : ", ";
    } else if (shape.kind == Form::map && !has_braces(shape)) {
      text += position == 0 ? "[" : "], [";
    } else if (position != 0) {
      text += ", ";
    }
    if (shape.kind == Form::record) text += word(shape.members[position].name) + ": ";
  }

  void close(const Shape& shape) override {
    if (shape.kind == Form::optional) return holds_optional(shape) ? wrap_none() : void();
    if (shape.kind == Form::map && !has_braces(shape) && text.back() != '[') text += ']';
    text += has_braces(shape) ? '}' : ']';
  }

  std::string text;

 private:
  /// Puts `none` in brackets where its Value would be in a List: see holds_optional.
  void wrap_none() {
    const std::size_t start = starts_.back();
    starts_.pop_back();
    if (start == std::string::npos) return;
    const std::size_t depth = text.find_first_not_of('[', start) - start;
    if (text.size() == start + 2 * depth + 4 && text.compare(start + depth, 4, "none") == 0) {
      text.insert(start, 1, '[') += ']';
    }
  }

  /// A map whose keys have parts is a list of pairs.
  static bool has_braces(const Shape& shape) noexcept {
    return shape.kind == Form::record || shape.kind == Form::variant ||
           (shape.kind == Form::map && is_scalar(written_as(inner_of(shape))));
  }

  /// For each open optional that holds another: where its text starts, unless it is empty.
  std::vector<std::size_t> starts_;
};

/// Finds the lists and records in a text, without knowing its type. Scalars stay strings.
class Parser {
 public:
  explicit Parser(std::string_view text) noexcept : text_(text) {}

  Result<Value> whole() {
    Value value = any(0);
    if (peek() != end) refuse("the end");
    if (problem_) return Error(problem_->what);
    return value;
  }

 private:
  static constexpr int end = -1;
  static constexpr int deepest = 64;

  /// The next byte that is not a space. After a problem, there is none.
  int peek() noexcept {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() && !problem_ ? static_cast<unsigned char>(text_[at_]) : end;
  }

  bool take(char wanted) noexcept {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  void refuse(const std::string& wanted) {
    if (problem_) return;
    problem_ = {"expected " + wanted + " at character " + std::to_string(at_ + 1) + '.'};
  }

  Value any(int depth) {
    if (depth > deepest) refuse("no more than " + std::to_string(deepest) + " levels");
    if (take('[')) {
      Value::List items;
      items_until(']', [&] { items.push_back(any(depth + 1)); });
      return items;
    }
    if (take('{')) {
      Value::Record members;
      items_until('}', [&] {
        std::string name = atom();
        if (!take(':')) refuse("':'");
        members.push_back({std::move(name), any(depth + 1)});
      });
      return members;
    }
    const bool bare = peek() != '"';
    std::string scalar = atom();
    return bare && scalar == "none" ? Value() : Value(std::move(scalar));
  }

  template <class Item>
  void items_until(char closer, Item item) {
    while (!take(closer)) {
      item();
      if (take(',') || peek() == closer) continue;
      return refuse(std::string("',' or '") + closer + '\'');
    }
  }

  std::string atom() {
    if (take('"')) return rest_of_string();
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(",:[]{}\"", at_), text_.size());
    if (at_ == start) refuse("a value");
    return std::string(trimmed(text_.substr(start, at_ - start)));
  }

  std::string rest_of_string() {
    std::string out;
    while (at_ < text_.size()) {
      const char character = text_[at_++];
      if (character == '"') return out;
      out += character == '\\' ? escape() : character;
    }
    refuse("a closing quote");
    return out;
  }

  char escape() {
    constexpr std::string_view written = "\"\\nrt";
    constexpr std::string_view meant = "\"\\\n\r\t";
    const std::string_view rest = text_.substr(at_, 5);
    if (const std::size_t which = rest.empty() ? written.size() : written.find(rest[0]);
        which < written.size()) {
      ++at_;
      return meant[which];
    }
    const bool has_digits = rest.size() == 5 && rest[0] == 'u';
    const unsigned code =
        has_digits ? parse_whole<unsigned>(rest.substr(1), 16).value_or(128) : 128;
    if (code < 128) {
      at_ += 5;
    } else {
      refuse(R"(\", \\, \n, \r, \t or \u0000 to \u007f)");
    }
    return static_cast<char>(code);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  Outcome problem_;
};

/// How many items a value takes in a flat list: one, unless it is a struct or an array.
std::size_t width_of(const Shape& any) {
  const Shape& shape = written_as(any);
  require_described(shape);
  if (shape.kind == Form::array) return shape.extent * width_of(inner_of(shape));
  if (shape.kind != Form::record) return 1;
  std::size_t width = 0;
  for (const Field& field : shape.members) width += width_of(shape_of(*field.type));
  return width;
}

/// Takes the items of one value from the front of a flat list, which has enough.
Value take_items(const Shape& any, std::span<const std::string_view>& items) {
  const Shape& shape = written_as(any);
  Value::List parts;
  if (shape.kind == Form::record) {
    for (const Field& field : shape.members) {
      parts.push_back(take_items(shape_of(*field.type), items));
    }
  } else if (shape.kind == Form::array) {
    while (parts.size() < shape.extent) parts.push_back(take_items(inner_of(shape), items));
  } else {
    const std::string_view item = items.front();
    items = items.subspan(1);
    return shape.kind == Form::optional && item == "none" ? Value() : Value(item);
  }
  return parts;
}

Result<Value> parse_flat_list(const Shape& shape, std::string_view text) {
  std::vector<std::string_view> all;
  for (bool more = !text.empty(); more;) {
    const std::size_t semicolon = text.find(';');
    all.push_back(trimmed(text.substr(0, semicolon)));
    more = semicolon != std::string_view::npos;
    if (more) text.remove_prefix(semicolon + 1);
  }
  const bool fixed = shape.kind == Form::record || shape.kind == Form::array;
  std::size_t width = fixed ? width_of(shape) : 0;
  for (const Type* part : shape.inner) width += fixed ? 0 : width_of(shape_of(*part));
  // A semicolon may end the list, unless the empty item after it is needed.
  if (!all.empty() && all.back().empty() && width != 0 && (all.size() - 1) % width == 0) {
    all.pop_back();
  }
  if (fixed ? all.size() != width : width == 0 || all.size() % width != 0) {
    return Error("expected " + std::string(fixed ? "" : "a multiple of ") + std::to_string(width) +
                 " values for " + shape.name() + ", separated by ';', but found " +
                 std::to_string(all.size()) + '.');
  }
  std::span<const std::string_view> items = all;
  if (fixed) return take_items(shape, items);
  Value::List elements;
  while (!items.empty()) {
    Value first = take_items(inner_of(shape), items);
    elements.push_back(shape.kind != Form::map
                           ? std::move(first)
                           : Value::List{std::move(first), take_items(inner_of(shape, 1), items)});
  }
  return elements;
}

}  // namespace

std::string text_of(const Shape& shape, const void* value, bool nested) {
  if (shape.kind == Form::custom) {
    return text_of(inner_of(shape), Proxy(shape, value).get(), nested);
  }
  if (is_scalar(shape) && !nested) return scalar_text(shape, value);
  Printer printer;
  walk(shape, value, printer);
  return std::move(printer.text);
}

Result<Value> parse_text(const Shape& shape, std::string_view text, bool nested) {
  if (is_scalar(written_as(shape)) && !nested) return Value(text);
  const std::string_view bare = trimmed(text);
  if (bare.find_first_of("[{\"") == 0) return Parser(text).whole();
  if (bare == "none" && written_as(shape).kind == Form::optional) return Value();
  const Shape& content = content_of(shape);
  if (is_scalar(content) || content.kind == Form::variant) return Value(bare);
  return parse_flat_list(content, bare);
}

}  // namespace inlay::detail
