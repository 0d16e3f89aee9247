// The type-erased list behind Commands.
#pragma once

#include <inlay/core/detail/storage.hpp>

#include <cstddef>
#include <utility>

namespace inlay::detail {

struct Lending;

struct Command {
  Command* next = nullptr;
  /// Runs the command if there is a world to run it on, and destroys it either way.
  void (*finish)(Command& self, World* world) = nullptr;
};

/// Commands in the order given, in chunks of memory that are kept for the next round.
class CommandQueue {
 public:
  CommandQueue() noexcept = default;
  CommandQueue(CommandQueue&& other) noexcept { swap(other); }
  CommandQueue& operator=(CommandQueue other) noexcept {
    swap(other);
    return *this;
  }
  ~CommandQueue();

  /// Memory that stays put until rewind.
  void* allocate(std::size_t size, std::size_t align);
  void push(Command& command) noexcept;
  /// Moves the commands of a queue that borrows this one's memory to the end of this one.
  void splice(CommandQueue& borrower) noexcept;
  /// Has an empty queue take its memory from `lender`, a slice at a time, under `guard`.
  void borrow_from(CommandQueue& lender, Lending& guard) noexcept;
  /// Takes the oldest command, or null.
  Command* pop() noexcept;
  /// Destroys every command without running it.
  void discard() noexcept;
  /// Makes all memory free for reuse. No command is left.
  void rewind() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  struct Chunk;

  Chunk* new_chunk(std::size_t least);
  void swap(CommandQueue& other) noexcept;

  Command* head_ = nullptr;
  Command* tail_ = nullptr;
  std::size_t size_ = 0;
  Chunk* chunks_ = nullptr;
  Chunk* current_ = nullptr;
  std::size_t used_ = 0;
  CommandQueue* lender_ = nullptr;
  Lending* guard_ = nullptr;
};

template <class Action>
struct CommandFor : Command {
  template <class... Args>
  explicit CommandFor(Args&&... args) : action{std::forward<Args>(args)...} {
    finish = [](Command& self, World* world) {
      struct Destroy {
        CommandFor& command;
        ~Destroy() { command.~CommandFor(); }
      } const destroy{static_cast<CommandFor&>(self)};
      if (world != nullptr) destroy.command.action(*world);
    };
  }

  Action action;
};

template <class Action>
void enqueue(CommandQueue& queue, Action&& action) {
  using Stored = CommandFor<std::decay_t<Action>>;
  queue.push(*::new (queue.allocate(sizeof(Stored), alignof(Stored)))
                 Stored(std::forward<Action>(action)));
}

}  // namespace inlay::detail
