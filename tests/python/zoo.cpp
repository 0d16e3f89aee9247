// A model for the tests, with a type of every form.

#include <inlay/inlay.hpp>
#include <inlay/python.hpp>

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace zoo {

using inlay::Entity;

/// The flock demo has one of this name too.
struct Position {
  float x = 0, y = 0;
};
struct Velocity {
  float x = 1, y = 0;
};
struct Health {
  std::uint8_t points = 10;
  bool shielded = false;
};
struct Frozen {};

enum class Species : std::uint8_t { hen, fox, owl };
enum class Element : std::uint16_t { none = 0, fire = 1, frost = 2, storm = 4 };

struct Body {
  std::array<Position, 2> corners;
  Element element = Element::none;
  std::uint64_t serial = 0;
  Entity entity;
};

struct Diary {
  std::string title;
  int pages = 0;
  std::vector<Entity> friends;
  std::map<Entity, int> debts;
  std::set<Entity> rivals;
  std::optional<Entity> idol;
  std::variant<int, Entity> prize;
  std::map<std::pair<int, int>, Entity> tiles;
};

/// Described with `as`, and refuses a low end above the high one.
class Span {
 public:
  struct Ends {
    int low = 0, high = 0;
    Species owner = Species::hen;
  };
  Ends ends;
};
struct Timer {
  std::chrono::milliseconds left{0};
  Span span;
};

/// Too large to lie in arrays, with more weights than become columns.
struct Brain {
  std::array<float, 5000> weights{};
  double bias = 0;
};

/// It cannot be copied.
struct Unique {
  int number = 0;
  std::unique_ptr<int> skipped;
};

struct Undescribed {
  std::unique_ptr<int> value;
};

struct Likes {
  int much = 0;
};

/// What the observer has seen.
struct Census {
  std::int64_t points_added = 0;
};

struct Settings {
  std::uint16_t animals = 0;
  bool fails = false;
};

struct Summary {
  double sum_x = 0;
};

}  // namespace zoo

template <>
struct inlay::Traits<zoo::Likes> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};

namespace zoo {
namespace {

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Span>("Span").as<Span::Ends>([](const Span& span) { return span.ends; },
                                          [](Span::Ends ends) {
                                            return ends.low <= ends.high ? std::optional(Span{ends})
                                                                         : std::nullopt;
                                          });
  schema.add<Position, Velocity, Health, Frozen, Species, Body, Diary, Timer, Brain>();
  schema.add<Unique>().skip("skipped");
  schema.add<Undescribed, Likes, Census>();
  return schema;
}

inlay::World populate(const Settings& settings) {
  if (settings.fails) throw std::runtime_error("the set-up failed: \xff");
  inlay::World world;
  world.set_resource(Census{});
  world.on_add<Health>([](inlay::World& own, Entity entity) {
    own.edit_resource<Census>().points_added += own.get<Health>(entity).points;
  });
  for (int i = 0; i < settings.animals; ++i) {
    world.spawn(Position{static_cast<float>(i), 0}, Velocity{});
  }
  return world;
}

void move(inlay::Query<Position, const Velocity> all, inlay::Res<const inlay::Time> time) {
  all.par_each([dt = time->dt](Position& position, const Velocity& velocity) {
    if (velocity.x < 0) throw std::runtime_error("an animal walks backward.");
    position.x += velocity.x * dt;
  });
}

Summary summarise(const inlay::World& world) {
  Summary summary;
  world.each([&](const Position& position) { summary.sum_x += position.x; });
  return summary;
}

}  // namespace
}  // namespace zoo

PYBIND11_MODULE(zoo, module) {
  inlay::python::expose(module, {zoo::make_schema, zoo::populate, zoo::move, zoo::summarise, 0.5F});
}
