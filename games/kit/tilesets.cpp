#include "kit/tilesets.hpp"

#include <inlay/io/text.hpp>

#include <algorithm>
#include <utility>

#include "kit/map_file.hpp"

namespace kit {
namespace {

Pixels object_alignment(const TiledElement& tileset) {
  static const std::map<std::string, Pixels> known{{"topleft", {0, 0}},
                                                   {"top", {0.5, 0}},
                                                   {"topright", {1, 0}},
                                                   {"left", {0, 0.5}},
                                                   {"center", {0.5, 0.5}},
                                                   {"right", {1, 0.5}},
                                                   {"bottomleft", {0, 1}},
                                                   {"bottom", {0.5, 1}},
                                                   {"bottomright", {1, 1}},
                                                   {"unspecified", {0, 1}},
                                                   {"", {0, 1}}};
  const std::string name = tileset.text("objectalignment");
  if (const auto found = known.find(lower_case(name)); found != known.end()) return found->second;
  throw tileset.mistake('"' + name + "\" is not an object alignment.", "objectalignment");
}

Pixels size_in(const TiledElement& element, const std::string& prefix, Pixels otherwise) {
  const Pixels size{element.number(prefix + "width"), element.number(prefix + "height")};
  return {size.x > 0 ? size.x : otherwise.x, size.y > 0 ? size.y : otherwise.y};
}

}  // namespace

Pixels TiledTile::scale_in(Pixels box) const {
  const Pixels scale = box / size;
  const double least = std::min(scale.x, scale.y);
  return keeps_aspect ? Pixels{least, least} : scale;
}

Tilesets::Tilesets(const TiledElement& map, Pixels cell) {
  TiledTile plain;
  plain.size = cell;
  tilesets_[0].plain = plain;
  for (const TiledElement& element : map.children) {
    if (element.tag != "tileset") continue;
    if (!tilesets_.emplace(element.tile_id("firstgid"), Tileset{&element, plain}).second)
      throw element.mistake("each tileset needs a firstgid of its own, from 1.", "firstgid");
  }
}

const TiledTile& Tilesets::tile(std::uint32_t id) {
  auto& [first, tileset] = *std::prev(tilesets_.upper_bound(id));
  if (const TiledElement* const element = std::exchange(tileset.unread, nullptr)) {
    element->text("source").empty() ? read(*element, tileset) : read_file(*element, tileset);
  }
  const auto found = tileset.listed.find(id - first);
  return found != tileset.listed.end() ? found->second : tileset.plain;
}

void Tilesets::read_file(const TiledElement& reference, Tileset& tileset) {
  namespace fs = std::filesystem;
  const std::string name = reference.text("source");
  const auto refuse = [&](const std::string& cause) {
    return reference.mistake("the tileset \"" + name + "\" " + cause, "source");
  };
  const fs::path path =
      fs::path(*reference.source).parent_path() / std::u8string(name.begin(), name.end());
  const std::u8string shown = path.u8string();
  const std::string source(shown.begin(), shown.end());

  // This fails for a pipe or a device too, which might never end.
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  if (error) {
    throw refuse("is not a file at " + source +
                 ". Put it there, or export the map with Tiled's option \"Embed tilesets\".");
  }
  if (size > bytes_left_) throw refuse("takes the map's tilesets past the limit of 16 MiB.");
  bytes_left_ -= size;
  const inlay::Result<std::string> text = inlay::read_text(path, most_bytes);
  if (!text) throw refuse(std::string("cannot be read: ") + text.error().what());

  const TiledElement root = parse_tiled_file(*text, source);
  if (root.tag != "tileset" && (!root.tag.empty() || !root.attributes.contains("tilewidth")))
    throw refuse("is a file that holds no tileset.");
  read(root, tileset);
}

void Tilesets::read(const TiledElement& element, Tileset& tileset) {
  TiledTile& plain = tileset.plain;
  const TiledElement& offset = element.child("tileoffset");
  plain.size = size_in(element, "tile", plain.size);
  plain.offset = {offset.number("x"), offset.number("y")};
  plain.alignment = object_alignment(element);
  plain.fills_cell = lower_case(element.text("tilerendersize")) == "grid";
  plain.keeps_aspect = lower_case(element.text("fillmode")) == "preserve-aspect-fit";
  for (const TiledElement& each : element.children) {
    if (each.tag != "tile") continue;
    TiledTile tile = plain;
    tile.class_name = each.class_name();
    // In a collection of images, a tile is the whole of its own image or a part of it.
    const Pixels image = size_in(each.child("image"), "", size_in(each, "image", plain.size));
    tile.size = size_in(each, "", image);
    if (!tileset.listed.emplace(each.tile_id("id"), tile).second)
      throw each.mistake("the tile " + each.text("id") + " is given twice.");
  }
}

}  // namespace kit
