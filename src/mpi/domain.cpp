#include <inlay/mpi/domain.hpp>

#include <inlay/dynamic/world.hpp>
#include <inlay/io/checkpoint.hpp>
#include <inlay/reflect/print.hpp>

#include <cmath>

#include "mpi/comparison.hpp"
#include "mpi/delivery.hpp"
#include "mpi/unique_ids.hpp"
#include "mpi/wire.hpp"

namespace inlay::mpi {

using detail::BuffersByRank;
using detail::Call;
using detail::Communicator;
using distributed::Halo;
using Maxima = Communicator::Maxima;

namespace {

/// With every digit.
std::string number_text(double number) { return to_string(Value(number)); }

/// Gives the failure of a collective call as a Result.
template <class Work>
Result<void> as_result(Work work) {
  try {
    work();
  } catch (const detail::SharedError& error) {
    return error;
  }
  return {};
}

}  // namespace

class Domain::Parts {
 public:
  Parts(World& own_world, const Schema& own_schema, MPI_Comm all, const DomainOptions& options)
      : world(own_world), schema(own_schema), ranks(all), placement(world, shard, ranks, options) {
    detail::Descriptions types;
    ranks.together([&](auto&) {
      if (!(options.halo >= 0)) throw Error("Domain: the halo must be 0 or more.");
      if (!(options.max_imbalance >= 1)) throw Error("Domain: max_imbalance must be 1 or more.");
      if (world.has_resource<Halo>()) throw Error("Domain: the world has a Domain already.");
      types = detail::describe_schema(schema);
    });
    require_alike(ranks, types, true, "Every rank needs the same schema.");
    settings["the halo"] = number_text(options.halo);
    settings["max_imbalance"] = number_text(options.max_imbalance);
    world.emplace_resource<Halo>().width = options.halo;
  }

  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    world.remove_resource<Halo>();
    // Ghosts that have been given links or parents are left to the world.
    if (shard.check_ghosts()) shard.erase(world.query<With<Ghost>>().entities());
  }

  void require_unstarted(const std::string& call) const {
    if (has_started) throw Error(call + ": it must come before the first exchange or load.");
  }

  void set_placement(const std::string& how) {
    if (settings.contains("the placement"))
      throw Error(how + ": the placement has been set already.");
    require_unstarted(how);
    settings["the placement"] = how;
  }

  /// Starts a collective call that needs the ranks' settings to be alike.
  void begin(Call call) {
    ranks.begin(call);
    if (has_started) return;
    ranks.together([&](auto&) { delivery.require_all_types(schema); });
    require_alike(ranks, settings, true, "Every rank must set up its Domain alike.");
    has_started = true;
  }

  /// Throws if the world breaks a rule that can be checked at any time. Returns the sum of the
  /// resources' hashes, and the most movable entities that any rank has.
  std::pair<std::uint64_t, std::uint64_t> check_world() {
    std::map<std::string, std::uint64_t> resources;
    std::uint64_t sum = 0;
    const Maxima all = ranks.together([&](Maxima& own) {
      shard.check_ghosts().value();
      const auto nameless = world.query<Without<GlobalId>, Unlinked<ChildOf>, const Disabled*>();
      if (!nameless.empty()) {
        throw Error("every entity without a parent needs a GlobalId, and this has none: " +
                    to_string(world, schema, nameless.entities().front()));
      }
      resources = *shard.hash_resources();
      for (const auto& [name, hash] : resources) sum += hash;
      own = {sum, ~sum, placement.count_movable()};
    });
    if (all[0] != ~all[1]) {
      detail::Descriptions described;
      for (const auto& [name, hash] : resources)
        described["the resource " + name] = std::to_string(hash);
      require_alike(
          ranks, described, false,
          "All ranks share each resource. Set it from a Domain's global results or by "
          "broadcast, or make it transient. A game state must be asked for on every rank.");
    }
    return {sum, all[2]};
  }

