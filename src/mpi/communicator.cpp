#include "mpi/communicator.hpp"

#include <algorithm>
#include <list>
#include <thread>

namespace inlay::detail {
namespace {

/// MPI counts in ints, so bytes travel in pieces. One that is shorter than this is the last.
constexpr std::size_t piece_size = std::size_t{1} << 24;

/// How long a rank that an exception is taking out waits for the others to notice.
constexpr std::chrono::seconds patience_on_leaving(3);

constexpr const char* call_names[] = {"Domain",       "exchange", "refresh", "rebalance",
                                      "count or sum", "minimum",  "maximum", "broadcast",
                                      "hash",         "save",     "load",    "check"};

// The greatest of these pairs has the greatest `first`, and of those the lowest rank.
std::uint64_t pair_of(std::uint32_t first, int rank) noexcept {
  return std::uint64_t{first} << 32 | ~static_cast<std::uint32_t>(rank);
}
std::uint32_t first_in(std::uint64_t pair) noexcept {
  return static_cast<std::uint32_t>(pair >> 32);
}
int rank_in(std::uint64_t pair) noexcept {
  return static_cast<int>(~static_cast<std::uint32_t>(pair));
}

}  // namespace

struct Communicator::Agreement {
  enum : std::size_t { latest_call, earliest_call, failure, first_maximum };

  std::array<std::uint64_t, first_maximum + std::tuple_size_v<Maxima>> words{};
  MPI_Request request = MPI_REQUEST_NULL;
};

bool wait_for(MPI_Request& request, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int done = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0 || std::chrono::steady_clock::now() > deadline) return done != 0;
  }
}

Communicator::Communicator(MPI_Comm ranks) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) {
    throw Error("Domain: MPI is not running. Make it inside inlay::mpi::run, or after MPI_Init.");
  }
  if (ranks == MPI_COMM_NULL) throw Error("Domain: the communicator is null.");
  MPI_Comm_dup(ranks, &ranks_);
  MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(ranks_, &rank_);
  MPI_Comm_size(ranks_, &size_);
}

Communicator::~Communicator() {
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended != 0) return;
  if (out_of_step_.empty()) {
    call_ = Call::leave;
    std::list<Agreement> last(1);
    start(last.front(), false, {});
    if (std::uncaught_exceptions() <= exceptions_) {
      MPI_Wait(&last.front().request, MPI_STATUS_IGNORE);
    } else if (!wait_for(last.front().request, patience_on_leaving)) {
      // The others may be in a long tick, or in an MPI call of the user's. The exception must get
      // to its handler, and MPI may still write to the buffer.
      static std::list<Agreement> abandoned;
      abandoned.splice(abandoned.end(), last);
      return;
    }
  }
  MPI_Comm_free(&ranks_);
}

// It does not block, since the destructor's must not, and MPI matches only calls of one sort.
void Communicator::start(Agreement& agreement, bool has_failed, const Maxima& maxima) {
  const auto call = static_cast<std::uint32_t>(call_);
  auto& words = agreement.words;
  words = {pair_of(call, rank_), pair_of(~call, rank_), has_failed ? pair_of(1, rank_) : 0};
  std::ranges::copy(maxima, &words[Agreement::first_maximum]);
  // They travel as signed numbers, whose order every MPI gets right.
  for (std::uint64_t& word : words) word ^= std::uint64_t{1} << 63;
  MPI_Iallreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_INT64_T, MPI_MAX,
                 ranks_, &agreement.request);
  ++traffic.reductions;
}

