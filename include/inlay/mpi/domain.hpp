#pragma once

#include <inlay/io/save.hpp>
#include <inlay/mpi/detail/erased_types.hpp>
#include <inlay/mpi/exact_sum.hpp>

#include <mpi.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

namespace inlay::mpi {

using distributed::Ghost;

struct DomainOptions {
  /// How far beyond its own region a rank has ghosts, and so the widest search that is allowed.
  double halo = 0;
  /// `exchange` and `refresh` move the boundaries if the fullest rank has more than this many times
  /// the mean number of entities, but at most once in 16 calls. With infinity, only `rebalance`
  /// moves them.
  double max_imbalance = 1.1;
};

/// What this rank has done since its Domain was made. Unlike results, these depend on the ranks.
struct Traffic {
  /// MPI messages to single ranks, and their bytes.
  std::uint64_t sends = 0;
  std::uint64_t bytes = 0;
  /// Reductions and broadcasts.
  std::uint64_t reductions = 0;
  /// The times that some rank had to reach another that is not its neighbour.
  std::uint64_t all_to_alls = 0;
  std::uint64_t rebalances = 0;
  /// Entities without parents that left this rank, and copies that it sent as ghosts.
  std::uint64_t migrations = 0;
  std::uint64_t ghosts = 0;
  /// Messages that were dropped here because no entity has their target's id.
  std::uint64_t undelivered = 0;
};

/// The numbers from `first` up to, but without, `end`.
struct Slice {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// Spreads a world over the ranks of a communicator. Each rank has a World with some of the
/// entities and all of the resources, and runs the same systems on it.
///
///     inlay::mpi::Domain domain(world, schema, MPI_COMM_WORLD, {.halo = 5});
///     domain.place_by<Position>().share<Velocity>();
///     domain.exchange();
///     while (running) {
///       schedule.run(world, dt);
///       domain.exchange();
///     }
///
/// Every entity without a parent has a GlobalId. The constructor, the destructor and every call
/// that is marked *collective* must be made by all ranks, in the same order, and outside any
/// system. If such a call fails on one rank, it throws on all, with that rank's message. So it does
/// if the ranks make different calls, or one has destroyed its Domain.
class Domain {
 public:
  /// The world and the schema must outlive it, and not be moved. Throws, naming the type, unless
  /// the ranks' schemas are equal.
  Domain(World& world, const Schema& schema, MPI_Comm ranks, DomainOptions options = {});
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;
  /// Removes the ghosts.
  ~Domain();

  [[nodiscard]] int rank() const noexcept;
  [[nodiscard]] int ranks() const noexcept;

  /// This rank's even share of `count` things, such as the entities to spawn at the start.
  [[nodiscard]] Slice slice(std::uint64_t count) const noexcept;

  // Settings. Every rank makes the same calls, before the first exchange.

  /// Gives each rank a box of the world's Space<Position>, and the entities in it. One that has no
  /// position stays on the rank where it is. A child goes with its parent.
  template <class Position>
  Domain& place_by() {
    set_position(detail::erase_position<Position>(schema())).template set_position<Position>();
    return *this;
  }

  /// Puts each entity on rank `place(id) % ranks()`. With neither call, `place` is a hash.
  Domain& place_by_id(std::function<std::uint64_t(GlobalId)> place);

  /// Has ghosts carry these components and tags, beside their position and id.
  template <class... Components>
  Domain& share() {
    (add_shared(schema().type<Components>()).template add_component<Components>(), ...);
    return *this;
  }

  /// Delivers each Message<T> to an Inbox<T>. The schema has them from add_message, and each
  /// that it has must be listed.
  template <class... Bodies>
  Domain& deliver() {
    (add_message_type(detail::erase_message<Bodies>), ...);
    return *this;
  }

  // Between ticks

  /// Collective. Removes the last tick's inboxes, delivers the messages that have been sent, and
  /// then does what `refresh` does. Call it after the setup, and after every tick.
  void exchange();

  /// Collective. Moves each entity to its rank, and brings the ghosts up to date. Call it between
  /// two schedules of a tick if the second searches what the first has written, and after a
  /// restore. Throws if a ghost was changed, or a resource differs between ranks.
  void refresh();

  /// Collective. Moves the boundaries so that the ranks' loads become even, and refreshes. `load`
  /// is what this rank's entities cost together, such as the seconds of its last tick, and by
  /// default their number. It changes no result. It needs `place_by`.
  void rebalance(std::optional<double> load = {});

  /// The entity or the ghost on this rank that has the id, or null. In a system, take a
  /// `UniqueIndex<GlobalId>`.
  [[nodiscard]] Entity find(GlobalId id) const;

  // Global results. Each is collective, and gives every rank the same answer. `value` takes what
  // the callback of `query.each` would, with no `auto`, and returns a number.

  template <class... Terms>
  [[nodiscard]] std::int64_t count(const Query<Terms...>& query) {
    return sum(query.count());
  }

