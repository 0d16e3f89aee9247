#pragma once

#include <functional>
#include <string_view>

namespace inlay::mpi {

/// Starts MPI, calls `body` on every rank, ends MPI, and returns the status for `main`.
///
/// If `body` throws on any rank, the message is printed to stderr after the program's name, and
/// every rank ends with status 1. Ranks that do not stop by themselves within a few seconds are
/// aborted. The same goes for a status other than zero, which has no message.
///
///     int main() {
///       return inlay::mpi::run("herd", [] { simulate(); return 0; });
///     }
///
/// Other threads may work, but only this one may call MPI or a Domain. A program that starts MPI
/// itself need not use this, and should call MPI_Abort after an exception.
[[nodiscard]] int run(std::string_view program, const std::function<int()>& body);

}  // namespace inlay::mpi
