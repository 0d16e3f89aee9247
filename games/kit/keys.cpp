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

constexpr std::string_view comment_marks = ";#";
constexpr const char* quoting_hint =
    R"( A key whose name has a comma, a semicolon or a # goes in quotes, as in ",".)";

/// Text that is pasted from a web page has no-break spaces.
std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  for (const char letter : text) {
    plain += letter;
    if (plain.ends_with("\xc2\xa0")) plain.replace(plain.size() - 2, 2, " ");
  }
  return plain;
}

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
}

bool starts_comment(std::string_view text) { return text.find_first_of(comment_marks) == 0; }

/// Takes the next key from the front of a list, and leaves what follows it. Empty if the list has
/// ended. Throws std::invalid_argument with the cause.
std::string take_key(std::string_view& list, bool is_first) {
  skip_blanks(list);
  std::size_t length = std::min(list.find_first_of(",;#"), list.size());
  std::string key = trimmed(list.substr(0, length));
  if (list.starts_with('"')) {
    length = list.find('"', 1) + 1;
    if (length <= 2) throw std::invalid_argument("expected a key's name between two quotes.");
    key = list.substr(1, length - 2);
  } else if (length == 0 && !list.empty()) {
    // A separator or a comment mark stands where a key should. On its own, it is that key.
    const char mark = list[0];
    std::string_view after = list.substr(1);
    skip_blanks(after);
    const bool is_key = mark == ',' ? is_first && (after.empty() || starts_comment(after))
                                    : after.empty() || after.starts_with(',');
    const bool is_comment = mark != ',' && (!starts_comment(after) || list[1] == mark);
    if (!is_key && !is_comment) {
      throw std::invalid_argument(std::string("it is not clear whether '") + mark +
                                  "' is a key here." + quoting_hint);
    }
    length = is_key ? 1 : 0;
    key = list.substr(0, length);
  }
  list.remove_prefix(length);
  skip_blanks(list);
  return key;
}

/// Reads what follows an action's '='. Throws std::invalid_argument with the cause.
std::vector<std::string> parse_key_list(std::string_view list) {
  std::vector<std::string> keys;
  for (std::string key; !(key = take_key(list, keys.empty())).empty(); list.remove_prefix(1)) {
    if (!demo::is_key_name(key)) {
      const bool is_cut_short = !list.empty() && demo::is_key_name(key + ' ' + list[0]);
      throw std::invalid_argument("no key is named \"" + key + "\"." +
                                  (is_cut_short ? quoting_hint : ""));
    }
    keys.push_back(key);
    if (list.empty() || starts_comment(list)) break;
    if (list[0] != ',') throw std::invalid_argument("expected a comma after \"" + key + "\".");
  }
  return keys;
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
  for (const std::string& whole : split(with_plain_spaces(text), '\n')) {
    const std::string line = trimmed(whole.substr(0, whole.find_first_of(comment_marks)));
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

    try {
      maps.at(static_cast<std::size_t>(player)).keys[action] =
          parse_key_list(std::string_view(whole).substr(whole.find('=') + 1));
    } catch (const std::invalid_argument& error) {
      throw refuse(error.what());
    }
  }
  return maps;
}

KeyMaps load_keys(std::string_view built_in, const std::string& file) {
  const KeyMaps maps = parse_keys(built_in, "the built-in keys");
  return file.empty() ? maps : parse_keys(*inlay::read_text(file, 1 << 20), file, maps);
}

}  // namespace kit
