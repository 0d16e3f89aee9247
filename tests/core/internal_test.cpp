#include <algorithm>
#include <deque>

#include "core/components.hpp"
#include "core/internal/changes.hpp"
#include "core/internal/lifecycle.hpp"
#include "support/expect_error.hpp"

namespace {

using namespace inlay::detail;
using inlay::Entity;
using inlay::World;
using Blocks = std::vector<std::uint32_t>;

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

TEST(Internal, TypesHaveNoFixedLimit) {
  std::deque<RunTimeType> types;
  World world;
  const Entity entity = world.spawn();
  for (int i = 0; i < 3000; ++i) {
    add_value(world, entity, types.emplace_back("T" + std::to_string(i)).part(i), "add");
  }
  World copy;
  copy.restore(world.snapshot());
  world.destroy(entity);
  EXPECT_EQ(columns_on(copy, entity).size(), 3000U);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const ColumnView column = find_column(copy, types[i].info);
    ASSERT_EQ(*static_cast<int*>(column.find(entity)), static_cast<int>(i));
    ASSERT_EQ(find_column(world, types[i].info).count(), 0U);
  }
}

TEST(Internal, SpawnsAndRemovesAsTheTypedCallsDo) {
  World world;
  int observed = 0;
  world.on_add<Health>([&](World&, Entity) { ++observed; });
  const Entity typed = world.spawn(Frozen{}, Health{1});
  Health health{2};
  Frozen frozen;
  const Part parts[] = {part_of(health), part_of(frozen)};
  Entity erased;
  spawn_parts(world, parts, {&erased, 1});
  EXPECT_EQ(erased.index(), typed.index() + 1);
  EXPECT_EQ(world.get<Health>(erased).points, 2);
  EXPECT_EQ(observed, 2);
  EXPECT_TRUE(remove_value(world, erased, type_info<Frozen>));
  EXPECT_EQ(world.query<Frozen>().single(), typed);
}

TEST(Internal, DescribesColumnsAndEntities) {
  World world;
  const Entity entity = world.build("hero").with(Big{4}).with<Frozen>().spawn();
  const ColumnView big = ensure_column(world, type_info<Big>);
  EXPECT_EQ(describe_entity(world, entity), "entity 0v1 \"hero\"");
  EXPECT_TRUE(same_type(big.type(), type_info<Big>));
  EXPECT_FALSE(same_type(big.type(), type_info<Rare>));
  EXPECT_EQ(big.find(entity), &world.get<Big>(entity));
  EXPECT_EQ(big.array(0), nullptr);
  EXPECT_TRUE(find_column(world, type_info<Frozen>).contains(entity));
  EXPECT_EQ(big.blocks(), Blocks{0});
  EXPECT_EQ(std::ranges::count(all_columns(world), big), 1);
  EXPECT_GE(big.memory(), sizeof(Big));
  EXPECT_EQ(entity_block(world, 0).entity(0), entity);
  EXPECT_EQ(entity_block(world, 1'000'000).alive | big.present(1'000'000), 0U);
}

TEST(LifecycleHooks, HearWhatTheyAskedForUntilTheyAreDestroyed) {
  World world;
  const inlay::Snapshot snapshot = world.snapshot();
  std::string log;
  std::optional<LifecycleHook> hook;
  hook.emplace(world, std::initializer_list<LifecycleEvent::Kind>{LifecycleEvent::world_reset},
               [&](const LifecycleEvent& event) { log += event.same_entities ? 'r' : 'l'; });
  World moved = std::move(world);
  moved.restore(snapshot);
  adopt(moved, std::make_unique<World>());
  moved.shrink_to_fit();
  hook.reset();
  moved.restore(snapshot);
  EXPECT_EQ(log, "rl");
}

TEST(LifecycleHooks, AllHearOfAResetThoughOneThrows) {
  World world;
  int heard = 0;
  const auto throws = [&](const LifecycleEvent&) {
    ++heard;
    fail("no");
  };
  const LifecycleHook first(world, {LifecycleEvent::world_reset}, throws);
  const LifecycleHook second(world, {LifecycleEvent::world_reset}, throws);
  EXPECT_THROW(world.restore(world.snapshot()), inlay::Error);
  EXPECT_EQ(heard, 2);
}

TEST(Versions, ListTheBlocksWrittenSinceEachReadersCursor) {
  World world;
  const Entities all = spawn_numbered(world, 5000);
  const ColumnView health = find_column(world, type_info<Health>);
  const auto changed = [&](ColumnView column, ChangeCursor& cursor) {
    Blocks blocks;
    column ? column.changed_blocks(cursor, blocks) : changed_entity_blocks(world, cursor, blocks);
    return blocks;
  };
  ChangeCursor eager;
  ChangeCursor lazy;
  ChangeCursor table;
  EXPECT_EQ(changed(health, eager).size(), 79U);
  changed(health, lazy);
  changed({}, table);
  const inlay::Snapshot snapshot = world.snapshot();
  world.each([](const Health&) {});
  EXPECT_EQ(changed(health, eager), Blocks{});

  world.edit<Health>(all[4999]);
  EXPECT_EQ(changed(health, eager), Blocks{78});
  world.destroy(all[64]);
  EXPECT_EQ(changed(health, eager), Blocks{1});
  EXPECT_EQ(changed(health, lazy), (Blocks{1, 78}));
  EXPECT_EQ(changed({}, table), Blocks{1});

  world.restore(snapshot);
  EXPECT_EQ(changed(health, eager), (Blocks{1, 78}));
  EXPECT_EQ(changed({}, table), Blocks{1});

  Blocks ignored;
  EXPECT_TRUE(changed_entity_blocks(world, table, ignored));
  EXPECT_FALSE(changed_entity_blocks(World(), table, ignored));
}

TEST(Versions, ListRemovalsFromAPageThatHasBeenFreed) {
  World world;
  const Entities all = spawn_numbered(world, 100);
  const ColumnView health = find_column(world, type_info<Health>);
  const auto lists_first_block = [&](ChangeCursor& cursor) {
    Blocks blocks;
    health.changed_blocks(cursor, blocks);
    return !blocks.empty() && blocks[0] == 0;
  };
  ChangeCursor eager;
  lists_first_block(eager);
  ChangeCursor lazy = eager;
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
  const ColumnView column = ensure_column(world, type_info<Score>);
  ChangeCursor cursor;
  const auto changed = [&] { return column.resource_changed(cursor); };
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
  const TypeInfo* const types[] = {&type_info<Health>, &type_info<Frozen>};
  const KindView kind = ensure_kind(built, types);
  EXPECT_EQ(columns_of(kind).size(), 2U);
  std::array<std::uint32_t, 64> generations{};
  generations.fill(5);
  import_block(built, 100, kind, 0b1101, generations.data());
  import_values(built, 100, 0b1101, copies_of(Health{7}));
  import_values(built, 100, 0b0001, copies_of(Frozen{}));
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
