#include <inlay/core/detail/command_queue.hpp>

#include <algorithm>
#include <memory>

#include "core/thread_buffer.hpp"

namespace inlay::detail {

/// The head of an allocation, whose other `size` bytes hold commands.
struct CommandQueue::Chunk {
  Chunk* next = nullptr;
  std::size_t size = 0;
};

CommandQueue::~CommandQueue() {
  discard();
  while (lender_ == nullptr && chunks_ != nullptr) {
    ::operator delete(std::exchange(chunks_, chunks_->next));
  }
}

void* CommandQueue::allocate(std::size_t size, std::size_t align) {
  while (true) {
    if (current_ != nullptr) {
      void* place = reinterpret_cast<char*>(current_ + 1) + used_;
      std::size_t room = current_->size - used_;
      if (std::align(align, size, place, room) != nullptr) {
        used_ = current_->size - room + size;
        return place;
      }
    }
    Chunk*& next = current_ != nullptr ? current_->next : chunks_;
    if (next == nullptr) next = new_chunk(size + align);
    current_ = next;
    used_ = 0;
  }
}

CommandQueue::Chunk* CommandQueue::new_chunk(std::size_t least) {
  constexpr std::size_t smallest = 1024;
  constexpr std::size_t largest = std::size_t{256} << 10;
  const std::size_t usual = current_ != nullptr ? std::min(2 * current_->size, largest) : smallest;
  const std::size_t size = std::max(usual, least);
  if (lender_ == nullptr) return ::new (::operator new(sizeof(Chunk) + size)) Chunk{nullptr, size};
  const std::lock_guard lock(guard_->mutex);
  return ::new (lender_->allocate(sizeof(Chunk) + size, alignof(Chunk))) Chunk{nullptr, size};
}

void CommandQueue::borrow_from(CommandQueue& lender, Lending& guard) noexcept {
  lender_ = &lender;
  guard_ = &guard;
}

void CommandQueue::splice(CommandQueue& borrower) noexcept {
  if (borrower.head_ == nullptr) return;
  (head_ != nullptr ? tail_->next : head_) = std::exchange(borrower.head_, nullptr);
  tail_ = borrower.tail_;
  size_ += std::exchange(borrower.size_, 0);
}

void CommandQueue::push(Command& command) noexcept {
  (head_ != nullptr ? tail_->next : head_) = &command;
  tail_ = &command;
  ++size_;
}

Command* CommandQueue::pop() noexcept {
  if (head_ == nullptr) return nullptr;
  --size_;
  return std::exchange(head_, head_->next);
}

void CommandQueue::discard() noexcept {
  while (Command* const command = pop()) command->finish(*command, nullptr);
}

void CommandQueue::rewind() noexcept {
  current_ = nullptr;
  used_ = 0;
}

void CommandQueue::swap(CommandQueue& other) noexcept {
  std::swap(head_, other.head_);
  std::swap(tail_, other.tail_);
  std::swap(size_, other.size_);
  std::swap(chunks_, other.chunks_);
  std::swap(current_, other.current_);
  std::swap(used_, other.used_);
  std::swap(lender_, other.lender_);
  std::swap(guard_, other.guard_);
}

}  // namespace inlay::detail
