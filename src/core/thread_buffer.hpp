#pragma once

#include <inlay/core/detail/command_queue.hpp>

#include <mutex>
#include <vector>

namespace inlay::detail {

/// Guards the queues that one loop's thread buffers borrow memory from.
struct Lending {
  std::mutex mutex;
};

/// A per-thread command buffer. It holds the commands and events that one thread's share of a
/// parallel loop gives, until the buffers are merged in entity order. So the result does not depend
/// on which thread came first.
class alignas(64) ThreadBuffer {
 public:
  /// Makes a buffer this thread's until the scope ends.
  class Scope {
   public:
    Scope(ThreadBuffer& buffer, const Storage& storage, Lending& lending) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    ThreadBuffer* outer_;
  };

  static ThreadBuffer* current() noexcept { return current_thread_buffer; }

  [[nodiscard]] bool serves(const Storage& storage) const noexcept { return storage_ == &storage; }

  /// This buffer's part of `target`. Before its first use, it calls `ready` while no other thread
  /// does.
  template <class Ready>
  CommandQueue& queue_for(CommandQueue& target, Ready ready) {
    for (Part& part : parts_) {
      if (part.target == &target) return part.queue;
    }
    const std::lock_guard lock(lending_->mutex);
    ready();
    Part& part = parts_.emplace_back();
    part.target = &target;
    part.queue.borrow_from(target, *lending_);
    return part.queue;
  }

  CommandQueue& actions() noexcept { return actions_; }

  /// Hands its commands on, and runs its actions.
  void merge(World& world);
  /// Drops what has not been merged.
  void clear() noexcept;

 private:
  struct Part {
    CommandQueue* target = nullptr;
    CommandQueue queue;
  };

  const Storage* storage_ = nullptr;
  Lending* lending_ = nullptr;
  std::vector<Part> parts_;
  CommandQueue actions_;
};

}  // namespace inlay::detail
