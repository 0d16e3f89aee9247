// What a save says about itself: its types, tables and kinds. Every format holds it as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/internal/json_tree.hpp"
#include "io/internal/tables.hpp"

namespace inlay::detail {

/// Of saves in all three formats. A release reads every lower one.
inline constexpr std::uint32_t format_version = 1;

/// For a file whose format version is higher than `known`.
std::string newer_format(std::uint64_t version, std::uint32_t known = format_version);

/// Types are referred to by name. A primitive has no description, and a custom type has that of
/// what it is read as.
struct TypeDescription {
  Form form = Form::record;
  /// A record's fields or a variant's alternatives, and their types.
  std::vector<std::pair<std::string, std::string>> fields;
  std::vector<std::string> parts;
  std::vector<std::pair<std::string, std::int64_t>> names;
  std::uint64_t length = 0;

  friend bool operator==(const TypeDescription&, const TypeDescription&) = default;
};

using TypeDescriptions = std::map<std::string, TypeDescription, std::less<>>;

struct TableDescription {
  TableKey key;
  /// The subject's. Empty for notices and marks, which hold none of its values.
  std::string type;
  bool to_many = false;
  std::string about;
};

struct Manifest {
  /// The game's.
  std::uint32_t version = 0;
  TypeDescriptions types;
  std::vector<TableDescription> tables;
  std::vector<std::vector<std::uint32_t>> kinds;
};

/// Without kinds.
Manifest describe_tables(const Registry& registry, const std::vector<Table>& tables);

/// Whether values written under one can be read under the other, table by table.
bool same_layout(const Manifest& left, const Manifest& right);

/// Appends the members of an object, each on its own lines, with no comma after the last.
void write_manifest(const Manifest& manifest, std::string& out);
std::string manifest_text(const Manifest& manifest);

/// The keys that write_manifest writes.
inline constexpr std::string_view manifest_keys[] = {"format", "format_version", "version",
                                                     "types",  "tables",         "kinds"};

/// Reads those members of `root`, and checks all but how the types fit together.
Outcome read_manifest(Json root, Manifest& manifest);
Result<Manifest> parse_manifest(std::string_view text);

}  // namespace inlay::detail
