// Saves opened without the code of the game that wrote them, for tools.
#pragma once

#include <inlay/io/save.hpp>
#include <inlay/reflect/schema.hpp>

namespace inlay {

/// A world, and a schema made from the save's own description of its types. Properties, SQL,
/// hashes, diffs and saving all work on the two. Links can be read but not changed, so the world is
/// for reading.
struct OpenedSave {
  Schema schema;
  World world;
  /// As in "binary, compressed" or "JSON".
  std::string format;
  /// The game's own: see Upgrades.
  std::uint32_t version = 0;
};

Result<OpenedSave> open_save(const std::filesystem::path& path, const LoadOptions& options = {});
Result<OpenedSave> open_save_bytes(std::string_view bytes, const LoadOptions& options = {});

/// How much a world holds of one thing that a save would.
struct Holding {
  /// A type's name, or such as "links<Likes>", "events<Hit>" and "inlay::Name".
  std::string name;
  /// How many entities have it.
  std::size_t entities = 0;
  bool resource = false;
};

/// By name. It fails where saving would for want of a type.
Result<std::vector<Holding>> holdings(const World& world, const Schema& schema);

}  // namespace inlay
