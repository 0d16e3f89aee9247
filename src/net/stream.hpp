// A stream of messages from a server to a client, which arrive once and in order over any number of
// connections.
//
// A transport's own reliable delivery is not enough: it ends with its connection, limits the size
// of a message, and drops a peer that is too far behind. So the StreamOutbox cuts each message into
// numbered fragments, keeps each until the client acks it, and has only a window of them in flight.
// The StreamInbox skips the fragments that it already has, and joins the rest.
#pragma once

#include <deque>

#include "net/wire.hpp"

namespace inlay::detail {

class StreamOutbox {
 public:
  /// Fragments are sent as messages of this kind, while fewer than `window` bytes await an ack.
  /// Each holds up to `fragment_size` bytes of a message.
  StreamOutbox(Message kind, std::size_t window,
               std::size_t fragment_size = largest_message - 16) noexcept
      : kind_(kind), window_(window), fragment_size_(fragment_size) {}

  /// Queues a message, and returns the number of its last fragment. Fragments count from 1.
  std::uint64_t push(std::string_view message);

  /// Sends what the window has room for, until it has spent `budget` bytes, and returns how many it
  /// spent.
  std::size_t send(Transport& transport, ConnectionId connection, std::size_t budget = SIZE_MAX);

  /// Frees the fragments up to `number`. Returns false if there is no such fragment.
  bool acknowledge(std::uint64_t number);

  /// After a reconnection: every fragment that has not been acked will be sent again.
  void restart() noexcept { sent_ = bytes_sent_ = 0; }

  [[nodiscard]] std::uint64_t acknowledged() const noexcept { return acknowledged_; }
  [[nodiscard]] std::uint64_t last_sent() const noexcept { return acknowledged_ + sent_; }
  [[nodiscard]] bool can_send() const noexcept {
    return sent_ < fragments_.size() && bytes_sent_ < window_;
  }
  /// Roughly the memory that it holds.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] bool is_full() const noexcept { return bytes_ >= window_; }

 private:
  Message kind_;
  std::size_t window_;
  std::size_t fragment_size_;
  std::uint64_t acknowledged_ = 0;
  /// The fragments after `acknowledged_`. The first `sent_` of them are in flight.
  std::deque<std::string> fragments_;
  std::size_t sent_ = 0;
  std::size_t bytes_ = 0;
  std::size_t bytes_sent_ = 0;
};

class StreamInbox {
 public:
  struct Entry {
    /// The number of the message's last fragment.
    std::uint64_t number = 0;
    std::string bytes;
  };

  /// Takes a fragment, without its first byte. Returns false if it is malformed, or if the sender
  /// has ignored its window.
  bool receive(std::string_view fragment);

  /// The oldest whole message, or null. It stays where it is until `pop`.
  [[nodiscard]] const Entry* front() const noexcept {
    return messages_.empty() ? nullptr : &messages_.front();
  }
  Entry pop();

  /// The fragment number to ack. It stops short of the first message that has not been popped, so a
  /// slow reader holds the sender back.
  [[nodiscard]] std::uint64_t consumed() const noexcept {
    return messages_.empty() ? received_ : messages_.front().number - 1;
  }

 private:
  std::uint64_t received_ = 0;
  std::string partial_;
  std::deque<Entry> messages_;
  /// The total size of `messages_`.
  std::size_t bytes_ = 0;
};

}  // namespace inlay::detail
