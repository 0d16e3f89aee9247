#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "kit/map_file.hpp"

namespace kit {
namespace {

using nlohmann::json;

/// The bits of a tile's number that do not say how it is flipped.
constexpr std::uint32_t tile_bits = 0x0fffffff;

/// Tiled has called it both.
std::string class_of(const json& thing) {
  const std::string name = thing.value("class", "");
  return name.empty() ? thing.value("type", "") : name;
}

std::optional<Tile> tile_named(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower.starts_with("wall")) return Tile::wall;
  if (lower.starts_with("crate")) return Tile::crate;
  return lower.starts_with("floor") || lower.starts_with("ground") ? std::optional(Tile::floor)
                                                                   : std::nullopt;
}

class TiledReader {
 public:
  TiledReader(std::string_view text, const std::string& source, const KnowsName& knows)
      : text_(text), source_(source), knows_(knows) {}

  TileMap read() {
    try {
      check_nesting_and_keys();
      read_root(json::parse(text_));
    } catch (const json::parse_error& error) {
      const std::string_view message = error.what();
      throw mistake(
          source_, line_at(error.byte - 1),
          "it is not valid JSON: " + std::string(message.substr(message.find(": ") + 2, 160)));
    } catch (const json::exception& error) {
      const std::string_view message = error.what();
      refuse("it is not as Tiled writes it: " +
             std::string(message.substr(message.find("] ") + 2)) + '.');
    }
    return map_;
  }

 private:
  [[nodiscard]] std::size_t line_at(std::size_t offset) const {
    return 1 + static_cast<std::size_t>(std::ranges::count(text_.substr(0, offset), '\n'));
  }

  /// Parsed values have no positions, so the line is that of the latest name or key looked at.
  [[noreturn]] void refuse(const std::string& cause) const {
    const std::size_t offset = text_.find(json(near_).dump());
    throw mistake(source_, offset != std::string_view::npos ? line_at(offset) : 1, cause);
  }

  /// It keeps no value, since keeping them under a callback takes quadratic time.
  void check_nesting_and_keys() {
    constexpr std::size_t deepest = 32;
    std::set<std::string> keys[deepest + 2];
    std::ignore = json::parse(text_, [&](int level, json::parse_event_t event, const json& value) {
      const auto depth = static_cast<std::size_t>(level);
      if (depth > deepest) refuse("it nests more than 32 deep.");
      if (event == json::parse_event_t::object_start) keys[depth + 1].clear();
      if (event == json::parse_event_t::key &&
          !keys[depth].insert(value.get<std::string>()).second) {
        near_ = value.get<std::string>();
        refuse('"' + near_ + "\" is given twice.");
      }
      return false;
    });
  }

  [[nodiscard]] std::uint32_t tile_number(const json& value, const std::string& owner) const {
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > UINT32_MAX)
      refuse(owner + " holds something that is no tile's number.");
    return value.get<std::uint32_t>();
  }

  int side(const json& root, const char* key, double most) {
    const auto value = root.at(near_ = key).get<double>();
    if (value < 1 || value > most)
      refuse(near_ + " is from 1 to " + std::to_string(static_cast<int>(most)) + '.');
    return static_cast<int>(value);
  }

  void read_root(const json& root) {
    if (root.value(near_ = "orientation", "orthogonal") != "orthogonal")
      refuse("the map must be orthogonal.");
    if (root.value(near_ = "infinite", false)) refuse("the map must have a fixed size.");
    map_.width = side(root, "width", TileMap::longest_side);
    map_.height = side(root, "height", TileMap::longest_side);
    pixels_ = {side(root, "tilewidth", 4096), side(root, "tileheight", 4096)};
    map_.tiles.resize(map_.offset({0, map_.height}));
    for (const json& set : root.value(near_ = "tilesets", json::array())) {
      for (const json& tile : set.value("tiles", json::array())) {
        if (const auto meaning = tile_named(class_of(tile)))
          meanings_[tile_number(set.at("firstgid"), "a tileset") +
                    tile_number(tile.at("id"), "a tileset")] = *meaning;
      }
    }
    read_layers(root.at(near_ = "layers"));
  }

  void read_layers(const json& layers) {
    for (const json& layer : layers) {
      near_ = layer.value("name", "");
      const std::string type = layer.value("type", "");
      if (type == "group") read_layers(layer.at("layers"));
      if (type == "tilelayer") read_tiles(layer.at("data"));
      if (type == "objectgroup")
        std::ranges::for_each(layer.at("objects"),
                              [&](const json& object) { read_object(object); });
    }
  }

  void read_tiles(const json& data) {
    const std::string layer = "the layer \"" + near_ + '"';
    if (!data.is_array())
      refuse(layer + " is encoded. In Tiled, set the map's Tile Layer Format to CSV.");
    if (data.size() != map_.tiles.size())
      refuse(layer + " has " + std::to_string(data.size()) + " tiles, and the map has " +
             std::to_string(map_.tiles.size()) + '.');
    for (std::size_t i = 0; i < data.size(); ++i) {
      const std::uint32_t number = tile_number(data[i], layer) & tile_bits;
      if (number == 0) continue;
      const std::optional<Tile> tile =
          meanings_.contains(number) ? meanings_[number] : tile_named(near_);
      if (!tile)
        refuse(layer +
               " has tiles of no known kind. Name it walls, crates or floor, or give its tiles "
               "such a class.");
      if (*tile != Tile::floor) map_.tiles[i] = *tile;
    }
  }

  void read_object(const json& object) {
    near_ = class_of(object).empty() ? object.value("name", "") : class_of(object);
    const std::string lower = lower_case(near_);
    const bool is_built_in = lower == "player" || lower == "gate" || lower == "maybe crate";
    if (!is_built_in && !knows_(near_))
      refuse("the object \"" + near_ + "\" is not a player, a gate or a blueprint.");
    // An object that is a tile hangs from its bottom edge.
    const double x = (object.at("x").get<double>() + object.value("width", 0.0) / 2) / pixels_.x;
    const double y = (object.at("y").get<double>() +
                      object.value("height", 0.0) / (object.contains("gid") ? -2 : 2)) /
                     pixels_.y;
    if (x < 0 || x >= map_.width || y < 0 || y >= map_.height)
      refuse("the object \"" + near_ + "\" is outside the map.");
    map_.markers.push_back(
        {is_built_in ? lower : near_, {static_cast<int>(x), static_cast<int>(y)}});
  }

  std::string_view text_;
  const std::string& source_;
  const KnowsName& knows_;
  std::string near_;
  TileMap map_;
  Cell pixels_;
  std::map<std::uint32_t, Tile> meanings_;
};

}  // namespace

TileMap parse_tiled_map(std::string_view text, const std::string& source, const KnowsName& knows) {
  return TiledReader(text, source, knows).read();
}

}  // namespace kit
