// A stream of messages from a server to a client, which arrive once and in order over any number of
// connections.
//
// A transport's reliable delivery ends with its connection, takes messages of a limited size, and
// gives up on a peer that is too far behind. So a message is cut into numbered fragments, the
// sender keeps each until the receiver's receipt confirms it, and only a window of them is on its
// way.
#pragma once

#include <deque>

#include "net/wire.hpp"

namespace inlay::detail {

class Outbox {
 public:
  /// Fragments are sent as messages of this kind, while fewer than `window` bytes are unconfirmed.
  Outbox(Message kind, std::size_t window) noexcept : kind_(kind), window_(window) {}

  /// Returns the number of the message's last fragment. Those count from 1.
  std::uint64_t push(std::string_view message);

  /// Sends what the window has room for, and returns how many bytes that was.
  std::size_t send(Transport& transport, ConnectionId connection);

  /// The receiver is done with the fragments up to `number`. False if there is no such fragment.
  bool acknowledge(std::uint64_t number);

  /// After a new connection: all that is unconfirmed will be sent again.
  void restart() noexcept { sent_ = bytes_sent_ = 0; }

  [[nodiscard]] std::uint64_t acknowledged() const noexcept { return acknowledged_; }
  /// Roughly the memory that it holds.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] bool is_full() const noexcept { return bytes_ >= window_; }

 private:
  Message kind_;
  std::size_t window_;
  std::uint64_t acknowledged_ = 0;
  /// Those after `acknowledged_`, of which the first `sent_` are on their way.
  std::deque<std::string> fragments_;
  std::size_t sent_ = 0;
  std::size_t bytes_ = 0;
  std::size_t bytes_sent_ = 0;
};

class Inbox {
 public:
  struct Entry {
    /// That of its last fragment.
    std::uint64_t number = 0;
    std::string bytes;
  };

  /// Takes a fragment, after its first byte. False if it makes no sense, or the sender ignores its
  /// window.
  bool receive(std::string_view fragment);

  /// The oldest whole message, or null. It stays where it is until `pop`.
  [[nodiscard]] const Entry* front() const noexcept {
    return messages_.empty() ? nullptr : &messages_.front();
  }
  Entry pop();

  /// What to confirm: the fragments before the end of the first message that still waits.
  [[nodiscard]] std::uint64_t consumed() const noexcept {
    return messages_.empty() ? received_ : messages_.front().number - 1;
  }

 private:
  std::uint64_t received_ = 0;
  std::string partial_;
  std::deque<Entry> messages_;
  /// Of the whole messages.
  std::size_t bytes_ = 0;
};

}  // namespace inlay::detail
