#include "net/wire.hpp"

#include "io/internal/manifest.hpp"
#include "io/internal/packing.hpp"
#include "support/text.hpp"

namespace inlay::detail {

std::string make_message(Message kind, std::initializer_list<std::uint64_t> numbers) {
  std::string message(1, static_cast<char>(kind));
  for (const std::uint64_t number : numbers) put_varint(message, number);
  return message;
}

std::optional<TransportEvent> next_event(Transport& transport, std::size_t& count) {
  if (count++ >= most_messages_per_tick) return std::nullopt;
  std::optional<TransportEvent> event = transport.poll();
  if (event && event->what == TransportEvent::connected && event->connection == 0) {
    fail("Transport::poll: a connection has the number 0. Count connections from 1.");
  }
  return event;
}

void require_sendable(std::string_view bytes, Delivery delivery) {
  if (bytes.size() > (delivery == Delivery::reliable ? largest_message : largest_datagram))
    fail("send: a message of " + std::to_string(bytes.size()) + " bytes is too large.");
}

std::string sanitised(std::string_view text) {
  std::string kept = valid_utf8(text.substr(0, 400));
  std::ranges::replace_if(
      kept, [](char byte) { return (byte >= 0 && byte < ' ') || byte == 127; }, '?');
  return kept;
}

std::string why_unreadable(std::string_view refusal) {
  return refusal.empty() ? sent_malformed
                         : "it sent a value that cannot be taken: " + sanitised(refusal);
}

std::string Handshake::hello() const {
  std::string out = make_message(Message::hello, {wire_version});
  put_text(out, model);
  put_text(out, name);
  put_varint(out, types.size());
  for (const auto& [type, hash] : types) {
    put_text(out, type);
    put_fixed(out, hash);
  }
  return out;
}

Outcome Handshake::compare(ByteReader& in) const {
  if (const std::uint64_t version = in.varint(); in.ok() && version != wire_version) {
    return Problem{"the host has version " + std::to_string(wire_version) +
                   " of Inlay's messages, and the joiner has " + std::to_string(version)};
  }
  for (const std::string* own : {&model, &name}) {
    const std::string_view other = in.text();
    if (in.ok() && other != *own)
      return Problem{"the host speaks " + in_quotes(*own) + ", and the joiner " +
                     in_quotes(sanitised(other))};
  }
  std::map<std::string, std::uint64_t> unseen = types;
  for (std::uint64_t count = in.varint(); count > 0 && in.ok(); --count) {
    const std::string type(in.text());
    const auto hash = in.fixed<std::uint64_t>();
    const auto own = unseen.extract(type);
    if (in.ok() && !own) return Problem{"only the joiner has the " + sanitised(type)};
    if (in.ok() && own.mapped() != hash)
      return Problem{"the " + type + " differs between the host and the joiner"};
  }
  if (!in.ok()) return Problem{sent_malformed};
  if (unseen.empty()) return {};
  return Problem{"only the host has the " + unseen.begin()->first};
}

std::uint64_t fingerprint(const Shape& shape, std::string_view extra) {
  Table table;
  table.key.role = shape.binding.relation != nullptr ? StorageRole::links : StorageRole::values;
  table.subject = &shape;
  Manifest manifest = describe_tables(*shape.registry, {table});
  manifest.version = 0;
  manifest.tables[0].about.clear();
  return hash_bytes(manifest_text(manifest).append(extra));
}

}  // namespace inlay::detail
