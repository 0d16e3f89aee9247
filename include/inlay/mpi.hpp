// The mpi module: one simulation on many processes, with the same result on any number of them.
// Link inlay::mpi.
#pragma once

#include <inlay/inlay.hpp>
#include <inlay/io.hpp>
#include <inlay/mpi/check.hpp>
#include <inlay/mpi/domain.hpp>
#include <inlay/mpi/exact_sum.hpp>
#include <inlay/mpi/messages.hpp>
#include <inlay/mpi/run.hpp>
