// A model that uses all that can cross from one rank to another: children, names, strings, handles,
// change marks, disabled entities, births, deaths, near and far messages, Locals and a game state.
#pragma once

#include <inlay/mpi.hpp>

#include <string>
#include <vector>

namespace colony {

struct Place {
  float x = 0, y = 0, z = 0;
};
using Room = inlay::Space<Place>;

struct Ant {
  double food = 0;
  /// Any ant at all, near or far, alive or not.
  inlay::GlobalId pen_friend;
  inlay::Entity sack;
};
struct Sack {
  std::vector<std::string> notes;
};
struct Scent {
  double strength = 0;
};
struct Letter {
  std::string text;
};
struct Totals {
  double food = 0;
  std::int64_t ants = 0;
};
/// A relation, which no distributed world may use.
struct Follows {};
enum class Season { summer, winter };

enum class Layout { periodic, walled, endless, flat, by_id };

struct Settings {
  Layout layout = Layout::periodic;
  std::size_t threads = 1;
  double max_imbalance = 1.1;
  std::uint64_t ants = 120;
};

inlay::Schema make_schema();

/// One rank's part.
struct Colony {
  Colony(MPI_Comm ranks, const Settings& settings, inlay::Schema types = make_schema());

  void populate();
  void run(int ticks);

  Settings settings;
  inlay::Schema schema;
  inlay::Schedule rules;
  inlay::World world;
  inlay::mpi::Domain domain;
};

}  // namespace colony

template <>
struct inlay::Traits<colony::Follows> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
