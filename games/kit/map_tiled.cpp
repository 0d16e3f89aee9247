// What a Tiled map means to the games. Each tile and object goes to the cell where Tiled draws it.

#include <algorithm>
#include <numbers>

#include "kit/map_file.hpp"
#include "kit/tilesets.hpp"

namespace kit {
namespace {

/// The bits of a tile's ID that do not say how it is flipped.
constexpr std::uint32_t tile_bits = 0x0fffffff;
constexpr std::uint32_t flipped_diagonally = 0x20000000;
constexpr Pixels halfway{0.5, 0.5};

std::optional<Tile> tile_named(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower.starts_with("wall")) return Tile::wall;
  if (lower.starts_with("crate")) return Tile::crate;
  return lower.starts_with("floor") || lower.starts_with("ground") ? std::optional(Tile::floor)
                                                                   : std::nullopt;
}

/// Clockwise, about the origin.
Pixels rotated(Pixels point, double degrees) {
  const double angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  return {point.x * std::cos(angle) - point.y * std::sin(angle),
          point.x * std::sin(angle) + point.y * std::cos(angle)};
}

/// The middle of the bounds of a polygon or a polyline.
Pixels middle_of_points(const TiledElement& shape) {
  std::vector<Pixels> points;
  for (const std::string& pair : split(shape.text("points"), ' ')) {
    if (pair.empty()) continue;
    const std::vector<std::string> parts = split(pair, ',');
    const std::optional<double> x = parse_tiled_number(parts.front());
    const std::optional<double> y = parse_tiled_number(parts.back());
    if (parts.size() != 2 || !x || !y)
      throw shape.mistake("expected a point such as 16,8, not \"" + pair.substr(0, 40) + "\".");
    points.push_back({*x, *y});
  }
  if (points.empty()) return {};
  const auto [left, right] = std::ranges::minmax(points, {}, &Pixels::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Pixels::y);
  return Pixels{left.x + right.x, top.y + bottom.y} * halfway;
}

/// From an object's position to its middle, before it is rotated. `tile` is null if it is no tile.
Pixels middle_of_object(const TiledElement& object, const TiledTile* tile) {
  Pixels size{object.number("width"), object.number("height")};
  if (tile != nullptr) {
    size = {size.x != 0 ? size.x : tile->size.x, size.y != 0 ? size.y : tile->size.y};
    return size * (halfway - tile->alignment) + tile->offset * tile->scale_in(size);
  }
  for (const TiledElement& shape : object.children) {
    if (shape.tag == "polygon" || shape.tag == "polyline") return middle_of_points(shape);
  }
  const bool is_point = object.flag("point", false) || !object.child("point").tag.empty();
  return is_point ? Pixels{} : size * halfway;
}

/// From the corner of a cell to the point that stands for the tile drawn there. That is the tile's
/// middle. A tile that is larger than a cell counts once, as near to its own cell as it reaches.
Pixels middle_of_tile(const TiledTile& tile, Pixels cell, bool is_transposed) {
  Pixels size = tile.fills_cell ? cell : tile.size;
  const Pixels offset = tile.offset * tile.scale_in(size);
  if (is_transposed) std::swap(size.x, size.y);
  // Tiled lines up the bottom left corners of the tile and the cell.
  const Pixels middle = offset + Pixels{size.x / 2, cell.y - size.y / 2};
  const Pixels reach =
      Pixels{std::max(size.x - cell.x, 0.0), std::max(size.y - cell.y, 0.0)} * halfway;
  return {std::clamp(cell.x / 2, middle.x - reach.x, middle.x + reach.x),
          std::clamp(cell.y / 2, middle.y - reach.y, middle.y + reach.y)};
}

int side_of(const TiledElement& map, const std::string& name, int most) {
  const double value = map.number(name);
  if (value < 1 || value > most || value != std::floor(value))
    throw map.mistake(name + " is from 1 to " + std::to_string(most) + '.', name);
  return static_cast<int>(value);
}

void check_kind_of_map(const TiledElement& root) {
  if (root.tag != "map" && !root.tag.empty())
    throw root.mistake("it holds a \"" + root.tag.substr(0, 40) + "\", and not a Tiled map.");
  const std::string orientation = lower_case(root.text("orientation"));
  if (!orientation.empty() && orientation != "orthogonal")
    throw root.mistake("the map must be orthogonal. In Tiled, set its Orientation.", "orientation");
  if (root.flag("infinite", false))
    throw root.mistake("the map must have a fixed size. In Tiled, turn off its Infinite.",
                       "infinite");
}

class TiledReader {
 public:
  TiledReader(const TiledElement& root, const KnowsName& knows)
      : root_(root),
        knows_(knows),
        map_{side_of(root, "width", TileMap::longest_side),
             side_of(root, "height", TileMap::longest_side),
             {},
             {}},
        cell_{static_cast<double>(side_of(root, "tilewidth", 4096)),
              static_cast<double>(side_of(root, "tileheight", 4096))},
        tilesets_(root, cell_) {}

  TileMap read() {
    map_.tiles.resize(map_.offset({0, map_.height}));
    if (read_layers(root_, {}) == 0)
      throw root_.mistake("it has no visible layer of tiles or objects.");
    return map_;
  }

 private:
  /// Returns how many layers of tiles or objects it has read.
  int read_layers(const TiledElement& group, Pixels group_offset) {
    int count = 0;
    for (const TiledElement& layer : group.children) {
      if (layer.tag != "group" && layer.tag != "layer" && layer.tag != "objectgroup") continue;
      if (!layer.flag("visible", true)) continue;
      const Pixels offset = group_offset + Pixels{layer.number("offsetx"), layer.number("offsety")};
      count += layer.tag == "group" ? read_layers(layer, offset) : 1;
      if (layer.tag == "layer") read_tiles(layer, offset);
      for (const TiledElement& object : layer.children) {
        if (object.tag == "object" && object.flag("visible", true)) read_object(object, offset);
      }
    }
    return count;
  }

