#include <inlay/core/detail/poison.hpp>

#if defined(__ELF__)
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's names
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#define INLAY_HAS_POISON (&__asan_poison_memory_region != nullptr)
#elif defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define INLAY_HAS_POISON true
#endif

namespace inlay::detail {

#ifdef INLAY_HAS_POISON

bool can_poison() noexcept { return INLAY_HAS_POISON; }

void poison(const void* bytes, std::size_t size) noexcept {
  __asan_poison_memory_region(bytes, size);
}

void unpoison(const void* bytes, std::size_t size) noexcept {
  __asan_unpoison_memory_region(bytes, size);
}

#else

bool can_poison() noexcept { return false; }
void poison(const void*, std::size_t) noexcept {}
void unpoison(const void*, std::size_t) noexcept {}

#endif

}  // namespace inlay::detail
