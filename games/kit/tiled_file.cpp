#include "kit/tiled_file.hpp"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <sstream>

#include "kit/map_file.hpp"

namespace kit {
namespace {

using nlohmann::json;

constexpr std::size_t deepest_element = 32;
constexpr const char* too_deep = "it nests more than 32 deep.";

/// Finds the lines of offsets that only ever increase.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  std::size_t line_at(std::ptrdiff_t offset) {
    for (; counted_ < std::min(offset, std::ssize(text_)); ++counted_) {
      if (text_[static_cast<std::size_t>(counted_)] == '\n') ++line_;
    }
    return line_;
  }

 private:
  std::string_view text_;
  std::ptrdiff_t counted_ = 0;
  std::size_t line_ = 1;
};

TiledElement element_at(std::string tag, const std::string& source, std::size_t line) {
  return {lower_case(std::move(tag)), {}, {}, {}, &source, line};
}

TiledElement element_of_xml(pugi::xml_node node, const std::string& source, LineCounter& lines,
                            std::size_t depth) {
  TiledElement element = element_at(node.name(), source, lines.line_at(node.offset_debug()));
  if (depth > deepest_element) throw element.mistake(too_deep);
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const TiledElement::Attribute given{attribute.value(), element.line};
    if (!element.attributes.emplace(lower_case(attribute.name()), given).second)
      throw element.mistake('"' + std::string(attribute.name()) + "\" is given twice.");
  }
  for (const pugi::xml_node inner : node.children()) {
    if (inner.type() == pugi::node_element) {
      element.children.push_back(element_of_xml(inner, source, lines, depth + 1));
    } else {
      element.content += inner.value();
    }
  }
  return element;
}

TiledElement parse_tiled_xml(std::string_view text, const std::string& source) {
  LineCounter lines(text);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw mistake(source, lines.line_at(parsed.offset),
                  "it is not valid XML: " + lower_case(parsed.description()) + '.');
  }
  if (const pugi::xml_node second = document.document_element().next_sibling())
    throw mistake(source, lines.line_at(second.offset_debug()), "it has a second root element.");
  return element_of_xml(document.document_element(), source, lines, 0);
}

/// Makes a scalar an attribute, an object a child, and an array of objects a run of children.
class TiledJsonReader final : public json::json_sax_t {
 public:
  TiledJsonReader(std::string_view text, const std::string& source)
      : input_(std::string(text)), lines_(text), source_(source) {}

  TiledElement read() {
    json::sax_parse(input_, this);
    root_.tag = lower_case(root_.text("type"));
    return std::move(root_);
  }

  bool null() override { return scalar("null"); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t value, const string_t&) override {
    // So that an ID may be written as 1.0.
    const bool is_whole = value == std::floor(value) && std::abs(value) <= UINT32_MAX;
    return scalar(is_whole ? std::to_string(static_cast<std::int64_t>(value)) : json(value).dump());
  }
  bool string(string_t& value) override { return scalar(value); }
  bool binary(binary_t&) override { return false; }

  bool key(string_t& name) override {
    key_ = lower_case(name);
    // Users' own properties may differ in letter case alone.
    const bool is_property = std::ranges::any_of(
        open_, [](const Open& each) { return each.element.tag == "properties"; });
    if (!open_.back().keys.insert(is_property ? name : key_).second)
      throw mistake(source_, line(), '"' + name + "\" is given twice.");
    return true;
  }

