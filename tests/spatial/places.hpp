// The components that the spatial tests share.
#pragma once

#include <inlay/inlay.hpp>

#include <gmock/gmock.h>

#include <vector>

#include "support/expect_error.hpp"

using inlay::Entity;
using inlay::Grid;
using inlay::GridSpace;
using inlay::Neighbours;
using inlay::Query;
using inlay::Space;
using inlay::With;
using inlay::World;
using testing::ElementsAre;
using Entities = std::vector<Entity>;

struct Place {
  double x = 0, y = 0;
  friend bool operator==(const Place&, const Place&) = default;
};

struct Tile {
  int x = 0, y = 0;
  friend auto operator<=>(const Tile&, const Tile&) = default;
};

struct Mass {
  double kilograms = 0;
};

struct Prey {};

/// A search's callback that lists the handles.
inline auto into(Entities& list) {
  return [&list]<class... Values>(Entity entity, const Values&...) { list.push_back(entity); };
}

template <class Search, class Position>
Entities within(const Search& search, const Position& centre, double radius) {
  Entities found;
  search.within(centre, radius, into(found));
  return found;
}

template <class Search, class Position>
Entities around(const Search& grid, const Position& centre, inlay::Neighbourhood neighbourhood) {
  Entities found;
  grid.around(centre, neighbourhood, into(found));
  return found;
}
