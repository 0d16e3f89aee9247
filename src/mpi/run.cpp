#include <inlay/mpi/run.hpp>

#include <cstdio>

#include "mpi/communicator.hpp"

namespace inlay::mpi {
namespace {

/// How a rank's body ended. Of all the ranks' endings, the greatest is reported.
enum Ending : int { success, out_of_step, bad_status, exception };

/// How long a rank that has failed waits for the others to end too, before it aborts them.
constexpr std::chrono::seconds patience_on_failing(2);

}  // namespace

int run(std::string_view program, const std::function<int()>& body) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &all);
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &size);

  const std::string here = size > 1 ? "rank " + std::to_string(rank) + ": " : "";
  std::string message;
  Ending ending = exception;
  int status = 1;
  try {
    status = body();
    ending = status == 0 ? success : bad_status;
  } catch (const detail::OutOfStep& error) {
    ending = out_of_step;
    message = error.what();
  } catch (const std::exception& error) {
    // The failure of a collective call says already which rank it came from.
    message = error.what();
    if (!message.starts_with("rank ")) message.insert(0, here);
  } catch (...) {
    message = here + "something that is no std::exception was thrown.";
  }
  const auto report = [&] {
    std::fflush(nullptr);
    if (!message.empty())
      std::fputs((std::string(program) + ": " + message + '\n').c_str(), stderr);
  };

  // MPI_MAXLOC breaks a tie by the lowest rank.
  int worst[] = {ending, rank};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, worst, 1, MPI_2INT, MPI_MAXLOC, all, &request);
  // A rank that only found another gone leaves the message, and the aborting, to that one.
  if (ending > out_of_step && !detail::wait_for(request, patience_on_failing)) {
    report();
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (worst[1] == rank) report();
  MPI_Bcast(&status, 1, MPI_INT, worst[1], all);
  MPI_Comm_free(&all);
  MPI_Finalize();
  return status;
}

}  // namespace inlay::mpi
