// All of the module's MPI calls, arranged so that no failure leaves a rank waiting.
//
// Work that can throw is only done inside `together`, which ends in a reduction: the *agreement*.
// Every collective call starts with one, and so does leaving. It tells all ranks which call each is
// in and whether any has failed. So ranks enter the other MPI calls only when all are about to.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/mpi/domain.hpp>

#include <array>
#include <chrono>
#include <exception>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace inlay::detail {

/// An error that every rank throws alike.
class SharedError : public Error {
 public:
  using Error::Error;
};

/// The ranks made different calls, as when one is on its way out after an error of its own.
class OutOfStep : public Error {
 public:
  using Error::Error;
};

enum class Call : unsigned char {
  construct,
  exchange,
  refresh,
  rebalance,
  sum,
  minimum,
  maximum,
  broadcast,
  hash,
  save,
  load,
  check,
  leave
};

/// False if the request has not completed in that time.
bool wait_for(MPI_Request& request, std::chrono::seconds patience);

/// Bytes for other ranks, or from them, by rank.
using BuffersByRank = std::map<int, std::string>;

class Communicator {
 public:
  /// Numbers of which an agreement finds the greatest.
  using Maxima = std::array<std::uint64_t, 3>;

  /// It works on a duplicate, so the user's own messages cannot mix with its.
  explicit Communicator(MPI_Comm ranks);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  /// Names the public call that the agreements from here on belong to.
  void begin(Call call) noexcept { call_ = call; }

  /// Returns the failure of the lowest rank that has one, on every rank. Throws OutOfStep.
  Result<void> agree(const Result<void>& own, Maxima& maxima);

  /// Calls `work(maxima)`, agrees, and returns the maxima. Throws SharedError if any rank threw.
  template <class Work>
  Maxima together(Work work) {
    Maxima maxima{};
    Result<void> own;
    try {
      work(maxima);
    } catch (const std::exception& error) {
      own = Error(error.what());
    }
    if (const Result<void> all = agree(own, maxima); !all) throw SharedError(all.error().what());
    return maxima;
  }

  /// Calls `fill(buffers)` as `together` would, sends those, and returns what came. Only if some
  /// rank has a buffer for one that is not its neighbour do all ranks take part in an all-to-all.
  template <class Fill>
  BuffersByRank post(Fill fill) {
    BuffersByRank out;
    const Maxima reach = together([&](Maxima& own) {
      fill(out);
      own[0] = reach_of(out);
    });
    return send(std::move(out), reach[0]);
  }

  /// If a is b's neighbour, then b must be a's. In ascending order.
  void set_neighbours(std::vector<int> ranks) { neighbours_ = std::move(ranks); }

  // These follow an agreement, with nothing between that can throw on only some ranks.

  void add_up(std::span<std::uint64_t> numbers);
  void find_least(std::span<double> numbers);
  void broadcast(std::string& bytes, int from);

  mpi::Traffic traffic;

 private:
  enum Reach : std::uint64_t { no_rank, neighbours_only, any_rank };
  struct Agreement;

  [[nodiscard]] Reach reach_of(const BuffersByRank& out) const;
  BuffersByRank send(BuffersByRank out, std::uint64_t reach);
  void receive(int from, std::string& bytes);
  void start(Agreement& agreement, bool has_failed, const Maxima& maxima);

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int exceptions_ = std::uncaught_exceptions();
  Call call_ = Call::construct;
  /// Empty until the ranks have been found out of step, after which they cannot talk.
  std::string out_of_step_;
  std::vector<int> neighbours_;
};

}  // namespace inlay::detail