  bool start_object(std::size_t) override { return open(false); }
  bool start_array(std::size_t) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string&,
                   const json::exception& error) override {
    const std::string_view message = error.what();
    throw mistake(
        source_, lines_.line_at(static_cast<std::ptrdiff_t>(position) - 1),
        "it is not valid JSON: " + std::string(message.substr(message.find(": ") + 2, 160)));
  }

 private:
  /// An object or an array whose end is still to come.
  struct Open {
    TiledElement element;
    bool is_array = false;
    std::set<std::string> keys;
  };

  /// Of the latest token. The parser has read one character past a number.
  std::size_t line() {
    return lines_.line_at(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) -
                          std::streamoff{1} - std::streampos{});
  }

  bool scalar(const std::string& value) {
    TiledElement& element = open_.back().element;
    if (open_.back().is_array) {
      element.content.append(element.content.empty() ? "" : ",").append(value);
    } else {
      element.attributes[key_] = {value, line()};
    }
    return true;
  }

  bool open(bool is_array) {
    if (open_.size() > deepest_element) throw mistake(source_, line(), too_deep);
    const bool is_member = !open_.empty() && !open_.back().is_array;
    open_.push_back({element_at(is_member ? key_ : "", source_, line()), is_array, {}});
    return true;
  }

  bool close() {
    TiledElement done = std::move(open_.back().element);
    open_.pop_back();
    if (open_.empty()) {
      root_ = std::move(done);
    } else {
      add_as_xml(std::move(done), open_.back().element);
    }
    return true;
  }

  static void add_as_xml(TiledElement member, TiledElement& parent) {
    if (member.tag == "polygon" || member.tag == "polyline") {
      std::string& points = member.attributes["points"].value;
      for (const TiledElement& point : member.children)
        points += point.text("x") + ',' + point.text("y") + ' ';
    }
    if (member.tag != "layers" && member.tag != "tilesets" && member.tag != "tiles" &&
        member.tag != "objects") {
      parent.children.push_back(std::move(member));
      return;
    }
    for (TiledElement& item : member.children) {
      // Before Tiled 1.2, "tiles" was an object with a key for each ID.
      if (!item.tag.empty()) item.attributes.insert({"id", {item.tag, item.line}});
      item.tag = member.tag.substr(0, member.tag.size() - 1);
      if (item.tag == "layer") {
        // A layer's "type" is its tag, and never its class.
        const std::string type = lower_case(item.text("type"));
        item.attributes.erase("type");
        if (type != "tilelayer") item.tag = type;
        if (type.empty())
          throw item.mistake("the layer \"" + item.text("name") + "\" has no type.");
      }
      parent.children.push_back(std::move(item));
    }
  }

  std::istringstream input_;
  LineCounter lines_;
  const std::string& source_;
  std::vector<Open> open_;
  std::string key_;
  TiledElement root_;
};

std::runtime_error wrong_attribute(const TiledElement& element, const std::string& name,
                                   const char* expected) {
  return element.mistake("expected " + std::string(expected) + " for \"" + name + "\", not \"" +
                             element.text(name).substr(0, 40) + "\".",
                         name);
}

}  // namespace

std::string TiledElement::text(const std::string& name) const {
  const auto found = attributes.find(name);
  return found != attributes.end() ? trimmed(found->second.value) : "";
}

double TiledElement::number(const std::string& name, double otherwise) const {
  if (!attributes.contains(name)) return otherwise;
  if (const std::optional<double> value = parse_tiled_number(text(name))) return *value;
  throw wrong_attribute(*this, name, "a number");
}

std::uint32_t TiledElement::tile_id(const std::string& name) const {
  if (const std::optional<std::uint32_t> id = parse_tile_id(text(name))) return *id;
  throw wrong_attribute(*this, name, "a tile's ID");
}

bool TiledElement::flag(const std::string& name, bool otherwise) const {
  if (!attributes.contains(name)) return otherwise;
  const std::string value = lower_case(text(name));
  if (value == "1" || value == "true") return true;
  if (value == "0" || value == "false") return false;
  throw wrong_attribute(*this, name, "1, 0, true or false");
}

std::string TiledElement::class_name() const {
  return text("class").empty() ? text("type") : text("class");
}

const TiledElement& TiledElement::child(std::string_view child_tag) const {
  static const TiledElement nothing;
  const auto found = std::ranges::find(children, child_tag, &TiledElement::tag);
  return found != children.end() ? *found : nothing;
}

std::runtime_error TiledElement::mistake(const std::string& cause,
                                         const std::string& attribute) const {
  const auto found = attributes.find(attribute);
  return kit::mistake(*source, found != attributes.end() ? found->second.line : line, cause);
}

TiledElement parse_tiled_file(std::string_view text, const std::string& source) {
  const std::string start = trimmed(text).substr(0, 1);
  if (start == "<") return parse_tiled_xml(text, source);
  if (start == "{") return TiledJsonReader(text, source).read();
  throw mistake(source, 1, "it is neither Tiled's XML nor its JSON.");
}

std::optional<std::uint32_t> parse_tile_id(std::string_view text) {
  const std::string digits = trimmed(text);
  const char* const end = digits.data() + digits.size();
  std::uint32_t id = 0;
  const std::from_chars_result read = std::from_chars(digits.data(), end, id);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(id) : std::nullopt;
}

std::optional<double> parse_tiled_number(std::string text) {
  // A decimal comma, unless it could separate thousands.
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos && text.size() - comma != 4) text[comma] = '.';
  std::istringstream input(trimmed(text));
  input.imbue(std::locale::classic());
  double value = 0;
  return input >> value && input.eof() ? std::optional(value) : std::nullopt;
}

}  // namespace kit
