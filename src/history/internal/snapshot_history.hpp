#pragma once

#include <inlay/core/snapshot.hpp>

#include <cstddef>
#include <deque>

#include "core/internal/types.hpp"

namespace inlay::detail {

/// A world's snapshots, oldest first, with a running total of their memory. A Timeline and the
/// inspector each keep one, and store an `Extra` of their own beside each snapshot.
///
/// Successive snapshots share the blocks that did not change between them. So each entry is charged
/// only for what it does not share with the entry before, and the oldest is charged in full. When
/// the oldest is dropped, the next one takes over what they shared, and is measured again.
template <class Extra>
class SnapshotHistory {
 public:
  struct Entry {
    /// It may be empty, and then costs nothing.
    Snapshot snapshot;
    Extra extra = {};
    /// What the entry is charged: for itself and its snapshot, and for the heap of `extra`.
    std::size_t snapshot_bytes = 0;
    std::size_t extra_bytes = 0;
  };

  [[nodiscard]] const std::deque<Entry>& entries() const noexcept { return entries_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

  void push_back(Snapshot snapshot) {
    entries_.emplace_back();
    set_snapshot(entries_.size() - 1, std::move(snapshot));
  }

  void pop_back() noexcept {
    bytes_ -= entries_.back().snapshot_bytes + entries_.back().extra_bytes;
    entries_.pop_back();
  }

  /// Later entries are not measured again, since the caller goes on to replace or drop them.
  void set_snapshot(std::size_t position, Snapshot snapshot) noexcept {
    Entry& entry = entries_[position];
    entry.snapshot = std::move(snapshot);
    const Snapshot none;
    const Snapshot& before = position != 0 ? entries_[position - 1].snapshot : none;
    const std::size_t own = entry.snapshot ? memory_beyond(entry.snapshot, before) : 0;
    bytes_ -= std::exchange(entry.snapshot_bytes, sizeof entry + own);
    bytes_ += entry.snapshot_bytes;
  }

  void set_extra(std::size_t position, Extra extra, std::size_t heap_bytes) noexcept {
    entries_[position].extra = std::move(extra);
    bytes_ += heap_bytes - std::exchange(entries_[position].extra_bytes, heap_bytes);
  }

  /// Drops the oldest entries until both limits hold, or only `min_entries` are left, which is at
  /// least 1. Returns how many it dropped.
  std::size_t trim(std::size_t max_bytes, std::size_t max_entries,
                   std::size_t min_entries) noexcept {
    const std::size_t before = entries_.size();
    while (entries_.size() > min_entries && (entries_.size() > max_entries || bytes_ > max_bytes)) {
      bytes_ -= entries_[0].snapshot_bytes + entries_[0].extra_bytes;
      entries_.pop_front();
      set_snapshot(0, std::move(entries_[0].snapshot));
    }
    return before - entries_.size();
  }

 private:
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace inlay::detail
