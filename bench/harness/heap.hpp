#pragma once

#include <cstddef>

namespace bench {

/// Makes malloc keep what is freed, whatever its size, so that only a process's first sample
/// pays page faults. It does nothing without glibc.
void keep_freed_memory();

/// The bytes that malloc and `new` have handed out, with their headers. Zero without glibc's
/// malloc.
std::size_t heap_bytes();

}  // namespace bench
