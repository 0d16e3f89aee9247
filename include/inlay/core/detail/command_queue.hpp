// The type-erased list behind Commands.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/detail/storage.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace inlay::detail {

struct Lending;
class ThreadBuffer;

/// The calling thread's buffer while it runs its share of a par_each, and otherwise null.
extern constinit thread_local ThreadBuffer* current_thread_buffer;

INLAY_INLINE bool may_be_in_par_each() noexcept {
#if defined(_WIN32)
  return true;  // A DLL cannot export a thread-local variable.
#else
  return current_thread_buffer != nullptr;
#endif
}

/// Commands in the order given, as a stream of records. A record is a handler, and then the action
/// that it runs. The stream lies in slices that are joined by jump records, and the slices are cut
/// from chunks of memory that are kept for the next round.
class CommandQueue {
 public:
  CommandQueue() noexcept = default;
  CommandQueue(CommandQueue&& other) noexcept { swap(other); }
  CommandQueue& operator=(CommandQueue other) noexcept {
    swap(other);
    return *this;
  }
  ~CommandQueue();

  /// Adds a command that calls `action(world)`. With `Spawns`, that returns an entity, and this
  /// returns where it will be kept until rewind. It is null until then.
  template <bool Spawns = false, class Action>
  INLAY_INLINE const Entity* push(Action&& action) {
    using Layout = Record<std::decay_t<Action>, Spawns>;
    if (!INLAY_LIKELY(static_cast<std::size_t>(end_ - tail_) >= Layout::most_bytes)) {
      start_slice(Layout::most_bytes);
    }
    const Layout record{tail_};
    tail_ = record.end();
    const Entity* const born = Spawns ? ::new (record.born()) Entity : nullptr;
    // The constructor may throw, or add commands of its own.
    if constexpr (!std::is_trivially_constructible_v<std::decay_t<Action>, Action>) {
      ::new (record.start) Handler(&skip<Layout>);
    }
    ::new (record.action()) std::decay_t<Action>(std::forward<Action>(action));
    ::new (record.start) Handler(&handle<std::decay_t<Action>, Spawns>);
    ++size_;
    return born;
  }

  /// Runs and destroys some of the oldest commands, and stops if one resets the world. Without a
  /// world, it only destroys them. The queue is not empty.
  void run_some(const Storage* storage) { handler_at(head_)(*this, storage); }

  /// Moves the commands of a queue that borrows this one's memory to the end of this one.
  void splice(CommandQueue& borrower) noexcept;
  /// Has an empty queue take its slices from `lender`, under `guard`.
  void borrow_from(CommandQueue& lender, Lending& guard) noexcept;
  /// Destroys every command without running it.
  void discard() noexcept;
  /// Makes all memory free for reuse. No command is left.
  void rewind() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  /// Takes the record at the head of the queue, and perhaps more.
  using Handler = void (*)(CommandQueue& queue, const Storage* storage);
  struct Chunk;
  struct Jump;

  /// Where the pieces of a record lie.
  template <class Action, bool Spawns>
  struct Record {
    static constexpr std::size_t unit = alignof(Handler);
    static constexpr std::size_t header = sizeof(Handler) + (Spawns ? sizeof(Entity) : 0);
    static constexpr std::size_t body = (sizeof(Action) + unit - 1) / unit * unit;
    static constexpr std::size_t most_padding = alignof(Action) > unit ? alignof(Action) - unit : 0;
    static constexpr std::size_t most_bytes = header + most_padding + body;

    [[nodiscard]] void* born() const noexcept { return start + sizeof(Handler); }
    [[nodiscard]] void* action() const noexcept {
      const auto address = reinterpret_cast<std::uintptr_t>(start + header);
      return start + header + ((0 - address) & most_padding);
    }
    [[nodiscard]] char* end() const noexcept { return static_cast<char*>(action()) + body; }

    char* start;
  };

  /// A command leaves the queue before it runs, since it may add commands, or apply or discard the
  /// rest.
  template <class Action, bool Spawns>
  INLAY_INLINE void take_one(const Storage* storage) {
    const Record<Action, Spawns> record{head_};
    head_ = record.end();
    --size_;
    Action& action = *std::launder(static_cast<Action*>(record.action()));
    const OnExit destroy([&] { action.~Action(); });
    if (storage == nullptr) return;
    if constexpr (Spawns) {
      *std::launder(static_cast<Entity*>(record.born())) = action(*storage->owner);
    } else {
      action(*storage->owner);
    }
  }

  /// Takes a run of commands of one type in one loop.
  template <class Action, bool Spawns>
  INLAY_NOINLINE void take_run(const Storage& storage) {
    const std::uint64_t resets = storage.resets;
    do {
      take_one<Action, Spawns>(&storage);
    } while (size_ != 0 && handler_at(head_) == &handle<Action, Spawns> &&
             storage.resets == resets);
  }

  /// The loop is a function of its own, because saving its registers would slow a lone command.
  template <class Action, bool Spawns>
  static void handle(CommandQueue& queue, const Storage* storage) {
    if (storage != nullptr && queue.size_ > 1 &&
        handler_at(Record<Action, Spawns>{queue.head_}.end()) == &handle<Action, Spawns>) {
      return queue.take_run<Action, Spawns>(*storage);
    }
    queue.take_one<Action, Spawns>(storage);
  }

  template <class Layout>
  static void skip(CommandQueue& queue, const Storage*) noexcept {
    queue.head_ = Layout{queue.head_}.end();
  }

  static Handler handler_at(char* record) noexcept {
    return *std::launder(reinterpret_cast<Handler*>(record));
  }

  /// Continues the stream in a new slice, with room for at least `least` bytes.
  void start_slice(std::size_t least);
  /// Ends the stream's last slice with a jump to `next`.
  void link(char* next) noexcept;
  /// Memory from the chunks, which stays put until rewind.
  char* allocate(std::size_t size);
  void swap(CommandQueue& other) noexcept;

  /// The oldest record, where the next one goes, and the end of its slice less room for a jump.
  char* head_ = nullptr;
  char* tail_ = nullptr;
  char* end_ = nullptr;
  std::size_t size_ = 0;
  /// Of the last slice.
  std::size_t slice_size_ = 0;
  Chunk* chunks_ = nullptr;
  Chunk* current_ = nullptr;
  std::size_t used_ = 0;
  CommandQueue* lender_ = nullptr;
  Lending* guard_ = nullptr;
};

template <class Action>
void enqueue(CommandQueue& queue, Action&& action) {
  queue.push(std::forward<Action>(action));
}

}  // namespace inlay::detail
