// One type for each way that the core stores or treats a value. They are global, so that messages
// spell them as they stand here.
#pragma once

#include <inlay/core.hpp>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Position {
  float x = 0, y = 0;
  bool operator==(const Position&) const = default;
};
struct Velocity {
  float x = 0, y = 0;
};
struct Health {
  int points;
};
struct Score {
  int points;
};
struct Frozen {};
struct Player {};
/// As many distinct types as a test needs.
template <int Number>
struct Numbered {
  int value;
};

/// Indirect because of its size.
struct Big {
  int points = 0;
  std::array<char, 500> rest{};
};
/// Indirect by its trait.
struct Rare {
  int points;
};
struct Mesh {
  int points;
};
struct Body {
  int points;
};
struct MoveOnly {
  std::unique_ptr<int> value;
};
struct Pinned {
  explicit Pinned(int value) : points(value) {}
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  int points;
  const Pinned* self = this;
};
/// Claims to be copyable, though its copy would not compile.
struct Inventory {
  std::vector<std::unique_ptr<int>> items;
};

/// Holds a share of `token`, whose use count then tells how many of these exist.
template <std::size_t Padding>
struct Sharer {
  std::shared_ptr<int> token;
  std::array<char, Padding> rest{};
};
using Owner = Sharer<8>;
using BigOwner = Sharer<300>;

class Census {
 public:
  [[nodiscard]] Owner owner() const { return {token_}; }
  [[nodiscard]] BigOwner big_owner() const { return {token_}; }
  [[nodiscard]] long living() const { return token_.use_count() - 1; }

 private:
  std::shared_ptr<int> token_ = std::make_shared<int>();
};

struct Explosion : std::runtime_error {
  Explosion() : std::runtime_error("explosion") {}
};

/// Copying or moving it throws once `*fuse` earlier copies have been made.
struct Bomb {
  explicit Bomb(int& copies_left) : fuse(&copies_left) {}
  Bomb(const Bomb& other) : fuse(other.fuse) {
    if ((*fuse)-- == 0) throw Explosion();
  }
  Bomb& operator=(const Bomb&) = default;
  int* fuse;
};

template <>
struct inlay::Traits<Rare> {
  static constexpr bool indirect = true;
};
template <>
struct inlay::Traits<Mesh> {
  static constexpr bool transient = true;
};
template <>
struct inlay::Traits<Body> {
  static constexpr bool aliased = true;
};
template <>
struct inlay::Traits<Inventory> {
  static constexpr bool copyable = false;
};

using Entities = std::vector<inlay::Entity>;

/// Spawns `count` entities with a Health of 0, 1, 2 and so on.
inline Entities spawn_numbered(inlay::World& world, int count) {
  Entities all;
  all.reserve(static_cast<std::size_t>(count));
  for (int number = 0; number < count; ++number) all.push_back(world.spawn(Health{number}));
  return all;
}