  World& world;
  const Schema& schema;
  Communicator ranks;
  distributed::Shard shard{world, schema};
  detail::Placement placement;
  detail::Delivery delivery{world, ranks, placement};
  /// For comparing with the other ranks'.
  detail::Descriptions settings;
  bool has_started = false;
};

Domain::Domain(World& world, const Schema& schema, MPI_Comm ranks, DomainOptions options)
    : parts_(std::make_unique<Parts>(world, schema, ranks, options)) {}
Domain::~Domain() = default;

int Domain::rank() const noexcept { return parts_->ranks.rank(); }
int Domain::ranks() const noexcept { return parts_->ranks.size(); }
const Schema& Domain::schema() const noexcept { return parts_->schema; }
distributed::Box Domain::region() const { return parts_->placement.region(); }
const Traffic& Domain::traffic() const noexcept { return parts_->ranks.traffic; }

Slice Domain::slice(std::uint64_t count) const noexcept {
  const auto size = static_cast<std::uint64_t>(ranks());
  const auto start = [&](std::uint64_t of) {
    return count / size * of + std::min(of, count % size);
  };
  const auto own = static_cast<std::uint64_t>(rank());
  return {start(own), start(own + 1)};
}

Halo& Domain::set_position(const detail::PositionType& position) {
  parts_->set_placement("place_by<" + position.type->name() + '>');
  Halo& halo = add_shared(*position.type);
  parts_->placement.set_position(position);
  return halo;
}

Domain& Domain::place_by_id(std::function<std::uint64_t(GlobalId)> place) {
  if (!place) throw Error("place_by_id: the function is empty.");
  parts_->set_placement("place_by_id");
  parts_->placement.set_place(std::move(place));
  return *this;
}

Halo& Domain::add_shared(const Type& component) {
  const std::string call = "share<" + component.name() + '>';
  parts_->require_unstarted(call);
  const Result<void> shared = parts_->shard.share(component);
  if (!shared) throw Error(call + ": " + shared.error().what());
  parts_->settings.try_emplace(call);
  return parts_->world.edit_resource<Halo>();
}

void Domain::add_message_type(detail::MessageType (*type_in)(const Schema&)) {
  parts_->require_unstarted("deliver");
  detail::MessageType type;
  try {
    type = type_in(schema());
  } catch (const Error& error) {
    throw Error(std::string("deliver: ") + error.what() + " Use inlay::mpi::add_message for that.");
  }
  // Messages name their types by position.
  parts_->settings["deliver"] += '<' + type.type->name() + '>';
  parts_->delivery.add_type(type);
}

void Domain::exchange() {
  parts_->begin(Call::exchange);
  const std::uint64_t most = parts_->check_world().second;
  parts_->delivery.deliver();
  parts_->placement.rebalance_if_uneven(most);
  parts_->placement.refresh();
}

void Domain::refresh() {
  parts_->begin(Call::refresh);
  parts_->placement.rebalance_if_uneven(parts_->check_world().second);
  parts_->placement.refresh();
}

void Domain::rebalance(std::optional<double> load) {
  parts_->begin(Call::rebalance);
  parts_->check_world();
  parts_->placement.rebalance(load);
  parts_->placement.refresh();
}

Entity Domain::find(GlobalId id) const { return UniqueIndex<GlobalId>(parts_->world).find(id); }

ExactSum Domain::sum(const ExactSum& own) {
  parts_->ranks.begin(Call::sum);
  parts_->ranks.together([](auto&) {});
  ExactSum all = own;
  all.carry();
  // Sums that wrap are the same for signed and unsigned numbers.
  parts_->ranks.add_up({reinterpret_cast<std::uint64_t*>(all.words_.data()), all.words_.size()});
  all.carry();
  return all;
}

