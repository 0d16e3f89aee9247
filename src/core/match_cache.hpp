#pragma once

#include <atomic>

#include "core/kept_matches.hpp"

namespace inlay::detail {

/// A world's KeptMatches, by the keys of their queries. A loop takes one for itself, so a query has
/// as many as there have been loops over it at once, whether nested or on other threads.
class MatchCache {
 public:
  MatchCache() noexcept = default;
  MatchCache(const MatchCache&) = delete;
  MatchCache& operator=(const MatchCache&) = delete;
  ~MatchCache() { clear(); }

  /// Thread-safe. A loop is `first` if it raised the world's count of loops from zero. There is
  /// only one such at a time, so it has lists of its own, and needs no atomic exchange.
  INLAY_INLINE KeptMatches& take(std::uint64_t key, bool first) {
    std::size_t taken = 0;
    for (KeptMatches* kept = bucket(key).load(std::memory_order_acquire); kept != nullptr;
         kept = kept->next) {
      if (kept->key != key || kept->is_for_first != first) continue;
      if (INLAY_LIKELY(first || !kept->is_taken.exchange(true, std::memory_order_acquire)))
        return *kept;
      ++taken;
    }
    return add(key, first, taken);
  }

  INLAY_INLINE static void give_back(KeptMatches& kept) noexcept {
    if (INLAY_LIKELY(kept.is_cached)) return kept.is_taken.store(false, std::memory_order_release);
    discard(kept);
  }

  /// No loop is running.
  void clear() noexcept;

 private:
  INLAY_INLINE std::atomic<KeptMatches*>& bucket(std::uint64_t key) noexcept {
    return buckets_[key >> 56];
  }

  KeptMatches& add(std::uint64_t key, bool first, std::size_t taken);
  static void discard(KeptMatches& kept) noexcept;

  std::atomic<KeptMatches*> buckets_[256] = {};
};

}  // namespace inlay::detail
