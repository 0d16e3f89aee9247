#include "net/stream.hpp"

namespace inlay::detail {
namespace {

/// More than any sender's window, than a resource, and than an entity with 64 of the largest
/// values.
constexpr std::size_t most_bytes_in_inbox = 16 << 20;

/// A fragment's size, plus the overhead of queueing or sending it.
std::size_t cost_of(std::string_view bytes) noexcept { return bytes.size() + 64; }

}  // namespace

std::uint64_t StreamOutbox::push(std::string_view message) {
  do {
    const std::string_view part = message.substr(0, fragment_size_);
    message.remove_prefix(part.size());
    const std::uint64_t number = acknowledged_ + fragments_.size() + 1;
    fragments_.push_back(make_message(kind_, {number, message.empty()}).append(part));
    bytes_ += cost_of(fragments_.back());
  } while (!message.empty());
  return acknowledged_ + fragments_.size();
}

std::size_t StreamOutbox::send(Transport& transport, ConnectionId connection, std::size_t budget) {
  std::size_t total = 0;
  for (; can_send() && total < budget; ++sent_) {
    transport.send(connection, fragments_[sent_], Delivery::reliable);
    bytes_sent_ += cost_of(fragments_[sent_]);
    total += fragments_[sent_].size();
  }
  return total;
}

bool StreamOutbox::acknowledge(std::uint64_t number) {
  if (number > acknowledged_ + fragments_.size()) return false;
  for (; acknowledged_ < number; ++acknowledged_, fragments_.pop_front()) {
    bytes_ -= cost_of(fragments_.front());
    // The fragment may have arrived over an earlier connection.
    if (sent_ == 0) continue;
    --sent_;
    bytes_sent_ -= cost_of(fragments_.front());
  }
  return true;
}

bool StreamInbox::receive(std::string_view fragment) {
  ByteReader in(fragment);
  const std::uint64_t number = in.varint(received_ + 1);
  const bool is_last = in.varint(1) != 0;
  if (!in.ok() || number <= received_) return in.ok();
  if (bytes_ + partial_.size() > most_bytes_in_inbox) return false;
  partial_ += in.bytes(in.left());
  received_ = number;
  if (!is_last) return true;
  messages_.push_back({number, std::exchange(partial_, {})});
  bytes_ += cost_of(messages_.back().bytes);
  return true;
}

StreamInbox::Entry StreamInbox::pop() {
  Entry oldest = std::move(messages_.front());
  messages_.pop_front();
  bytes_ -= cost_of(oldest.bytes);
  return oldest;
}

}  // namespace inlay::detail
