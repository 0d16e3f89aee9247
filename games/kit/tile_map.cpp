#include "kit/tile_map.hpp"

namespace kit {

std::vector<Cell> TileMap::marked(std::string_view name) const {
  std::vector<Cell> cells;
  for (const Marker& marker : markers) {
    if (marker.name == name) cells.push_back(marker.cell);
  }
  return cells;
}

bool TileMap::is_clear(Position from, Position to) const {
  const int samples = static_cast<int>(4 * distance(from, to)) + 1;
  for (int i = 1; i < samples; ++i) {
    const float share = static_cast<float>(i) / static_cast<float>(samples);
    if (is_solid(cell_at({from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share})))
      return false;
  }
  return true;
}

Cell downhill(const TileMap& map, const std::vector<std::int32_t>& steps, Cell from) {
  const auto steps_at = [&](Cell cell) {
    return map.contains(cell) ? steps.at(map.offset(cell)) : Distances::unreachable;
  };
  Cell best = from;
  for (const Cell direction : directions) {
    if (steps_at(from + direction) < steps_at(best)) best = from + direction;
  }
  return best;
}

}  // namespace kit
