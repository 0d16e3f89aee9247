#include <inlay/core/detail/erased.hpp>

#include <algorithm>
#include <deque>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using namespace inlay::detail;
using inlay::Entity;
using inlay::World;
using Blocks = std::vector<std::uint32_t>;

Storage& storage_of(const World& world) { return Internals::storage(world); }

/// A type made at run time, whose value is an int.
struct RunTimeType {
  explicit RunTimeType(std::string text) : name(std::move(text)) {
    info.name = name;
    info.name_hash = hash_text(name);
    info.anchor = this;
    info.size = info.align = sizeof(int);
    info.copyable = info.bitwise = true;
    info.layout_hash = hash_layout(info);
  }

  Part part(int& value) const {
    return {&info, &value, [](void* place, std::size_t count, void* source) {
              std::fill_n(static_cast<int*>(place), count, *static_cast<int*>(source));
            }};
  }

  std::string name;
  TypeInfo info;
};

TEST(Erased, TypesHaveNoFixedLimit) {
  std::deque<RunTimeType> types;
  World world;
  const Entity entity = world.spawn();
  for (int i = 0; i < 3000; ++i) {
    add_value(storage_of(world), entity, types.emplace_back("T" + std::to_string(i)).part(i),
              "add");
  }
  World copy;
  copy.restore(world.snapshot());
  world.destroy(entity);
  EXPECT_EQ(columns_on(storage_of(copy), entity).size(), 3000U);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const ColumnHead& column = find_column(storage_of(copy), types[i].info);
    ASSERT_EQ(*static_cast<int*>(erased_value(column, entity.index())), static_cast<int>(i));
    ASSERT_EQ(count_values(find_column(storage_of(world), types[i].info)), 0U);
  }
}

TEST(Erased, SpawnsAndRemovesAsTheTypedCallsDo) {
  World world;
  int observed = 0;
  world.on_add<Health>([&](World&, Entity) { ++observed; });
  const Entity typed = world.spawn(Frozen{}, Health{1});
  Health health{2};
  Frozen frozen;
  const Part parts[] = {part_of(health), part_of(frozen)};
  const Entity erased = spawn_erased(storage_of(world), parts);
  EXPECT_EQ(erased.index(), typed.index() + 1);
  EXPECT_EQ(world.get<Health>(erased).points, 2);
  EXPECT_EQ(observed, 2);
  EXPECT_TRUE(remove_value(storage_of(world), erased, type_info<Frozen>));
  EXPECT_EQ(world.query<Frozen>().single(), typed);
}

TEST(Erased, DescribesColumnsAndEntities) {
  World world;
  const Entity entity = world.build("hero").with(Big{4}).with<Frozen>().spawn();
  Storage& storage = storage_of(world);
  const ColumnHead& big = ensure_column(storage, type_info<Big>);
  EXPECT_EQ(describe_entity(storage, entity), "entity 0v1 \"hero\"");
  EXPECT_TRUE(same_type(type_of(big), type_info<Big>));
  EXPECT_FALSE(same_type(type_of(big), type_info<Rare>));
  EXPECT_EQ(erased_value(big, entity.index()), &world.get<Big>(entity));
  EXPECT_NE(erased_value(find_column(storage, type_info<Frozen>), entity.index()), nullptr);
  EXPECT_EQ(blocks_of(big).lowest(), 0U);
  EXPECT_EQ(std::count(all_columns(storage).begin(), all_columns(storage).end(), &big), 1);
  EXPECT_GE(memory_of(storage, big), sizeof(Big));
}

