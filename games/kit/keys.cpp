#include "kit/keys.hpp"

#include <inlay/io.hpp>

#include <set>

#include "kit/map_file.hpp"

namespace kit {
namespace {

constexpr std::string_view action_names =
    "up, down, left, right, aim up, aim down, aim left, aim right, primary, secondary, pause, "
    "restart";

bool is_action(const std::string& name) {
  return std::ranges::any_of(split(action_names, ','),
                             [&](const std::string& known) { return trimmed(known) == name; });
}

/// The player of a line such as "[player 2]", from 0. Negative if it is none.
int player_of(std::string heading) {
  std::erase(heading, ' ');
  for (int player = 0; player < 4; ++player) {
    if (lower_case(heading) == "[player" + std::to_string(player + 1) + ']') return player;
  }
  return -1;
}

}  // namespace

Actions KeyMap::read(const demo::Window& window) const {
  const auto held = [&](const char* action) {
    return keys.contains(action) &&
           std::ranges::any_of(keys.at(action),
                               [&](const std::string& key) { return window.held(key.c_str()); });
  };
  const auto axis = [&](const char* less, const char* more) {
    return static_cast<std::int8_t>(int{held(more)} - int{held(less)});
  };
  return {axis("left", "right"),
          axis("up", "down"),
          axis("aim left", "aim right"),
          axis("aim up", "aim down"),
          held("primary"),
          held("secondary"),
          held("pause"),
          held("restart")};
}

std::string KeyMap::hint(std::initializer_list<const char*> actions) const {
  std::string text;
  for (const char* action : actions) {
    text += (text.empty() ? "" : " ") +
            (keys.contains(action) && !keys.at(action).empty() ? keys.at(action)[0] : "-");
  }
  return text;
}

KeyMaps parse_keys(std::string_view text, const std::string& source, KeyMaps maps) {
  std::set<std::pair<int, std::string>> given;
  int player = 0;
  std::size_t number = 0;
  for (const std::string& whole : split(text, '\n')) {
    const std::string line = trimmed(whole.substr(0, whole.find_first_of(";#")));
    const auto refuse = [&, at = ++number](const std::string& cause) {
      return mistake(source, at, cause);
    };
    if (line.empty()) continue;
    if (line.starts_with('[')) {
      player = player_of(line);
      if (player < 0) throw refuse("expected [player 1] to [player 4].");
      continue;
    }
    const std::size_t equals = line.find('=');
    const std::string action = lower_case(trimmed(line.substr(0, equals)));
    if (equals == std::string::npos) throw refuse("expected an action, '=' and its keys.");
    if (!is_action(action))
      throw refuse('"' + action + "\" is not an action. They are " + std::string(action_names) +
                   '.');
    if (!given.emplace(player, action).second)
      throw refuse('"' + action + "\" is given twice for this player.");

    std::vector<std::string>& keys = maps.at(static_cast<std::size_t>(player)).keys[action] = {};
    for (const std::string& each : split(line.substr(equals + 1), ',')) {
      const std::string key = trimmed(each);
      if (key.empty()) continue;
      if (!demo::is_key_name(key)) throw refuse("no key is named \"" + key + "\".");
      keys.push_back(key);
    }
  }
  return maps;
}

KeyMaps load_keys(std::string_view built_in, const std::string& file) {
  const KeyMaps maps = parse_keys(built_in, "the built-in keys");
  return file.empty() ? maps : parse_keys(*inlay::read_text(file, 1 << 20), file, maps);
}

}  // namespace kit
