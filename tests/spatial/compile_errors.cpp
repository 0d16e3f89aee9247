// Each case must give exactly one error, which holds the words after it.

#include <inlay/spatial.hpp>

#include <string>

struct Place {
  float x, y;
};
struct Pose {
  float east, north, angle;
};
struct Label {
  std::string text;
};

void misuse([[maybe_unused]] inlay::World& world) {
  using namespace inlay;
#if defined(CASE_NO_COORDINATES)  // error: give its Traits a function `coordinates`
  const Space<Pose> space;
#elif defined(CASE_OWNS_MEMORY)               // error: they cannot own memory
  const Neighbours<Place, Label> search(world);
#elif defined(CASE_WRITES_COPY)               // error: a search's callback takes
  Neighbours<Place>(world).within({}, 1, [](Place&) {});
#elif defined(CASE_WRITES_IN_GRID)            // error: a search's callback takes
  Grid<Place, Label>(world).at({}, [](const Place&, Label&) {});
#elif defined(CASE_STOPS_EARLY)               // error: cannot stop the search
  Neighbours<Place>(world).within({}, 1, [](const Place&) { return false; });
#elif defined(CASE_PAIR_WITHOUT_HANDLES)      // error: the callback of pairs takes
  Neighbours<Place>(world).pairs(1, [](const Place&, const Place&) {});
#elif defined(CASE_RADIUS_BEFORE_COUNT)       // error: deleted
  Neighbours<Place>(world).nearest({}, 7.5, 1, [](const Place&) {});
#elif defined(CASE_CHANGED_OUTSIDE_A_SYSTEM)  // error: belong in a system
  const Grid<Place, Changed<Place>> grid(world);
#elif defined(CASE_WRITES_GHOST)              // error: ghosts are read-only
  world.each([](Place&, const distributed::Ghost*) {});
#elif defined(CASE_TRACKS_GHOST)              // error: say nothing of its original
  static_cast<void>(sizeof(Query<const Place, const distributed::Ghost*, Changed<Place>>));
#endif
}
