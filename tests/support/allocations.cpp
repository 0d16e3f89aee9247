#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "support/allocations.hpp"

namespace {

std::atomic<std::size_t> count{0};
std::atomic<std::size_t> live{0};
/// The value of `count` at which one fails.
std::atomic<std::size_t> doomed{SIZE_MAX};

void* try_allocate(std::size_t size, std::size_t align) noexcept {
  if (count++ == doomed) return nullptr;
  ++live;
  align = std::max(align, alignof(std::max_align_t));
#ifdef _WIN32
  return _aligned_malloc(size + 1, align);
#else
  return std::aligned_alloc(align, (size / align + 1) * align);
#endif
}

void* allocate(std::size_t size, std::size_t align) {
  if (void* const place = try_allocate(size, align)) return place;
  throw std::bad_alloc();
}

void release(void* place) noexcept {
  if (place != nullptr) --live;
#ifdef _WIN32
  _aligned_free(place);
#else
  std::free(place);
#endif
}

}  // namespace

std::size_t support::allocation_count() { return count; }
std::size_t support::live_allocations() { return live; }
void support::fail_allocation_after(std::size_t spared) { doomed = count + spared; }
bool support::stop_failing_allocations() { return doomed.exchange(SIZE_MAX) < count; }

void* operator new(std::size_t size) { return allocate(size, 1); }
void* operator new(std::size_t size, std::align_val_t align) {
  return allocate(size, static_cast<std::size_t>(align));
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return try_allocate(size, 1);
}
void operator delete(void* place) noexcept { release(place); }
void operator delete(void* place, std::size_t) noexcept { release(place); }
void operator delete(void* place, std::align_val_t) noexcept { release(place); }
void operator delete(void* place, std::size_t, std::align_val_t) noexcept { release(place); }
