// What a world holds, in the terms of a save, for tools to show.

#include <inlay/io/opened_save.hpp>

#include "io/internal/tables.hpp"

namespace inlay {

using namespace detail;

Result<std::vector<Holding>> holdings(const World& world, const Schema& schema) {
  const Result<Contents> contents = contents_of(world, registry_of(schema), true);
  if (!contents) return contents.error();
  std::vector<Holding> found;
  for (const Table& table : contents->tables) {
    found.push_back({table.name, table.column.count(), table.column.resource() != nullptr});
  }
  return found;
}

}  // namespace inlay
