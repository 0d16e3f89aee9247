#include <pugixml.hpp>

#include <array>

#include "io/blueprints/files.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

template <std::size_t Count>
using Words = std::array<std::string_view, Count>;

/// Whether `text` starts with the end of a reference, such as "233;" or "xE9;".
bool names_a_character(std::string_view text) {
  const bool is_hex = text.starts_with('x');
  if (is_hex) text.remove_prefix(1);
  const std::uint32_t code =
      parse_whole<std::uint32_t>(text.substr(0, text.find(';')), is_hex ? 16 : 10).value_or(0);
  return code != 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

class XmlReader {
 public:
  XmlReader(std::string_view text, BlueprintSource& source)
      : buffer_(text), lines_(text), source_(source) {}

  void run() {
    check_references();
    // In place, so that a name's address tells its line. As a fragment, so that stray text shows.
    pugi::xml_document document;
    buffer_ += '\n';
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(
        buffer_.data(), buffer_.size(), pugi::parse_default | pugi::parse_fragment,
        pugi::encoding_utf8);
    if (!parsed) {
      return source_.give_up(lines_.line_at(static_cast<std::size_t>(parsed.offset)),
                             std::string("it is not valid XML: ") + parsed.description() + '.');
    }
    std::size_t roots = 0;
    each_element(
        document, Words<2>{"Blueprints", "Blueprint"}, [&](pugi::xml_node root, auto which) {
          if (++roots == 2)
            source_.report(line_of(root), "a file has one root. Put these in <Blueprints>.");
          which == 0 ? blueprints(root, source_.blueprints, 0)
                     : blueprint(root, source_.blueprints, 0);
        });
    if (roots == 0 && source_.problems.empty()) source_.report(1, "it has no <Blueprints>.");
  }

 private:
  /// pugixml expands any number, though zero cuts a text short and others make invalid UTF-8.
  void check_references() {
    const std::string_view text = buffer_;
    for (std::size_t at = 0; (at = text.find_first_of("<&", at)) < text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      if (rest.starts_with("<!--") || rest.starts_with("<![CDATA[")) {
        at = std::min(text.find(rest[2] == '-' ? "-->" : "]]>", at), text.size());
      } else if (rest.starts_with("&#") && !names_a_character(rest.substr(2))) {
        return source_.report(lines_.line_at(at),
                              "this &# does not name a character, as &#233; does.");
      }
    }
  }

  std::size_t line_at(const char* character) {
    return lines_.line_at(static_cast<std::size_t>(character - buffer_.data()));
  }

  std::size_t line_of(pugi::xml_node node) {
    if (node.type() == pugi::node_element) return line_at(node.name());
    const std::string_view text = node.value();
    return line_at(text.data() + std::min(text.find_first_not_of(" \t\n"), text.size()));
  }

  static std::string tag_of(pugi::xml_node node) {
    return node.type() == pugi::node_element ? '<' + std::string(node.name()) + '>' : "the file";
  }

  /// Calls `read(element, position in known)` for each child.
  template <std::size_t Count, class Read>
  void each_element(pugi::xml_node parent, const Words<Count>& known, Read read) {
    for (const pugi::xml_node node : parent) {
      if (node.type() != pugi::node_element) {
        source_.report(line_of(node), tag_of(parent) + " cannot hold text.");
        continue;
      }
      const std::size_t which =
          find_word(node.name(), known, tag_of(parent) + " has no element", line_of(node), source_);
      if (which < Count) read(node, which);
    }
  }

  /// The values of a node's attributes, in the order of `known`.
  template <std::size_t Count>
  std::array<std::optional<std::string>, Count> attributes(pugi::xml_node node,
                                                           const Words<Count>& known) {
    std::array<std::optional<std::string>, Count> values;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if (name.starts_with("xmlns") || name.starts_with("xsi:")) continue;
      const std::size_t line = line_at(name.data());
      const std::size_t which =
          find_word(name, known, tag_of(node) + " has no attribute", line, source_);
      if (which >= Count) continue;
      if (values[which])
        source_.report(line, "the attribute " + std::string(name) + " is given twice.");
      values[which] = attribute.value();
    }
    return values;
  }

  bool require(pugi::xml_node node, const std::optional<std::string>& value, const char* name) {
    if (!value) source_.report(line_of(node), tag_of(node) + " needs a " + name + '.');
    return value.has_value();
  }

  /// An element that only groups others of one name.
  template <class Read>
  void group(pugi::xml_node node, std::string_view member, Read read) {
    attributes(node, Words<0>{});
    each_element(node, Words<1>{member}, [&](pugi::xml_node each, auto) { read(each); });
  }

  void blueprints(pugi::xml_node node, std::vector<BlueprintText>& list, int depth) {
    group(node, "Blueprint", [&](pugi::xml_node each) { blueprint(each, list, depth); });
  }

  void blueprint(pugi::xml_node node, std::vector<BlueprintText>& list, int depth) {
    if (depth > deepest_blueprint) return source_.report(line_of(node), blueprint_too_deep);
    BlueprintText& text = list.emplace_back();
    text.line = line_of(node);
    const auto [name, base, entity_name] =
        attributes(node, Words<3>{"Name", "Extends", "EntityName"});
    text.name = trimmed(name.value_or(""));
    text.base = trimmed(base.value_or(""));
    text.entity_name = entity_name;

    constexpr Words<5> parts{"Components", "Component", "Links", "Link", "Children"};
    each_element(node, parts, [&](pugi::xml_node part, std::size_t which) {
      if (which == 4) return blueprints(part, text.children, depth + 1);
      const auto read = [&](pugi::xml_node each) { component(each, which >= 2, text); };
      which % 2 == 1 ? read(part) : group(part, parts[which + 1], read);
    });
  }

  void component(pugi::xml_node node, bool is_link, BlueprintText& owner) {
    ComponentText text;
    text.line = line_of(node);
    const auto [type, value, target] = attributes(node, Words<3>{"Type", "Value", "Target"});
    if (value) text.properties.push_back({"", *value, text.line});
    if (target && !is_link) source_.report(text.line, "only a <Link> has a Target.");
    const bool is_complete =
        require(node, type, "Type") && (!is_link || require(node, target, "Target"));

    each_element(node, Words<2>{"Properties", "Property"}, [&](pugi::xml_node part, auto which) {
      const auto read = [&](pugi::xml_node each) { property(each, text); };
      which == 1 ? read(part) : group(part, "Property", read);
    });
    if (!is_complete) return;
    text.type = trimmed(*type);
    if (is_link) text.target = target;
    owner.components.push_back(std::move(text));
  }

  /// The value is an attribute, or else the element's text.
  void property(pugi::xml_node node, ComponentText& owner) {
    const std::size_t line = line_of(node);
    auto [name, value] = attributes(node, Words<2>{"Name", "Value"});
    const bool has_attribute = value.has_value();
    for (const pugi::xml_node part : node) {
      if (has_attribute || part.type() == pugi::node_element) {
        return source_.report(line_of(part), "a <Property> has a Value or text, and nothing else.");
      }
      value = value.value_or("") + part.value();
    }
    if (name && trimmed(*name).empty()) name.reset();
    if (require(node, name, "Name") && require(node, value, "Value")) {
      owner.properties.push_back({std::string(trimmed(*name)), *value, line});
    }
  }

  std::string buffer_;
  LineFinder lines_;
  BlueprintSource& source_;
};

}  // namespace

bool declares_latin1(std::string_view text) {
  const std::string_view start = text.substr(0, 256);
  return pugi::xml_document().load_buffer(start.data(), start.size()).encoding ==
         pugi::encoding_latin1;
}

void read_xml_blueprints(std::string_view text, BlueprintSource& source) {
  XmlReader(text, source).run();
}

}  // namespace inlay::detail
