// Reads maps, as docs/games.md describes them. Each call throws std::runtime_error, which names the
// place and the cause.
#pragma once

#include <functional>
#include <stdexcept>

#include "kit/tile_map.hpp"

namespace kit {

/// Whether a game has a blueprint that a map names.
using KnowsName = std::function<bool(const std::string&)>;

/// Text, or Tiled's XML or JSON, which is told from the contents. `source` is the file's path. The
/// tilesets that a Tiled map names are read relative to it.
[[nodiscard]] TileMap parse_map(std::string_view text, const std::string& source,
                                const KnowsName& knows);
[[nodiscard]] TileMap parse_tiled_map(std::string_view text, const std::string& source,
                                      const KnowsName& knows);

[[nodiscard]] inline std::runtime_error mistake(const std::string& source, std::size_t line,
                                                const std::string& cause) {
  return std::runtime_error(source + ':' + std::to_string(line) + ": " + cause);
}

// For the readers of this and other files

[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string text);

}  // namespace kit