  [[nodiscard]] std::optional<Cell> cell_holding(Pixels point) const {
    // Rounding keeps a point on the edge of a cell there, whatever the last bits of a sine are.
    const auto floor_of = [](double cells) {
      return std::floor(std::round(cells * 0x1p30) / 0x1p30);
    };
    const double x = floor_of(point.x / cell_.x);
    const double y = floor_of(point.y / cell_.y);
    const bool is_inside = x >= 0 && x < map_.width && y >= 0 && y < map_.height;
    return is_inside ? std::optional(Cell{static_cast<int>(x), static_cast<int>(y)}) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> marker_named(const std::string& name) const {
    std::string lower = lower_case(name);
    if (lower == "player" || lower == "gate" || lower == "maybe crate") return lower;
    return !name.empty() && knows_(name) ? std::optional(name) : std::nullopt;
  }

  void read_tiles(const TiledElement& layer, Pixels offset) {
    const auto refuse = [&](const std::string& cause) {
      return layer.mistake("the layer \"" + layer.text("name") + "\" " + cause, "name");
    };
    const TiledElement& data = layer.child("data");
    const std::string encoding = lower_case(data.text("encoding") + layer.text("encoding"));
    if ((!encoding.empty() && encoding != "csv") || !data.children.empty() ||
        !layer.text("data").empty())
      throw refuse("is encoded. In Tiled, set the map's Tile Layer Format to CSV.");
    const std::vector<std::string> ids = split(data.content, ',');
    if (const std::size_t count = data.content.empty() ? 0 : ids.size();
        count != map_.tiles.size()) {
      throw refuse("has " + std::to_string(count) + " tiles, and the map has " +
                   std::to_string(map_.tiles.size()) + '.');
    }
    if (layer.number("width", map_.width) != map_.width) throw refuse("is not as wide as the map.");
    std::optional<Tile> layer_kind = tile_named(layer.text("name"));
    if (!layer_kind) layer_kind = tile_named(layer.class_name());
    const Pixels origin = offset + Pixels{layer.number("x"), layer.number("y")} * cell_;

    for (int i = 0; i < map_.width * map_.height; ++i) {
      const std::optional<std::uint32_t> id = parse_tile_id(ids[static_cast<std::size_t>(i)]);
      if (!id) throw refuse("holds something that is no tile's ID.");
      if ((*id & tile_bits) == 0) continue;
      const TiledTile& tile = tilesets_.tile(*id & tile_bits);
      std::optional<Tile> kind = tile_named(tile.class_name);
      const std::optional<std::string> marker = kind ? std::nullopt : marker_named(tile.class_name);
      if (!kind && !marker) kind = layer_kind;
      if (!kind && !marker) {
        throw refuse(
            "has tiles of no known kind. Name it walls, crates or floor, give its tiles such a "
            "class, or hide it.");
      }
      if (kind == Tile::floor) continue;

      const Cell own{i % map_.width, i / map_.width};
      const std::optional<Cell> cell = cell_holding(
          origin + Pixels{static_cast<double>(own.x), static_cast<double>(own.y)} * cell_ +
          middle_of_tile(tile, cell_, (*id & flipped_diagonally) != 0));
      if (!cell) {
        throw refuse("has a tile at " + std::to_string(own.x) + ", " + std::to_string(own.y) +
                     " that an offset moves outside the map.");
      }
      marker ? map_.markers.push_back({*marker, *cell}) : map_.set(*cell, *kind);
    }
  }

  void read_object(const TiledElement& object, Pixels offset) {
    if (!object.text("template").empty()) {
      throw object.mistake("an object comes from the template \"" + object.text("template") +
                               "\". Export the map with Tiled's option \"Detach templates\".",
                           "template");
    }
    const std::uint32_t id =
        object.attributes.contains("gid") ? object.tile_id("gid") & tile_bits : 0;
    const TiledTile* const tile = id != 0 ? &tilesets_.tile(id) : nullptr;

    // Its own class decides, then a class that its tile has and the game knows, and then its name.
    const std::string inherited = tile != nullptr ? tile->class_name : "";
    std::string name = object.class_name();
    if (name.empty()) {
      name =
          marker_named(inherited) || object.text("name").empty() ? inherited : object.text("name");
    }
    const auto refuse = [&](const std::string& cause) {
      return object.mistake("the object \"" + name + "\" " + cause);
    };
    const std::optional<std::string> marker = marker_named(name);
    if (!marker)
      throw refuse("is not a player, a gate or a blueprint. Give it such a class, or hide it.");

    const std::optional<Cell> cell =
        cell_holding(offset + Pixels{object.number("x"), object.number("y")} +
                     rotated(middle_of_object(object, tile), object.number("rotation")));
    if (!cell) throw refuse("is outside the map.");
    map_.markers.push_back({*marker, *cell});
  }

  const TiledElement& root_;
  const KnowsName& knows_;
  TileMap map_;
  /// The size of one.
  Pixels cell_;
  Tilesets tilesets_;
};

}  // namespace

TileMap parse_tiled_map(std::string_view text, const std::string& source, const KnowsName& knows) {
  const TiledElement root = parse_tiled_file(text, source);
  check_kind_of_map(root);
  return TiledReader(root, knows).read();
}

}  // namespace kit
