// Tells AddressSanitizer which bytes hold no value. It is looked for at run time, so that a library
// built without it still guards a program built with it.
#pragma once

#include <inlay/core/detail/config.hpp>

#include <cstddef>

// Whether the inline paths of this source file poison and unpoison. A world that poisons lets only
// such files take them.
#if defined(__SANITIZE_ADDRESS__)
#define INLAY_POISONS true
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define INLAY_POISONS true
#endif
#endif
#ifndef INLAY_POISONS
#define INLAY_POISONS false
#endif

namespace inlay::detail {

bool can_poison() noexcept;
void poison(const void* bytes, std::size_t size) noexcept;
void unpoison(const void* bytes, std::size_t size) noexcept;

}  // namespace inlay::detail
