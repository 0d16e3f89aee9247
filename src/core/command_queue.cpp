#include <inlay/core/detail/command_queue.hpp>

#include <algorithm>

#include "core/thread_buffer.hpp"

namespace inlay::detail {

/// The head of an allocation, whose other `size` bytes hold commands.
struct CommandQueue::Chunk {
  Chunk* next = nullptr;
  std::size_t size = 0;
};

/// The record that ends a slice.
struct CommandQueue::Jump {
  Handler handler = [](CommandQueue& queue, const Storage*) {
    queue.head_ = std::launder(reinterpret_cast<Jump*>(queue.head_))->next;
  };
  char* next = nullptr;
};

CommandQueue::~CommandQueue() {
  discard();
  while (chunks_ != nullptr) ::operator delete(std::exchange(chunks_, chunks_->next));
}

void CommandQueue::start_slice(std::size_t least) {
  constexpr std::size_t smallest = 1024;
  constexpr std::size_t largest = std::size_t{64} << 10;
  const std::size_t size =
      std::max(std::clamp(2 * slice_size_, smallest, largest), least + sizeof(Jump));
  std::unique_lock<std::mutex> lock;
  if (lender_ != nullptr) lock = std::unique_lock(guard_->mutex);
  char* const slice = (lender_ != nullptr ? lender_ : this)->allocate(size);
  link(slice);
  tail_ = slice;
  end_ = slice + size - sizeof(Jump);
  slice_size_ = size;
}

void CommandQueue::link(char* next) noexcept {
  if (tail_ == nullptr) {
    head_ = next;
  } else {
    ::new (tail_) Jump{.next = next};
  }
}

char* CommandQueue::allocate(std::size_t size) {
  constexpr std::size_t largest = std::size_t{256} << 10;
  while (current_ == nullptr || current_->size - used_ < size) {
    Chunk*& next = current_ != nullptr ? current_->next : chunks_;
    if (next == nullptr) {
      const std::size_t usual = current_ != nullptr ? std::min(2 * current_->size, largest) : 0;
      const std::size_t bytes = std::max(usual, size);
      next = ::new (::operator new(sizeof(Chunk) + bytes)) Chunk{nullptr, bytes};
    }
    current_ = next;
    used_ = 0;
  }
  return reinterpret_cast<char*>(current_ + 1) + std::exchange(used_, used_ + size);
}

void CommandQueue::borrow_from(CommandQueue& lender, Lending& guard) noexcept {
  lender_ = &lender;
  guard_ = &guard;
}

void CommandQueue::splice(CommandQueue& borrower) noexcept {
  if (borrower.size_ == 0) return;
  link(borrower.head_);
  tail_ = borrower.tail_;
  end_ = borrower.end_;
  slice_size_ = borrower.slice_size_;
  size_ += std::exchange(borrower.size_, 0);
  borrower.rewind();
}

void CommandQueue::discard() noexcept {
  while (size_ != 0) run_some(nullptr);
}

void CommandQueue::rewind() noexcept {
  head_ = tail_ = end_ = nullptr;
  current_ = nullptr;
  slice_size_ = used_ = 0;
}

void CommandQueue::swap(CommandQueue& other) noexcept {
  std::swap(head_, other.head_);
  std::swap(tail_, other.tail_);
  std::swap(end_, other.end_);
  std::swap(size_, other.size_);
  std::swap(slice_size_, other.slice_size_);
  std::swap(chunks_, other.chunks_);
  std::swap(current_, other.current_);
  std::swap(used_, other.used_);
  std::swap(lender_, other.lender_);
  std::swap(guard_, other.guard_);
}

}  // namespace inlay::detail
