#include <array>

#include "io/blueprints/files.hpp"
#include "io/internal/json_tree.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

/// A floating-point number stays text, so that it is rounded once, to its field's own type.
Value value_from(Json json) {
  switch (json.kind()) {
    case JsonKind::null:
      return {};
    case JsonKind::boolean:
      return json.bits() != 0;
    case JsonKind::negative:
      return static_cast<std::int64_t>(json.bits());
    case JsonKind::natural:
      return json.bits();
    case JsonKind::real:
    case JsonKind::string:
      return json.text();
    default:
      break;
  }
  Value::List items;
  Value::Record members;
  for (const Json part : json) {
    if (json.is(JsonKind::array)) {
      items.push_back(value_from(part));
    } else {
      members.push_back({std::string(part.key()), value_from(part)});
    }
  }
  return json.is(JsonKind::array) ? Value(std::move(items)) : Value(std::move(members));
}

class JsonBlueprintReader {
 public:
  JsonBlueprintReader(std::string_view text, BlueprintSource& source) noexcept
      : text_(text), lines_(text), source_(source) {}

  void run() {
    JsonTree tree;
    if (const Outcome problem = parse_json(text_, tree)) {
      return source_.give_up(lines_.line_at(problem->position), problem->what);
    }
    const Json root(tree);
    const bool wrapped = root.size() == 1 && equal_ignoring_case(root.begin().key(), "blueprints");
    if (root.is(JsonKind::object) && !wrapped) return blueprint(root, source_.blueprints, 0);
    blueprints(wrapped ? root.begin() : root, source_.blueprints, 0);
  }

 private:
  std::size_t line_of(Json json) { return lines_.line_at(json.offset()); }

  bool expect(Json json, JsonKind kind, const std::string& wanted) {
    if (json.is(kind)) return true;
    source_.report(line_of(json), "expected " + wanted + ", not " + json.summary() + '.');
    return false;
  }

  std::string name_in(Json json) {
    return expect(json, JsonKind::string, "a name") ? std::string(json.text()) : "";
  }

  /// Calls `read(member, position in known)` for each member of an object.
  template <std::size_t Count, class Read>
  void each_member(Json object, const std::string& what,
                   const std::array<std::string_view, Count>& known, Read read) {
    if (!expect(object, JsonKind::object, what)) return;
    std::array<bool, Count> seen{};
    for (const Json member : object) {
      const std::size_t line = line_of(member);
      const std::size_t which = find_word(member.key(), known, what + " has no key", line, source_);
      if (which == Count) continue;
      if (std::exchange(seen[which], true))
        source_.report(line, shown(member.key()) + " is given twice.");
      read(member, which);
    }
  }

  void blueprints(Json json, std::vector<BlueprintText>& list, int depth) {
    if (!expect(json, JsonKind::array, "a list of blueprints")) return;
    for (const Json each : json) blueprint(each, list, depth);
  }

  void blueprint(Json json, std::vector<BlueprintText>& list, int depth) {
    if (depth > deepest_blueprint) return source_.report(line_of(json), blueprint_too_deep);
    BlueprintText text;
    text.line = line_of(json);
    constexpr std::array<std::string_view, 6> keys{"name",       "extends", "entity_name",
                                                   "components", "links",   "children"};
    each_member(json, "a blueprint", keys, [&](Json member, std::size_t which) {
      if (which == 0) text.name = name_in(member);
      if (which == 1) text.base = name_in(member);
      if (which == 2) text.entity_name = name_in(member);
      if (which == 3 && expect(member, JsonKind::object, "components by name")) {
        for (const Json each : member) {
          ComponentText& component = text.components.emplace_back();
          component.type = each.key();
          component.line = line_of(each);
          properties(each, component);
        }
      }
      if (which == 4 && expect(member, JsonKind::array, "a list of links")) {
        for (const Json each : member) link(each, text);
      }
      if (which == 5) blueprints(member, text.children, depth + 1);
    });
    if (json.is(JsonKind::object)) list.push_back(std::move(text));
  }

  void properties(Json json, ComponentText& owner) {
    if (json.is(JsonKind::null)) return;
    if (!json.is(JsonKind::object)) {
      return owner.properties.push_back({"", value_from(json), line_of(json)});
    }
    for (const Json member : json) {
      owner.properties.push_back({std::string(member.key()), value_from(member), line_of(member)});
    }
  }

  void link(Json json, BlueprintText& owner) {
    ComponentText text;
    text.line = line_of(json);
    constexpr std::array<std::string_view, 3> keys{"type", "target", "properties"};
    each_member(json, "a link", keys, [&](Json member, std::size_t which) {
      if (which == 0) text.type = name_in(member);
      if (which == 1) text.target = name_in(member);
      if (which == 2) properties(member, text);
    });
    if (text.target && !text.type.empty()) return owner.components.push_back(std::move(text));
    source_.report(text.line, R"(a link needs a "type" and a "target".)");
  }

  std::string_view text_;
  LineFinder lines_;
  BlueprintSource& source_;
};

}  // namespace

void read_json_blueprints(std::string_view text, BlueprintSource& source) {
  JsonBlueprintReader(text, source).run();
}

}  // namespace inlay::detail
