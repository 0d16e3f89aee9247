#include <inlay/core/detail/command_queue.hpp>

#include <algorithm>
#include <memory>

namespace inlay::detail {

/// The head of an allocation, whose other `size` bytes hold commands.
struct CommandQueue::Chunk {
  Chunk* next = nullptr;
  std::size_t size = 0;
};

CommandQueue::~CommandQueue() {
  discard();
  while (chunks_ != nullptr) ::operator delete(std::exchange(chunks_, chunks_->next));
}

void* CommandQueue::allocate(std::size_t size, std::size_t align) {
  constexpr std::size_t smallest_chunk = 1024;
  constexpr std::size_t largest_chunk = std::size_t{256} << 10;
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
    if (next == nullptr) {
      const std::size_t usual =
          current_ != nullptr ? std::min(2 * current_->size, largest_chunk) : smallest_chunk;
      const std::size_t bytes = std::max(usual, size + align);
      next = ::new (::operator new(sizeof(Chunk) + bytes)) Chunk{nullptr, bytes};
    }
    current_ = next;
    used_ = 0;
  }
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
}

}  // namespace inlay::detail
