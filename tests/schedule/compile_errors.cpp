// Each case must give exactly one error, which holds the words after it.

#include <inlay/schedule.hpp>

struct Position {
  float x, y;
};

void misuse([[maybe_unused]] inlay::World& world, [[maybe_unused]] inlay::Schedule& schedule) {
#if defined(CASE_COMPONENT_PARAMETER)  // error: Components go in a Query
  schedule.add("a", [](Position&) {});
#elif defined(CASE_COMMANDS_BY_VALUE)          // error: Commands&
  schedule.add("a", [](inlay::Commands) {});
#elif defined(CASE_GENERIC_SYSTEM)             // error: none of them is auto
  schedule.add("a", [](auto) {});
#elif defined(CASE_CONDITION_WRITES)           // error: only reads
  schedule.add("a", [] {}).run_if([](inlay::Res<Position>) { return true; });
#elif defined(CASE_CONDITION_RETURNS_NOTHING)  // error: returns bool
  schedule.add("a", [] {}).run_if([] {});
#elif defined(CASE_CHANGED_OUTSIDE_A_SYSTEM)   // error: use a Tracker
  static_cast<void>(world.query<inlay::Changed<Position>>());
#elif defined(CASE_MUTABLE_PAR_EACH)           // error: cannot be mutable
  world.query<Position>().par_each([count = 0](Position&) mutable { ++count; });
#elif defined(CASE_FOLD_WITHOUT_RESULT)        // error: the result so far
  static_cast<void>(world.query<Position>().par_reduce(
      0, [](Position&) { return 1; }, [](int a, int b) { return a + b; }));
#elif defined(CASE_POINTER_EVENT)              // error: an event is a movable type
  world.send(&world);
#elif defined(CASE_ANSWER_WITHOUT_REPLY)       // error: inlay::grant()
  schedule.add("a", inlay::answer<inlay::Kill>([](inlay::World&) {}));
#elif defined(CASE_CONST_LOCAL)                // error: a Local's type has a default constructor
  schedule.add("a", [](inlay::Local<const int>) {});
#elif defined(CASE_STATE_THAT_IS_NO_ENUM)      // error: a game state is a value of an enum
  schedule.add("a", [] {}).on_enter(3);
#endif
}
