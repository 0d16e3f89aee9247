// Takes a world through every format, for the tests of what can be a field.
#pragma once

#include <gmock/gmock.h>
#include <inlay/history/diff.hpp>
#include <inlay/history/hash.hpp>
#include <inlay/io.hpp>
#include <inlay/reflect.hpp>

#include "io/town.hpp"
#include "sql/answers.hpp"
#include "support/expect_error.hpp"

inline std::string text_at(const inlay::World& world, const inlay::Schema& schema,
                           inlay::Entity entity, std::string_view path) {
  return property(world, schema, entity, path).value().text().value();
}

/// Binary, JSON and SQLite saves, a partial save and text must all give back the same world.
/// `check(copy)` looks at each copy through its C++ types.
template <class Check>
void expect_round_trips(const inlay::World& world, const inlay::Schema& schema,
                        inlay::Entity entity, Check check) {
  const Folder folder;
  for (const std::string name : {"world.inlay", "world.json", "world.sqlite"}) {
    SCOPED_TRACE(name);
    inlay::World copy;
    if (name.ends_with("sqlite")) {
      export_sqlite(world, schema, folder / name).value();
      import_sqlite(copy, schema, folder / name).value();
    } else {
      save(world, schema, folder / name).value();
      load(copy, schema, folder / name).value();
    }
    for (const inlay::Type* type : components(world, schema, entity)) {
      const std::string text = text_at(world, schema, entity, type->name());
      EXPECT_EQ(text_at(copy, schema, entity, type->name()), text);
      property(copy, schema, entity, type->name())->set_text(text).value();
    }
    EXPECT_EQ(hash(copy, schema), hash(world, schema));
    EXPECT_THAT(diff(copy, world, schema).value(), testing::IsEmpty());
    check(copy);
  }
  inlay::SaveOptions one;
  one.only = std::vector{entity};
  inlay::World merged;
  merge_bytes(merged, schema, save_bytes(world, schema, one).value()).value();
  check(merged);
}
