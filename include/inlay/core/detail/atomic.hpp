// Atomic access to ordinary variables, for standard libraries that lack std::atomic_ref.
#pragma once

#include <inlay/core/detail/bits.hpp>

#include <atomic>

namespace inlay::detail {

#if INLAY_GNU_EXTENSIONS

/// Sets a flag that other threads may be setting too.
INLAY_INLINE void raise_flag(bool& flag) noexcept {
  __atomic_store_n(&flag, true, __ATOMIC_RELAXED);
}

INLAY_INLINE void release_flag(bool& flag, bool value) noexcept {
  __atomic_store_n(&flag, value, __ATOMIC_RELEASE);
}

INLAY_INLINE bool acquire_flag(bool& flag) noexcept {
  return __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
}

INLAY_INLINE void clear_bits(Word& word, Word bits) noexcept {
  __atomic_fetch_and(&word, ~bits, __ATOMIC_RELAXED);
}

INLAY_INLINE Word load_bits(const Word& word) noexcept {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

INLAY_INLINE void store_bits(Word& word, Word bits) noexcept {
  __atomic_store_n(&word, bits, __ATOMIC_RELAXED);
}

/// Returns the word as it was.
INLAY_INLINE Word set_bits(Word& word, Word bits) noexcept {
  return __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
}

#else

INLAY_INLINE void raise_flag(bool& flag) noexcept {
  std::atomic_ref(flag).store(true, std::memory_order_relaxed);
}

INLAY_INLINE void release_flag(bool& flag, bool value) noexcept {
  std::atomic_ref(flag).store(value, std::memory_order_release);
}

INLAY_INLINE bool acquire_flag(bool& flag) noexcept {
  return std::atomic_ref(flag).load(std::memory_order_acquire);
}

INLAY_INLINE void clear_bits(Word& word, Word bits) noexcept {
  std::atomic_ref(word).fetch_and(~bits, std::memory_order_relaxed);
}

INLAY_INLINE Word load_bits(const Word& word) noexcept {
  return std::atomic_ref(const_cast<Word&>(word)).load(std::memory_order_relaxed);
}

INLAY_INLINE void store_bits(Word& word, Word bits) noexcept {
  std::atomic_ref(word).store(bits, std::memory_order_relaxed);
}

INLAY_INLINE Word set_bits(Word& word, Word bits) noexcept {
  return std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
}

#endif

}  // namespace inlay::detail
