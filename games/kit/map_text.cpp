#include <algorithm>
#include <map>

#include "kit/map_file.hpp"

namespace kit {
namespace {

struct Row {
  std::size_t line;
  std::string text;
};

/// What each character that is no tile stands for.
using Legend = std::map<char, std::string>;

void add_to_legend(const Row& row, Legend& legend, const std::string& source,
                   const KnowsName& knows) {
  const std::size_t equals = row.text.find('=');
  const std::string letter = lower_case(trimmed(row.text.substr(0, equals)));
  const std::string name = trimmed(row.text.substr(equals + 1));
  if (letter.size() != 1 || letter[0] < 'a' || letter[0] > 'z')
    throw mistake(source, row.line, "expected one letter before the '='.");
  if (!knows(name)) throw mistake(source, row.line, "there is no blueprint \"" + name + "\".");
  if (!legend.emplace(letter[0], name).second)
    throw mistake(source, row.line, "'" + letter + "' already has a meaning.");
}

}  // namespace

TileMap parse_map(std::string_view text, const std::string& source, const KnowsName& knows) {
  if (trimmed(text).find_first_of("{<") == 0) return parse_tiled_map(text, source, knows);
  Legend legend{{'?', "maybe crate"}, {'e', "gate"}};
  std::vector<Row> rows;
  std::size_t line = 0;
  for (const std::string& whole : split(text, '\n')) {
    const Row row{++line, trimmed(whole.substr(0, whole.find(';')))};
    if (row.text.find('=') != std::string::npos) {
      add_to_legend(row, legend, source, knows);
    } else if (!row.text.empty()) {
      rows.push_back({line, lower_case(row.text)});
    }
  }
  if (rows.empty()) throw mistake(source, 1, "it has no rows of tiles.");

  TileMap map;
  std::map<char, Cell> starts;
  for (const Row& row : rows) {
    for (std::size_t x = 0; x < row.text.size(); ++x) {
      const char letter = row.text[x];
      const Cell cell{static_cast<int>(x), map.height};
      const auto refuse = [&](const std::string& why) {
        return mistake(source, row.line, "tile " + std::to_string(x + 1) + why);
      };
      if (cell.x >= TileMap::longest_side || cell.y >= TileMap::longest_side)
        throw refuse(" is beyond the limit of 256 by 256.");
      map.tiles.push_back(letter == '#' ? Tile::wall : letter == '+' ? Tile::crate : Tile::floor);
      if (letter >= '1' && letter <= '4') {
        if (!starts.emplace(letter, cell).second)
          throw refuse(std::string(" is a second start for player ") + letter + '.');
      } else if (legend.contains(letter)) {
        map.markers.push_back({legend[letter], cell});
      } else if (std::string_view("#+. ").find(letter) == std::string_view::npos) {
        throw refuse((letter > ' ' && letter < 127 ? std::string(", '") + letter + "'," : "") +
                     " is none of # + ? . 1 2 3 4 E, and no line gives it a meaning.");
      }
    }
    if (row.text.size() != rows[0].text.size()) {
      throw mistake(source, row.line,
                    "this row has " + std::to_string(row.text.size()) +
                        " tiles, and the first has " + std::to_string(rows[0].text.size()) + '.');
    }
    map.width = static_cast<int>(row.text.size());
    ++map.height;
  }
  for (const auto& [digit, cell] : starts) map.markers.push_back({"player", cell});
  return map;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text)
    letter == separator ? void(parts.emplace_back()) : parts.back().push_back(letter);
  return parts;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos
             ? ""
             : std::string(text.substr(first, text.find_last_not_of(blanks) + 1 - first));
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

}  // namespace kit
