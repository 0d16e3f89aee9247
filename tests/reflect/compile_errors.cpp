// Each case must give exactly one error, which holds the words after it. Those of the relation
// module are here too, to share the time that the headers take.

#include <inlay/reflect.hpp>

struct Position {
  float x, y;
};
struct Built {
  explicit Built(int) {}
  const int fixed = 0;
};
struct Referring {
  int& other;
};
struct Packed {
  int bits : 3;
};
struct Likes {};
enum class Code {};

template <>
struct inlay::Traits<Likes> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};

void misuse([[maybe_unused]] inlay::World& world, [[maybe_unused]] inlay::Schema& schema) {
#if defined(CASE_NOT_AN_AGGREGATE)  // error: inlay: a class that is described by hand needs a name
  schema.add<Built>();
#elif defined(CASE_REFERENCE_INSIDE)     // error: bit-fields or references
  schema.add<Referring>();
#elif defined(CASE_BIT_FIELD)            // error: bit-fields or references
  schema.add<Packed>();
#elif defined(CASE_UNNAMED_TEMPLATE)     // error: give this one a name
  schema.add<std::pair<int, int>>();
#elif defined(CASE_CONST_FIELD)          // error: Leave it out
  schema.add<Built>("Built").field("fixed", &Built::fixed);
#elif defined(CASE_RANGE_TOO_WIDE)       // error: 1 to 4096 values
  schema.add<Code>().range<0, 100'000>();
#elif defined(CASE_UNDECLARED_RELATION)  // error: declare the relation first
  inlay::link<Position>(world, {}, {});
#elif defined(CASE_VIA_TO_MANY)          // error: Via follows a ToOne relation
  static_cast<void>(world.query<inlay::Via<Likes, Position>>());
#elif defined(CASE_KEY_WITHOUT_HASH)     // error: a key is a type with std::hash
  const inlay::Index<Position> index(world);
#endif
}