Result<void> Communicator::agree(const Result<void>& own, Maxima& maxima) {
  if (!out_of_step_.empty()) throw OutOfStep(out_of_step_);
  Agreement all;
  start(all, !own, maxima);
  MPI_Wait(&all.request, MPI_STATUS_IGNORE);
  for (std::uint64_t& word : all.words) word ^= std::uint64_t{1} << 63;

  const std::uint64_t latest = all.words[Agreement::latest_call];
  const std::uint64_t earliest = all.words[Agreement::earliest_call];
  if (first_in(latest) != ~first_in(earliest)) {
    const auto rank_text = [](std::uint64_t pair) {
      return "rank " + std::to_string(rank_in(pair));
    };
    out_of_step_ = rank_text(earliest) + " called " + call_names[~first_in(earliest)] + ", but " +
                   rank_text(latest) +
                   (first_in(latest) == static_cast<std::uint32_t>(Call::leave)
                        ? std::string(" destroyed its Domain")
                        : std::string(" called ") + call_names[first_in(latest)]) +
                   ". Every rank must make the same calls, in the same order.";
    throw OutOfStep(out_of_step_);
  }
  std::copy_n(&all.words[Agreement::first_maximum], maxima.size(), maxima.begin());
  if (all.words[Agreement::failure] == 0) return {};
  const int failed = rank_in(all.words[Agreement::failure]);
  std::string message = failed == rank_ ? own.error().what() : "";
  broadcast(message, failed);
  return Error(size_ > 1 ? "rank " + std::to_string(failed) + ": " + message : message);
}

void Communicator::add_up(std::span<std::uint64_t> numbers) {
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
                MPI_SUM, ranks_);
  ++traffic.reductions;
}

void Communicator::find_least(std::span<double> numbers) {
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_MIN,
                ranks_);
  ++traffic.reductions;
}

void Communicator::broadcast(std::string& bytes, int from) {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, from, ranks_);
  bytes.resize(static_cast<std::size_t>(size));
  for (std::size_t first = 0; first < bytes.size(); first += piece_size) {
    const std::size_t count = std::min(piece_size, bytes.size() - first);
    MPI_Bcast(&bytes[first], static_cast<int>(count), MPI_BYTE, from, ranks_);
  }
  ++traffic.reductions;
}

Communicator::Reach Communicator::reach_of(const BuffersByRank& out) const {
  Reach reach = no_rank;
  for (const auto& [to, bytes] : out) {
    if (to == rank_) continue;
    reach =
        std::max(reach, std::ranges::binary_search(neighbours_, to) ? neighbours_only : any_rank);
  }
  return reach;
}

BuffersByRank Communicator::send(BuffersByRank out, std::uint64_t reach) {
  BuffersByRank in;
  if (auto own = out.extract(rank_)) in.insert(std::move(own));
  if (reach == no_rank) return in;

  std::vector<int> sources;
  if (reach == neighbours_only) {
    // An empty buffer tells a neighbour that nothing is coming.
    for (const int to : neighbours_) out.try_emplace(to);
    sources = neighbours_;
  } else {
    std::vector<char> sends(static_cast<std::size_t>(size_));
    std::vector<char> receives(sends.size());
    for (const auto& [to, bytes] : out) sends[static_cast<std::size_t>(to)] = 1;
    MPI_Alltoall(sends.data(), 1, MPI_BYTE, receives.data(), 1, MPI_BYTE, ranks_);
    ++traffic.all_to_alls;
    for (int from = 0; from < size_; ++from) {
      if (receives[static_cast<std::size_t>(from)] != 0) sources.push_back(from);
    }
  }

  std::vector<MPI_Request> requests;
  for (const auto& [to, bytes] : out) {
    for (std::size_t first = 0; first <= bytes.size(); first += piece_size) {
      const std::size_t count = std::min(piece_size, bytes.size() - first);
      MPI_Isend(bytes.data() + first, static_cast<int>(count), MPI_BYTE, to, 0, ranks_,
                &requests.emplace_back());
    }
    traffic.bytes += bytes.size();
  }
  traffic.sends += requests.size();
  for (const int from : sources) receive(from, in[from]);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  std::erase_if(in, [](const auto& buffer) { return buffer.second.empty(); });
  return in;
}

void Communicator::receive(int from, std::string& bytes) {
  for (int count = piece_size; count == piece_size;) {
    MPI_Status status;
    MPI_Probe(from, 0, ranks_, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    const std::size_t first = bytes.size();
    bytes.resize(first + static_cast<std::size_t>(count));
    MPI_Recv(bytes.data() + first, count, MPI_BYTE, from, 0, ranks_, MPI_STATUS_IGNORE);
  }
}

}  // namespace inlay::detail
