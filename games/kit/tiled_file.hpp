// A file of the Tiled map editor as a tree of elements, whether it was written as XML (.tmx, .tsx)
// or as JSON (.tmj, .tsj, .json). JSON is given the names and the shape of the XML, so that one set
// of rules reads both. Each call throws std::runtime_error, which names the place and the cause.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kit {

struct TiledElement {
  struct Attribute {
    std::string value;
    std::size_t line = 0;
  };

  /// Empty if the attribute is not given.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name, double otherwise = 0) const;
  /// For a tile's ID, which must be given.
  [[nodiscard]] std::uint32_t tile_id(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name, bool otherwise) const;

  /// Tiled has called it both "class" and "type".
  [[nodiscard]] std::string class_name() const;

  /// The first child with this tag, or else an element that has nothing.
  [[nodiscard]] const TiledElement& child(std::string_view child_tag) const;

  /// An error at the attribute's line, or else at the element's.
  [[nodiscard]] std::runtime_error mistake(const std::string& cause,
                                           const std::string& attribute = {}) const;

  /// Tags and the names of attributes are in lower case. The root of JSON has its "type" as its
  /// tag.
  std::string tag;
  std::map<std::string, Attribute> attributes;
  std::vector<TiledElement> children;
  /// The text inside it. For a JSON array of numbers, these with commas between them.
  std::string content;
  const std::string* source = nullptr;
  std::size_t line = 0;
};

/// The syntax is told from the contents. `source` is the file's name, and must outlive the result.
[[nodiscard]] TiledElement parse_tiled_file(std::string_view text, const std::string& source);

/// Each is empty unless all of the text, apart from blanks around it, is one such number.
[[nodiscard]] std::optional<std::uint32_t> parse_tile_id(std::string_view text);
[[nodiscard]] std::optional<double> parse_tiled_number(std::string text);

}  // namespace kit
