// Parses XML and JSON into BlueprintText. A reader goes on after a mistake, so that one load
// reports them all.
#pragma once

#include <inlay/io/detail/blueprint_text.hpp>

#include <filesystem>
#include <span>

#include "io/encoding/text_file.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

inline constexpr std::size_t largest_blueprint_file = std::size_t{64} << 20;
/// The limit on nested children, and on a chain of Extends.
inline constexpr int deepest_blueprint = 64;
inline constexpr std::string_view blueprint_too_deep =
    "blueprints nest, or extend each other, more than 64 deep.";

/// A file, a text, or a blueprint from code.
struct BlueprintSource {
  void report(std::size_t line, std::string_view what) {
    problems.push_back({std::string(what), line});
  }
  /// Reports a problem that keeps the rest of the source from being read.
  void give_up(std::size_t line, std::string_view what) {
    report(line, what);
    incomplete = true;
  }

  std::string name;
  /// Set for a file, with its bytes or else why it could not be read.
  std::filesystem::path path;
  std::string bytes;

  std::vector<BlueprintText> blueprints;
  /// Their positions are lines.
  std::vector<Problem> problems;
  /// It could not be read to its end, so it may have blueprints that are not listed.
  bool incomplete = false;
};

/// Whether pugixml takes the text for XML in Latin-1. It is not asked to convert the text too,
/// because its offsets would then be into a private buffer, where no lines can be counted.
bool declares_latin1(std::string_view text);

/// Each takes UTF-8, and fills in what it finds.
void read_xml_blueprints(std::string_view text, BlueprintSource& source);
void read_json_blueprints(std::string_view text, BlueprintSource& source);

/// The position of `word` among `known`, in any letter case. Otherwise it notes a mistake, as in
/// `a blueprint has no attribute "x"`, and returns their number.
std::size_t find_word(std::string_view word, std::span<const std::string_view> known,
                      const std::string& lacking, std::size_t line, BlueprintSource& source);

}  // namespace inlay::detail