TEST(Versions, ListTheBlocksWrittenSinceEachReadersBookmark) {
  World world;
  const Entities all = spawn_numbered(world, 5000);
  const ColumnHead* health = &find_column(storage_of(world), type_info<Health>);
  const auto changed = [&](const ColumnHead* column, Bookmark& bookmark) {
    Blocks blocks;
    changed_blocks(storage_of(world), column, bookmark, blocks);
    return blocks;
  };
  Bookmark eager;
  Bookmark lazy;
  Bookmark table;
  EXPECT_EQ(changed(health, eager).size(), 79U);
  changed(health, lazy);
  changed(nullptr, table);
  const inlay::Snapshot snapshot = world.snapshot();
  world.each([](const Health&) {});
  EXPECT_EQ(changed(health, eager), Blocks{});

  world.edit<Health>(all[4999]);
  EXPECT_EQ(changed(health, eager), Blocks{78});
  world.destroy(all[64]);
  EXPECT_EQ(changed(health, eager), Blocks{1});
  EXPECT_EQ(changed(health, lazy), (Blocks{1, 78}));
  EXPECT_EQ(changed(nullptr, table), Blocks{1});

  world.restore(snapshot);
  EXPECT_EQ(changed(health, eager), (Blocks{1, 78}));
  EXPECT_EQ(changed(nullptr, table), Blocks{1});

  Blocks ignored;
  EXPECT_TRUE(changed_blocks(storage_of(world), nullptr, table, ignored));
  EXPECT_FALSE(changed_blocks(storage_of(World()), nullptr, table, ignored));
}

TEST(Versions, ListRemovalsFromAPageThatHasBeenFreed) {
  World world;
  const Entities all = spawn_numbered(world, 100);
  const ColumnHead* health = &find_column(storage_of(world), type_info<Health>);
  const auto lists_first_block = [&](Bookmark& bookmark) {
    Blocks blocks;
    changed_blocks(storage_of(world), health, bookmark, blocks);
    return !blocks.empty() && blocks[0] == 0;
  };
  Bookmark eager;
  lists_first_block(eager);
  Bookmark lazy = eager;
  for (const Entity entity : all) world.remove<Health>(entity);
  world.shrink_to_fit();
  EXPECT_TRUE(lists_first_block(eager));
  EXPECT_FALSE(lists_first_block(eager));
  world.set(all[99], Health{1});
  EXPECT_TRUE(lists_first_block(lazy));
  EXPECT_FALSE(lists_first_block(eager));
}

TEST(Versions, TellWhenAResourceWasAddedEditedOrRemoved) {
  World world;
  const ColumnHead& column = ensure_column(storage_of(world), type_info<Score>);
  Bookmark bookmark;
  const auto changed = [&] { return resource_changed(storage_of(world), column, bookmark); };
  world.set_resource(Score{});
  EXPECT_TRUE(changed());
  EXPECT_EQ(world.resource<Score>().points, 0);
  EXPECT_FALSE(changed());
  world.edit_resource<Score>();
  EXPECT_TRUE(changed());
  world.remove_resource<Score>();
  EXPECT_TRUE(changed());
  EXPECT_FALSE(changed());
}

TEST(Import, BuildsAWorldThatAnotherAdoptsWithoutObserversOrCopies) {
  World built;
  Storage& storage = storage_of(built);
  const TypeInfo* const types[] = {&type_info<Health>, &type_info<Frozen>};
  KindRecord& kind = ensure_kind(storage, types);
  EXPECT_EQ(columns_of(kind).size(), 2U);
  std::array<std::uint32_t, 64> generations{};
  generations.fill(5);
  import_block(storage, 100, &kind, 0b1101, generations.data());
  import_values(storage, 100, 0b1101, copies_of(Health{7}));
  import_values(storage, 100, 0b0001, copies_of(Frozen{}));
  const Entity first = make_entity(6400, 5);
  built.emplace<Pinned>(first, 8);

  World world;
  world.spawn(Position{});
  std::string log;
  world.on_add<Health>([&](World&, Entity) { log += '+'; });
  world.on_reset([&](World&) { log += 'r'; });
  const auto query = world.query<Health>();
  adopt(world, std::make_unique<World>(std::move(built)));

  EXPECT_EQ(log, "r");
  EXPECT_EQ(world.size(), 3U);
  EXPECT_EQ(query.count(), 3U);
  EXPECT_EQ(world.query<Frozen>().single(), first);
  EXPECT_EQ(world.get<Pinned>(first).self, &world.get<Pinned>(first));
  EXPECT_EQ(world.spawn(Frozen{}, Health{}), make_entity(6401, 6));
  EXPECT_EQ(world.spawn(Position{}), make_entity(0, 1));
}

}  // namespace
