// Each case must give exactly one error, which holds the words after it.

#include <inlay/core.hpp>

#include <memory>

struct Position {
  float x, y;
};
struct Frozen {};

void misuse([[maybe_unused]] inlay::World& world, [[maybe_unused]] const inlay::World& seen,
            [[maybe_unused]] inlay::Entity entity) {
#if defined(CASE_POINTER_COMPONENT)  // error: not a pointer
  world.set(entity, &entity);
#elif defined(CASE_TYPE_SPAWNED_TWICE)     // error: names one twice
  world.spawn(Position{}, Position{});
#elif defined(CASE_MOVE_ONLY_COPIED)       // error: std::move
  std::unique_ptr<int> owner;
  world.spawn(owner);
#elif defined(CASE_MOVE_ONLY_IN_BULK)      // error: spawn_many copies
  world.spawn_many(2, std::unique_ptr<int>());
#elif defined(CASE_REFERENCE_TERM)         // error: Leave out any &
  world.query<Position&>().each([](Position&) {});
#elif defined(CASE_TERM_TWICE)             // error: only once
  world.query<Position, const Position>().each([](Position&, const Position&) {});
#elif defined(CASE_CALLBACK_TAKES_FILTER)  // error: nothing for With and Without
  world.query<Position, inlay::With<Frozen>>().each([](Position&, Frozen&) {});
#elif defined(CASE_CALLBACK_WRITES_CONST)  // error: const T& for const T
  world.query<const Position>().each([](Position&) {});
#elif defined(CASE_GENERIC_EACH)           // error: cannot be auto
  world.each([](auto&) {});
#elif defined(CASE_ENTITY_LAST)            // error: first parameter
  world.each([](Position&, inlay::Entity) {});
#elif defined(CASE_FILTER_PARAMETER)       // error: are not parameters
  world.each([](Position&, inlay::Without<Frozen>) {});
#elif defined(CASE_CONST_WORLD_EACH)       // error: only gives const components
  seen.each([](Position&) {});
#elif defined(CASE_CONST_WORLD_QUERY)      // error: only gives const components
  static_cast<void>(seen.query<Position>());
#elif defined(CASE_FOREIGN_LOOKUP)         // error: only looks up its own
  static_cast<void>(world.query<Position>().get<int>(entity));
#elif defined(CASE_EDIT_OF_CONST_TERM)     // error: without const
  world.query<const Position>().edit<Position>(entity);
#elif defined(CASE_BLOCKS_OF_TAGS)         // error: each_block hands out arrays
  world.query<Frozen>().each_block([](std::uint64_t, Frozen*) {});
#elif defined(CASE_OBSERVER_SIGNATURE)     // error: an observer takes
  world.on_add<Position>([](inlay::Entity) {});
#elif defined(CASE_ANY_OF_NOTHING)         // error: AnyOf takes one or more
  static_cast<void>(world.query<inlay::AnyOf<Frozen, inlay::AnyOf<Position>>>().count());
#elif defined(CASE_DROP_OF_STATE)          // error: on_drop is for a transient type
  world.on_drop<Position>([](inlay::World&, inlay::Entity, const Position&) {});
#endif
}
