// What a world holds, in the terms of a save, for tools to show.

#include <inlay/io/opened_save.hpp>

#include "io/tables.hpp"

namespace inlay {

using namespace detail;

Result<std::vector<Holding>> holdings(const World& world, const Schema& schema) {
  const Storage& storage = Internals::storage(world);
  const Result<Contents> contents = contents_of(storage, registry_of(schema), true);
  if (!contents) return contents.error();
  std::vector<Holding> found;
  for (const Table& table : contents->tables) {
    found.push_back({table.name, count_values(*table.column), table.column->resource != nullptr});
  }
  return found;
}

}  // namespace inlay
