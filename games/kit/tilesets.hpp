// The tilesets of a Tiled map, which give each tile its class and say where it is drawn.
#pragma once

#include "kit/tiled_file.hpp"

namespace kit {

/// A point or a size, in pixels. Down is positive.
struct Pixels {
  double x = 0, y = 0;

  friend Pixels operator+(Pixels left, Pixels right) {
    return {left.x + right.x, left.y + right.y};
  }
  friend Pixels operator-(Pixels left, Pixels right) {
    return {left.x - right.x, left.y - right.y};
  }
  friend Pixels operator*(Pixels left, Pixels right) {
    return {left.x * right.x, left.y * right.y};
  }
  friend Pixels operator/(Pixels left, Pixels right) {
    return {left.x / right.x, left.y / right.y};
  }
};

struct TiledTile {
  std::string class_name;
  /// Of its image.
  Pixels size;
  /// The tileset's drawing offset, which is scaled with the image.
  Pixels offset;
  /// Which point of a tile object its position names, from {0, 0} at its top left to {1, 1}.
  Pixels alignment{0, 1};
  /// Whether a tile layer draws it at the size of the map's cells.
  bool fills_cell = false;
  /// Whether it keeps its proportions when it is drawn at another size.
  bool keeps_aspect = false;

  /// How much its image is scaled by, to be drawn in a box of this size.
  [[nodiscard]] Pixels scale_in(Pixels box) const;
};

class Tilesets {
 public:
  /// How much the files of one map's tilesets may hold together.
  static constexpr std::uint64_t most_bytes = 16 << 20;

  /// `map` must outlive it. `cell` is the size of a tile whose tileset gives none.
  Tilesets(const TiledElement& map, Pixels cell);

  /// Takes a global tile ID, without the bits that flip it. A tileset in a file of its own is read
  /// when one of its tiles is first asked for.
  [[nodiscard]] const TiledTile& tile(std::uint32_t id);

 private:
  struct Tileset {
    /// The map's element for it, until it has been read.
    const TiledElement* unread = nullptr;
    /// For each tile that it does not list.
    TiledTile plain = {};
    std::map<std::uint32_t, TiledTile> listed = {};
  };

  void read_file(const TiledElement& reference, Tileset& tileset);
  static void read(const TiledElement& element, Tileset& tileset);

  /// By first ID. An entry at zero takes the tiles of no tileset.
  std::map<std::uint32_t, Tileset> tilesets_;
  std::uint64_t bytes_left_ = most_bytes;
};

}  // namespace kit
