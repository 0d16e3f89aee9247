// Flock on MPI ranks, whose sides are in ranks.cpp, and packing the birds that migrate.

#include <inlay/io/shard.hpp>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "flock/flock.hpp"
#include "harness/catalog.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

void run_on_ranks(Trial& trial, int ranks, const char* figure_name) {
  // Open MPI's settings: any user may run it, on any number of cores, and it stays on this machine.
  std::istringstream output(output_of(
      {"env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
       "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=^tcp",
       "OMPI_MCA_oob_tcp_if_include=lo", BENCH_MPIEXEC, "-n", std::to_string(ranks), BENCH_RANKS,
       figure_name, std::to_string(trial.entities()), trial.quick() ? "1" : "5"}));
  double figure = 0;
  std::uint64_t hash = 0;
  if (!(output >> figure >> hash)) throw std::runtime_error("bench_ranks printed no result");
  trial.record(figure);
  trial.check(hash);
}

struct PackedBird {
  inlay::GlobalId id;
  flock::Position position;
  flock::Heading heading;
};

/// What a program that knows its components would write.
class PackerByHand {
 public:
  explicit PackerByHand(inlay::World& world) : world_(world) {}

  void pack(std::span<const inlay::Entity> birds, std::string& out) const {
    out.resize(birds.size() * sizeof(PackedBird));
    char* next = out.data();
    for (const inlay::Entity bird : birds) {
      const PackedBird packed{world_.get<inlay::GlobalId>(bird), world_.get<flock::Position>(bird),
                              world_.get<flock::Heading>(bird)};
      std::memcpy(next, &packed, sizeof packed);
      next += sizeof packed;
    }
  }

  void erase(std::span<const inlay::Entity> birds) {
    for (const inlay::Entity bird : birds) world_.destroy(bird);
  }

  void unpack(std::string_view bytes) {
    for (PackedBird bird; !bytes.empty(); bytes.remove_prefix(sizeof bird)) {
      std::memcpy(&bird, bytes.data(), sizeof bird);
      world_.spawn(bird.id, bird.position, bird.heading);
    }
  }

 private:
  inlay::World& world_;
};

class PackerOfInlay {
 public:
  explicit PackerOfInlay(inlay::World& world) : shard_(world, flock::schema()) {}

  void pack(std::span<const inlay::Entity> birds, std::string& out) {
    shard_.pack(birds, out).value();
  }
  void erase(std::span<const inlay::Entity> birds) { shard_.erase(birds); }
  void unpack(std::string_view bytes) { shard_.unpack(bytes).value(); }

 private:
  inlay::distributed::Shard shard_;
};

/// Each pass takes another thousand birds from all over the world, as those at a boundary are.
template <class Packer, bool TimesWholeMove>
void migrate(Trial& trial) {
  constexpr std::size_t passes = 20;
  const std::size_t count = std::min<std::size_t>(1000, trial.entities());
  inlay::World world = flock::new_flock({static_cast<std::uint32_t>(trial.entities())});
  Packer packer(world);
  inlay::Random random{1};
  std::string bytes;
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < passes; ++pass) {
      std::vector<inlay::Entity> birds = world.query<inlay::With<inlay::GlobalId>>().entities();
      for (std::size_t i = 0; i < count; ++i)
        std::swap(birds[i], birds[i + random.below(birds.size() - i)]);
      birds.resize(count);
      std::ranges::sort(birds);
      bytes.clear();
      const auto arrive = [&] {
        packer.erase(birds);
        packer.unpack(bytes);
      };
      trial.time([&] {
        packer.pack(birds, bytes);
        if (TimesWholeMove) arrive();
      });
      if (!TimesWholeMove) arrive();
    }
    trial.end_sample(passes * count);
  }
  world.each([&](const inlay::GlobalId& id, const flock::Position& place,
                 const flock::Heading& way) { trial.check(id, place, way); });
}

#define ON_RANKS(ranks, figure) [](Trial& trial) { run_on_ranks(trial, ranks, figure); }

const Registration mpi_scenarios([](Catalog& catalog) {
  constexpr std::size_t million = 1'000'000;
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"mpi-flock", "a tick of flock with its exchange", "ns per bird", "2-ranks", million},
       {"mpi-one-rank", "the same on one rank, and with no Domain", "ns per bird", "1-rank",
        million},
       {"mpi-exchange", "the mean exchange of 2 ranks, with its waiting", "ns per bird", "exchange",
        million},
       {"mpi-bytes", "how far the fullest rank's resident memory rises", "bytes per bird",
        "2-ranks", million},
       {"mpi-pack", "packing 1,000 scattered birds", "ns per packed bird", "inlay", million},
       {"mpi-move", "packing, erasing and unpacking them", "ns per packed bird", "inlay",
        million}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"mpi-flock", "2-ranks", ON_RANKS(2, "tick")},
                          {"mpi-flock", "1-rank", ON_RANKS(1, "tick")},
                          {"mpi-one-rank", "1-rank", ON_RANKS(1, "tick")},
                          {"mpi-one-rank", "no-domain", ON_RANKS(1, "alone")},
                          {"mpi-exchange", "exchange", ON_RANKS(2, "exchange")},
                          {"mpi-exchange", "whole-tick", ON_RANKS(2, "mean-tick")},
                          {"mpi-bytes", "2-ranks", ON_RANKS(2, "memory")},
                          {"mpi-bytes", "1-rank", ON_RANKS(1, "memory")},
                          {"mpi-pack", "inlay", migrate<PackerOfInlay, false>},
                          {"mpi-pack", "by-hand", migrate<PackerByHand, false>},
                          {"mpi-move", "inlay", migrate<PackerOfInlay, true>},
                          {"mpi-move", "by-hand", migrate<PackerByHand, true>}});
  catalog.targets.insert(catalog.targets.end(),
                         {{"mpi-flock", Goal::faster, 1.7, {"1-rank"}, million},
                          {"mpi-one-rank", Goal::within, 1.1, {"no-domain"}, million},
                          {"mpi-exchange", Goal::within, 0.15, {"whole-tick"}, million},
                          {"mpi-bytes", Goal::faster, 1.9, {"1-rank"}, million},
                          {"mpi-pack", Goal::within, 3, {"by-hand"}, million}});
});

#undef ON_RANKS

}  // namespace
}  // namespace bench
