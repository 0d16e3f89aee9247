#include <algorithm>
#include <set>

#include "io/internal/json_values.hpp"
#include "io/saves/stages.hpp"
#include "reflect/internal/naming.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {
namespace {

/// `[`, each item's text, and `]`, on one line.
template <class Items, class TextOf>
std::string list_of(const Items& items, TextOf text_of) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(text_of(item));
  return '[' + text + ']';
}

std::string type_text(const TypeDescription& type) {
  std::string text = "{\"form\": " + in_quotes(form_name(type.form));
  if (type.form == Form::record || type.form == Form::variant) {
    text += ", \"fields\": " + list_of(type.fields, [](const auto& field) {
              return '[' + in_quotes(field.first) + ", " + in_quotes(field.second) + ']';
            });
  } else {
    text += ", \"of\": " + list_of(type.parts, in_quotes);
  }
  if (type.form == Form::array) text += ", \"length\": " + std::to_string(type.length);
  if (type.form == Form::enumeration) {
    text += ", \"names\": " + list_of(type.names, [](const auto& name) {
              return '[' + in_quotes(name.first) + ", \"" + std::to_string(name.second) + "\"]";
            });
  }
  return text + '}';
}

std::string table_text(const TableDescription& table) {
  std::string text = "{\"of\": " + in_quotes(table.key.subject) + ", \"holds\": " +
                     in_quotes(role_names[static_cast<std::size_t>(table.key.role)]);
  if (!table.type.empty()) text += ", \"type\": " + in_quotes(table.type);
  if (table.to_many) text += ", \"to_many\": true";
  if (table.key.role == StorageRole::mark)
    write_json_string(table.key.mark, text += ", \"mark\": ");
  if (table.key.lost_on_write) text += ", \"lost_on_write\": true";
  if (!table.about.empty()) write_json_string(table.about, text += ", \"description\": ");
  return text + '}';
}

/// Keeps the first problem, and goes on with harmless values.
class ManifestReader {
 public:
  explicit ManifestReader(Manifest& manifest) noexcept : manifest_(manifest) {}

  Outcome read(Json root) {
    const std::optional<Json> format = root.find("format");
    if (!format || format->text() != "inlay") {
      return Problem{R"(it is not a save, which has "format": "inlay".)", 0};
    }
    const Json version = member(root, "format_version", JsonKind::natural);
    if (!problem_ && version.bits() > format_version) refuse(version, newer_format(version.bits()));
    if (version.bits() == 0) refuse(version, "there is no format version 0.");
    manifest_.version = static_cast<std::uint32_t>(number(root, "version", UINT32_MAX));
    each(member(root, "types", JsonKind::object), &ManifestReader::read_type);
    each(member(root, "tables", JsonKind::array), &ManifestReader::read_table);
    each(member(root, "kinds", JsonKind::array), &ManifestReader::read_kind);
    return problem_;
  }

 private:
  void refuse(Json json, const std::string& what) {
    if (!problem_) problem_ = {what, json.offset()};
  }

  void each(Json parts, void (ManifestReader::*read_part)(Json)) {
    if (parts.size() > (parts.key() == "kinds" ? most_kinds : most_types))
      refuse(parts, std::string(too_many_types));
    for (auto at = parts.begin(); at != parts.end() && !problem_; ++at) (this->*read_part)(at);
  }

  Json member(Json object, std::string_view key, JsonKind kind) {
    const std::optional<Json> found = object.find(key);
    if (found && found->is(kind)) return *found;
    refuse(found.value_or(object),
           shown(key) + (found ? " cannot be " + found->summary() + '.' : " is missing."));
    return object;
  }

  std::uint64_t number(Json object, std::string_view key, std::uint64_t highest) {
    const Json found = member(object, key, JsonKind::natural);
    if (found.bits() > highest) refuse(found, shown(key) + " is too large.");
    return found.bits();
  }

  bool flag(Json object, std::string_view key) {
    return object.find(key) && member(object, key, JsonKind::boolean).bits() != 0;
  }

  std::string text(Json json) {
    std::optional<std::string> read = read_json_string(json);
    if (!read) refuse(json, "expected a string, not " + json.summary() + '.');
    return std::move(read).value_or("");
  }

  std::string name(Json json) {
    std::string read = text(json);
    if (const Outcome problem = check_name(read)) refuse(json, problem->what);
    return read;
  }

  /// A list of lists of two, whose first items are different names.
  std::vector<std::pair<std::string, Json>> pairs(Json object, std::string_view key) {
    std::vector<std::pair<std::string, Json>> found;
    std::set<std::string> names;
    for (const Json pair : member(object, key, JsonKind::array)) {
      if (pair.size() != 2) refuse(pair, "expected a list of 2, not " + pair.summary() + '.');
      if (problem_) break;
      found.emplace_back(name(pair.begin()), ++pair.begin());
      if (!names.insert(found.back().first).second) {
        refuse(pair, found.back().first + " is given twice.");
      }
    }
    return found;
  }

