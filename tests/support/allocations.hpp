#pragma once

#include <cstddef>

namespace support {

/// How often any thread has called operator new. Linking this replaces the global operators.
std::size_t allocation_count();

std::size_t live_allocations();

/// Lets this many succeed, and has the next one fail.
void fail_allocation_after(std::size_t spared);
/// Returns whether that one came.
bool stop_failing_allocations();

template <class Work>
std::size_t allocations_in(Work work) {
  const std::size_t before = allocation_count();
  work();
  return allocation_count() - before;
}

}  // namespace support
