// Tells AddressSanitizer which bytes hold no value. It is looked for at run time, so that a library
// built without it still guards a program built with it.
#pragma once

#include <cstddef>

namespace inlay::detail {

bool can_poison() noexcept;
void poison(const void* bytes, std::size_t size) noexcept;
void unpoison(const void* bytes, std::size_t size) noexcept;

}  // namespace inlay::detail
