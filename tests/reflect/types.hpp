// A field of every kind that can be reflected.
#pragma once

#include <inlay/reflect.hpp>

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "relation/relations.hpp"

namespace game {

enum class Ore : std::int8_t { slag = -3, ice = 0, iron = 1, gold = 100 };

enum Layers : std::uint32_t { ground = 1, water = 2, sky = 1U << 31 };

struct Item {
  std::string name;
  std::uint8_t count = 1;
};

struct Tree {
  std::vector<Tree> branches;
  inlay::Entity owner;
};

/// No aggregate, like a math library's vector.
struct Vec2 {
  Vec2() = default;
  Vec2(float first, float second) : x(first), y(second) {}
  float x = 0, y = 0;
};

/// Its field is private, and always even.
class Even {
 public:
  static std::optional<Even> of(int value) {
    Even even;
    even.value_ = value;
    return value % 2 == 0 ? std::optional(even) : std::nullopt;
  }
  [[nodiscard]] int value() const { return value_; }

 private:
  int value_ = 0;
};

struct Everything {
  bool open = false;
  std::int64_t low = 0;
  std::uint64_t high = 0;
  double mass = 0;
  Ore ore = Ore::ice;
  Layers layers = ground;
  std::string title;
  inlay::Entity owner;
  Position position;
  std::int16_t grid[2][2] = {};
  std::array<float, 3> color{};
  std::vector<Item> items;
  std::vector<bool> flags;
  std::deque<int> queue;
  std::optional<Item> held;
  std::variant<int, std::string, Item> prize;
  std::pair<int, float> range;
  std::unordered_map<std::string, int> prices;
  std::map<std::pair<int, int>, Ore> seams;
  std::unordered_set<int> seen;
  Vec2 size;
  Even pairs;
};

inline inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Everything, Position, Tree, Frozen, Targets, Likes>();
  schema.add<Health>("Life").description("Dead at zero.");
  schema.add<Vec2>("vec2").field("x", &Vec2::x).field("y", &Vec2::y);
  schema.add<Even>("Even").as<int>([](const Even& even) { return even.value(); }, &Even::of);
  return schema;
}

}  // namespace game

/// The message of a result that failed.
template <class T>
std::string problem(const inlay::Result<T>& result) {
  return result ? "no problem" : result.error().what();
}
