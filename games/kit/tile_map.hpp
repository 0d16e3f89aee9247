// A level of square tiles. Distances are in tiles, so the middle of the first is at (0.5, 0.5).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace kit {

struct Position {
  float x = 0, y = 0;
};

struct Cell {
  std::int32_t x = 0, y = 0;

  friend Cell operator+(Cell cell, Cell step) { return {cell.x + step.x, cell.y + step.y}; }
  friend bool operator==(Cell, Cell) = default;
};

inline constexpr std::array<Cell, 4> directions{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

/// A position that is NaN or huge, as the inspector can make it, is in a cell far outside any map.
inline Cell cell_at(Position p) {
  const auto whole = [](float x) {
    return static_cast<int>(std::abs(x) < 1e9F ? std::floor(x) : -1e9F);
  };
  return {whole(p.x), whole(p.y)};
}
inline Position middle_of(Cell cell) {
  return {static_cast<float>(cell.x) + 0.5F, static_cast<float>(cell.y) + 0.5F};
}
inline float distance(Position a, Position b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/// A search this wide finds all that `distance` puts within `reach`. The two round differently,
/// since inlay::Neighbours measures in doubles.
inline double search_radius(float reach) { return 1.001 * static_cast<double>(reach); }

enum class Tile : std::uint8_t {
  floor,
  wall,
  crate,
  /// Floor with something on it, which can be walked off but not onto.
  occupied,
};

/// A place that the map gives a name: "player", "gate", "maybe crate", or a blueprint's.
struct Marker {
  std::string name;
  Cell cell;
};

/// A resource.
struct TileMap {
  static constexpr int longest_side = 256;

  std::int32_t width = 0, height = 0;
  /// Row after row.
  std::vector<Tile> tiles;
  /// Players' starts come in the players' order.
  std::vector<Marker> markers;

  /// Only an edit in the inspector can make it false.
  [[nodiscard]] bool is_valid() const {
    return width > 0 && height > 0 && offset({0, height}) == tiles.size();
  }

  [[nodiscard]] bool contains(Cell cell) const {
    return cell.x >= 0 && cell.x < width && cell.y >= 0 && cell.y < height &&
           offset(cell) < tiles.size();
  }
  [[nodiscard]] std::size_t offset(Cell cell) const {
    return static_cast<std::size_t>(cell.y) * static_cast<std::size_t>(width) +
           static_cast<std::size_t>(cell.x);
  }

  /// All that is outside is wall.
  [[nodiscard]] Tile at(Cell cell) const {
    return contains(cell) ? tiles.at(offset(cell)) : Tile::wall;
  }
  [[nodiscard]] bool is_solid(Cell cell) const {
    return at(cell) == Tile::wall || at(cell) == Tile::crate;
  }
  void set(Cell cell, Tile tile) { tiles.at(offset(cell)) = tile; }

  [[nodiscard]] std::vector<Cell> marked(std::string_view name) const;

  /// Whether nothing solid lies on the straight way.
  [[nodiscard]] bool is_clear(Position from, Position to) const;
};

/// How many steps each cell is from the nearest of some others.
struct Distances {
  static constexpr std::int32_t unreachable = INT32_MAX;

  /// Spreads from `starts` to each neighbour that `may_enter(cell, steps)` accepts.
  template <class MayEnter>
  Distances(const TileMap& map, std::vector<Cell> starts, MayEnter may_enter)
      : steps(map.tiles.size(), unreachable), nearest_first(std::move(starts)) {
    std::erase_if(nearest_first, [&](Cell start) { return !map.contains(start); });
    for (const Cell start : nearest_first) steps[map.offset(start)] = 0;
    for (std::size_t i = 0; i < nearest_first.size(); ++i) {
      const std::int32_t count = steps[map.offset(nearest_first[i])] + 1;
      for (const Cell direction : directions) {
        const Cell next = nearest_first[i] + direction;
        if (!map.contains(next) || steps[map.offset(next)] != unreachable ||
            !may_enter(next, count))
          continue;
        steps[map.offset(next)] = count;
        nearest_first.push_back(next);
      }
    }
  }

  /// By TileMap::offset.
  std::vector<std::int32_t> steps;
  /// Every cell that was reached.
  std::vector<Cell> nearest_first;
};

/// The neighbour with the fewest `steps`, or the cell itself if none has fewer.
[[nodiscard]] Cell downhill(const TileMap& map, const std::vector<std::int32_t>& steps, Cell from);

}  // namespace kit