  void read_type(Json json) {
    const std::string_view word = member(json, "form", JsonKind::string).text();
    const auto* const form =
        word.empty() ? std::end(form_names) : std::ranges::find(form_names, word);
    if (form == std::end(form_names)) return refuse(json, shown(word) + " is not a form of type.");
    TypeDescription type;
    type.form = static_cast<Form>(form - std::begin(form_names));
    if (type.form == Form::record || type.form == Form::variant) {
      for (const auto& [field, of] : pairs(json, "fields"))
        type.fields.emplace_back(field, text(of));
      if (type.form == Form::variant && type.fields.empty()) refuse(json, "a variant is empty.");
    } else {
      for (const Json part : member(json, "of", JsonKind::array)) type.parts.push_back(text(part));
      if (type.parts.size() != (type.form == Form::map ? 2 : 1)) {
        refuse(json, "the type has the wrong number of parts.");
      }
    }
    if (type.form == Form::array) type.length = number(json, "length", largest_type);
    if (type.form == Form::enumeration) {
      for (const auto& [enumerator, value] : pairs(json, "names")) {
        const std::optional<std::int64_t> read = parse_whole<std::int64_t>(value.spelling());
        if (!read) refuse(value, "expected a whole number, not " + value.summary() + '.');
        type.names.emplace_back(enumerator, read.value_or(0));
      }
    }
    if (!manifest_.types.emplace(json.key(), std::move(type)).second) {
      refuse(json, "the type " + shown(json.key()) + " is given twice.");
    }
  }

  void read_table(Json json) {
    TableDescription& table = manifest_.tables.emplace_back();
    const std::string_view word = member(json, "holds", JsonKind::string).text();
    const auto* const role = std::ranges::find(role_names, word);
    if (role == std::end(role_names)) return refuse(json, "no table holds " + shown(word) + '.');
    table.key.subject = name(member(json, "of", JsonKind::string));
    table.key.role = static_cast<StorageRole>(role - std::begin(role_names));
    if (table.key.role <= StorageRole::events)
      table.type = text(member(json, "type", JsonKind::string));
    if (table.key.role == StorageRole::mark) {
      table.key.mark = text(json.find("mark").value_or(json));
      table.key.lost_on_write = flag(json, "lost_on_write");
      if (!is_saveable({table.key.mark, table.key.lost_on_write})) {
        return refuse(json, "no mark is called " + shown(table.key.mark) +
                                " and has lost_on_write " +
                                (table.key.lost_on_write ? "true." : "false."));
      }
    }
    table.to_many = table.key.role == StorageRole::links && flag(json, "to_many");
    if (const std::optional<Json> about = json.find("description")) table.about = text(*about);
    const auto position = static_cast<std::uint32_t>(manifest_.tables.size() - 1);
    if (!positions_.emplace(table.key.name(), position).second) {
      refuse(json, "the table " + shown(table.key.name()) + " is given twice.");
    }
  }

  void read_kind(Json json) {
    std::set<std::uint32_t> members;
    if (!json.is(JsonKind::array)) refuse(json, "a kind is a list of names.");
    for (const Json each : json) {
      const auto found = positions_.find(text(each));
      if (found == positions_.end() ||
          manifest_.tables[found->second].key.role != StorageRole::values) {
        return refuse(each, "a kind names " + each.summary() + ", which is not a component.");
      }
      members.insert(found->second);
    }
    manifest_.kinds.emplace_back(members.begin(), members.end());
  }

  Manifest& manifest_;
  std::map<std::string, std::uint32_t> positions_;
  Outcome problem_;
};

}  // namespace

void write_manifest(const Manifest& manifest, std::string& out) {
  out += "  \"format\": \"inlay\",\n  \"format_version\": " + std::to_string(format_version) +
         ",\n  \"version\": " + std::to_string(manifest.version);
  JsonLines types(out, "types", "{}");
  for (const auto& [name, type] : manifest.types)
    types.next() += in_quotes(name) + ": " + type_text(type);
  types.close();
  JsonLines tables(out, "tables", "[]");
  for (const TableDescription& table : manifest.tables) tables.next() += table_text(table);
  tables.close();
  JsonLines kinds(out, "kinds", "[]");
  const auto subject_of = [&](std::uint32_t i) {
    return in_quotes(manifest.tables[i].key.subject);
  };
  for (const auto& kind : manifest.kinds) kinds.next() += list_of(kind, subject_of);
  kinds.close();
}

std::string manifest_text(const Manifest& manifest) {
  std::string text = "{\n";
  write_manifest(manifest, text);
  return text + "\n}";
}

Outcome read_manifest(Json root, Manifest& manifest) { return ManifestReader(manifest).read(root); }

Result<Manifest> parse_manifest(std::string_view text) {
  JsonTree tree;
  Manifest manifest;
  Outcome problem = parse_json(text, tree);
  if (!problem) problem = read_manifest(Json(tree), manifest);
  if (problem) return Error(problem->what);
  return manifest;
}

}  // namespace inlay::detail
