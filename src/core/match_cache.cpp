#include "core/match_cache.hpp"

namespace inlay::detail {

KeptMatches& MatchCache::add(std::uint64_t key, bool first, std::size_t taken) {
  // Deep recursion must not leave a list behind for each level.
  constexpr std::size_t most_per_query = 32;
  auto* const kept = new KeptMatches(key, first);
  if (taken >= most_per_query) return *kept;
  kept->is_cached = true;
  kept->next = bucket(key).load(std::memory_order_relaxed);
  while (!bucket(key).compare_exchange_weak(kept->next, kept, std::memory_order_acq_rel)) {
  }
  return *kept;
}

void MatchCache::discard(KeptMatches& kept) noexcept { delete &kept; }

void MatchCache::clear() noexcept {
  for (std::atomic<KeptMatches*>& first : buckets_) {
    for (KeptMatches* kept = first.exchange(nullptr); kept != nullptr;) {
      delete std::exchange(kept, kept->next);
    }
  }
}

}  // namespace inlay::detail