  /// Of integers it is a std::int64_t, and throws if that overflows. Of floating-point numbers it
  /// is the double nearest to their exact sum.
  ///
  ///     double mass = domain.sum(world.query<const Body>(), [](const Body& b) { return b.mass; });
  template <class... Terms, class F>
  [[nodiscard]] auto sum(const Query<Terms...>& query, F value) {
    ExactSum own;
    each_value(query, value, signature<F>, [&](auto term) { own.add(term); });
    if constexpr (std::integral<ResultOf<F>>) {
      return sum(own).integer();
    } else {
      return sum(own).value();
    }
  }

  /// Of what each rank has counted, or summed, itself.
  template <std::integral T>
  [[nodiscard]] std::int64_t sum(T count) {
    ExactSum own;
    own.add(count);
    return sum(own).integer();
  }
  [[nodiscard]] ExactSum sum(const ExactSum& own);

  /// A rank's own rounded sum depends on which entities it has. Add the terms to an ExactSum.
  template <std::floating_point T>
  double sum(T) = delete;

  /// Empty if no rank has a match, and NaN if any value is.
  template <class... Terms, class F>
  [[nodiscard]] auto minimum(const Query<Terms...>& query, F value) {
    return extreme(query, value, false);
  }
  template <class... Terms, class F>
  [[nodiscard]] auto maximum(const Query<Terms...>& query, F value) {
    return extreme(query, value, true);
  }

  /// Collective. Gives every rank the resource that rank `from` has, as after that has read a file.
  template <class Resource>
  void broadcast(int from = 0) {
    broadcast_resource(schema().type<Resource>(), from);
  }

  /// Collective. The global_hash that the whole simulation would have in one world.
  [[nodiscard]] std::uint64_t hash();

  // Checkpoints. Each is collective, and has the same result on every rank.

  /// Writes a checkpoint into a folder that all ranks can reach. The one that the folder had stays
  /// valid until the new one is whole. Call it after an exchange. It fails if two entities have one
  /// id.
  Result<void> save(const std::filesystem::path& folder);

  /// Replaces the world's contents by its share of a checkpoint from any number of ranks, and
  /// refreshes, so the next tick can run. If any rank cannot read its share, none changes. It takes
  /// an ordinary save too, which each rank reads whole. The limits are for each rank.
  Result<void> load(const std::filesystem::path& path, const LoadOptions& options = {});

  /// The part of space that this rank owns. It is unbounded where there is no boundary.
  [[nodiscard]] distributed::Box region() const;
  [[nodiscard]] const Traffic& traffic() const noexcept;

 private:
  /// g++ 11 deduces the wrong type if this expression stands in the alias itself.
  template <class F>
  static auto as_function(F value) {
    return std::function(value);
  }
  template <class F>
  using Signature = decltype(as_function(std::declval<F>()));
  template <class F>
  static constexpr Signature<F>* signature = nullptr;
  template <class F>
  using ResultOf = std::remove_cvref_t<typename Signature<F>::result_type>;

  template <class Q, class F, class R, class... Parameters, class Take>
  static void each_value(const Q& query, F& value, std::function<R(Parameters...)>*, Take take) {
    static_assert(std::is_arithmetic_v<std::remove_cvref_t<R>> && sizeof(R) <= 8,
                  "inlay: the function must return an integer, a float or a double.");
    query.each([&](Parameters... values) { take(value(values...)); });
  }

  /// The number's place among those of its type. A double's sign and size become one order.
  template <class T>
  static std::uint64_t order_of(T number) noexcept {
    constexpr std::uint64_t top = std::uint64_t{1} << 63;
    if constexpr (std::floating_point<T>) {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(number));
      return (bits & top) != 0 ? ~bits : bits | top;
    } else {
      return static_cast<std::uint64_t>(number) ^ (std::signed_integral<T> ? top : 0);
    }
  }

  template <class T>
  static T number_at(std::uint64_t order) noexcept {
    constexpr std::uint64_t top = std::uint64_t{1} << 63;
    if constexpr (std::floating_point<T>) {
      const auto number = std::bit_cast<double>((order & top) != 0 ? order ^ top : ~order);
      return std::isnan(number) ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(number);
    } else {
      return static_cast<T>(order ^ (std::signed_integral<T> ? top : 0));
    }
  }

  template <class Q, class F>
  std::optional<ResultOf<F>> extreme(const Q& query, F& value, bool greatest) {
    // The least has the greatest complement. Both ends of the order are NaNs.
    const std::uint64_t flip = greatest ? 0 : UINT64_MAX;
    std::optional<std::uint64_t> best;
    each_value(query, value, signature<F>, [&](auto number) {
      const std::uint64_t order = std::isnan(number) ? UINT64_MAX : order_of(number) ^ flip;
      if (!best || order > *best) best = order;
    });
    best = greatest_of(best, greatest);
    return best ? std::optional(number_at<ResultOf<F>>(*best ^ flip)) : std::nullopt;
  }

  [[nodiscard]] const Schema& schema() const noexcept;
  distributed::Halo& set_position(const detail::PositionType& position);
  distributed::Halo& add_shared(const Type& component);
  void add_message_type(detail::MessageType (*type_in)(const Schema&));
  void broadcast_resource(const Type& type, int from);
  std::optional<std::uint64_t> greatest_of(std::optional<std::uint64_t> own, bool is_maximum);

  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace inlay::mpi
