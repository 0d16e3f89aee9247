// From keys and gamepads to Actions, as a key file says. docs/games.md describes the file.
#pragma once

#include <map>

#include "common/window.hpp"
#include "kit/systems.hpp"

namespace kit {

/// One player's. By action, such as "up": the keys that give it.
struct KeyMap {
  std::map<std::string, std::vector<std::string>> keys;

  [[nodiscard]] Actions read(const demo::Window& window) const;

  /// The first key of each of these actions, for the screen.
  [[nodiscard]] std::string hint(std::initializer_list<const char*> actions) const;
};

using KeyMaps = std::array<KeyMap, 4>;

/// Each action that the text gives replaces that in `maps`. Throws std::runtime_error, which names
/// the line and the cause.
[[nodiscard]] KeyMaps parse_keys(std::string_view text, const std::string& source,
                                 KeyMaps maps = {});

/// The game's own keys, amended by a file if one is named.
[[nodiscard]] KeyMaps load_keys(std::string_view built_in, const std::string& file);

}  // namespace kit
