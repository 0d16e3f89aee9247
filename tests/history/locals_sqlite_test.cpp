#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include "history/locals.hpp"
#include "io/town.hpp"

namespace saved_locals {
namespace {

TEST(SavedLocals, ComeBackFromSqliteWhoeverExportedThem) {
  const Folder folder;
  Game first;
  first.run(2);
  const auto opened = *inlay::open_save_bytes(*inlay::save_bytes(first.world, first.schema));
  inlay::export_sqlite(first.world, first.schema, folder / "game.sqlite").value();
  inlay::export_sqlite(opened.world, opened.schema, folder / "tool.sqlite").value();
  for (const char* file : {"game.sqlite", "tool.sqlite"}) {
    Game second;
    inlay::import_sqlite(second.world, second.schema, folder / file).value();
    EXPECT_EQ(second.hash(), first.hash()) << file;
  }
}

}  // namespace
}  // namespace saved_locals