std::optional<std::uint64_t> Domain::greatest_of(std::optional<std::uint64_t> own,
                                                 bool is_maximum) {
  parts_->ranks.begin(is_maximum ? Call::maximum : Call::minimum);
  const Maxima all = parts_->ranks.together([&](Maxima& mine) {
    if (own) mine = {1, *own};
  });
  return all[0] != 0 ? std::optional(all[1]) : std::nullopt;
}

void Domain::broadcast_resource(const Type& type, int from) {
  Communicator& all = parts_->ranks;
  World& world = parts_->world;
  all.begin(Call::broadcast);
  std::string bytes;
  const Maxima roots = all.together([&](Maxima& own) {
    if (from < 0 || from >= all.size())
      throw Error("broadcast: there is no rank " + std::to_string(from) + '.');
    const std::uint64_t what = std::hash<std::string>()(type.name() + ' ' + std::to_string(from));
    own = {what, ~what};
    if (from == all.rank())
      distributed::Shard::pack_value(dynamic::resource(world, type), bytes).value();
  });
  if (roots[0] != ~roots[1]) {
    throw detail::SharedError(
        "broadcast: the ranks named different resources, or different ranks to send them.");
  }
  all.broadcast(bytes, from);
  all.together([&](auto&) {
    if (from == all.rank()) return;
    if (!dynamic::try_resource(world, type)) dynamic::set_resource(world, type).value();
    distributed::Shard::unpack_value(bytes, dynamic::edit_resource(world, type)).value();
  });
}

std::uint64_t Domain::hash() {
  parts_->ranks.begin(Call::hash);
  const std::uint64_t resources = parts_->check_world().first;
  std::uint64_t entities = 0;
  parts_->ranks.together([&](auto&) { entities = *parts_->shard.hash(parts_->shard.roots()); });
  parts_->ranks.add_up({&entities, 1});
  return entities + resources;
}

Result<void> Domain::save(const std::filesystem::path& folder) {
  Parts& own = *parts_;
  own.ranks.begin(Call::save);
  return as_result([&] {
    own.check_world();
    require_unique_ids(own.world, own.ranks);
    const Maxima generation = own.ranks.together([&](Maxima& mine) {
      if (own.delivery.has_waiting()) {
        throw Error("save: messages have been sent since the last exchange. Call that first.");
      }
      if (rank() == 0) mine[0] = distributed::begin_checkpoint(folder)->generation;
    });
    const distributed::CheckpointDraft draft{folder, generation[0]};
    const BuffersByRank written = own.ranks.post([&](BuffersByRank& out) {
      const auto writer = static_cast<std::size_t>(rank());
      for (const std::uint64_t checksum : *write_parts(own.world, own.schema, draft, writer)) {
        detail::append_plain(out[0], checksum);
      }
    });
    own.ranks.together([&](auto&) {
      if (rank() != 0) return;
      std::vector<std::vector<std::uint64_t>> checksums(static_cast<std::size_t>(ranks()));
      for (const auto& [writer, bytes] : written) {
        for (std::string_view in = bytes; !in.empty();) {
          checksums[static_cast<std::size_t>(writer)].push_back(
              detail::take_plain<std::uint64_t>(in));
        }
      }
      commit_checkpoint(own.world, own.schema, draft, checksums).value();
    });
  });
}

Result<void> Domain::load(const std::filesystem::path& path, const LoadOptions& options) {
  Parts& own = *parts_;
  own.begin(Call::load);
  const auto confirm = [&](const Result<void>& read) {
    Maxima unused{};
    return own.ranks.agree(read, unused);
  };
  const distributed::Reader reader{static_cast<std::size_t>(rank()),
                                   static_cast<std::size_t>(ranks()), confirm};
  if (Result<void> loaded = load_share(own.world, own.schema, path, reader, options); !loaded) {
    return loaded;
  }
  own.delivery.drop_waiting();
  own.placement.start_over();
  return as_result([&] { refresh(); });
}

}  // namespace inlay::mpi
