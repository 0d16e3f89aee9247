#include "net/wire.hpp"

#include "core/text.hpp"
#include "io/manifest.hpp"
#include "io/packing.hpp"

namespace inlay::detail {

std::optional<TransportEvent> next_event(Transport& transport) {
  std::optional<TransportEvent> event = transport.poll();
  if (event && event->what == TransportEvent::connected && event->connection == 0) {
    fail("Transport::poll: a connection has the number 0. Count connections from 1.");
  }
  return event;
}

std::string harmless(std::string_view text) {
  std::string kept = valid_utf8(text.substr(0, 400));
  std::ranges::replace_if(
      kept, [](char letter) { return (letter >= 0 && letter < ' ') || letter == 127; }, '?');
  return kept;
}

void Terms::write(std::string& out) const {
  put_count(out, wire_version);
  put_text(out, model);
  put_text(out, name);
  put_count(out, types.size());
  for (const auto& [type, hash] : types) {
    put_text(out, type);
    put_fixed(out, hash);
  }
}

std::string Terms::compare(ByteReader& in) const {
  if (const std::uint64_t version = in.count(); in.ok() && version != wire_version) {
    return "the host has version " + std::to_string(wire_version) +
           " of Inlay's messages, and the joiner has " + std::to_string(version);
  }
  for (const std::string* own : {&model, &name}) {
    const std::string_view other = in.text();
    if (in.ok() && other != *own)
      return "the host speaks " + in_quotes(*own) + ", and the joiner " +
             in_quotes(harmless(other));
  }
  std::map<std::string, std::uint64_t> unseen = types;
  for (std::uint64_t count = in.count(); count > 0 && in.ok(); --count) {
    const std::string type(in.text());
    const auto hash = in.fixed<std::uint64_t>();
    const auto own = unseen.extract(type);
    if (in.ok() && !own) return "only the joiner has the " + harmless(type);
    if (in.ok() && own.mapped() != hash)
      return "the " + type + " differs between the host and the joiner";
  }
  if (!in.ok()) return std::string(sent_nonsense);
  return unseen.empty() ? "" : "only the host has the " + unseen.begin()->first;
}

std::uint64_t fingerprint(const Shape& shape, std::string_view extra) {
  Table table;
  table.key.keeping = shape.relation != nullptr ? Keeping::links : Keeping::values;
  table.subject = &shape;
  Manifest manifest = describe_tables(*shape.registry, {table});
  manifest.version = 0;
  manifest.tables[0].about.clear();
  return hash_bytes(manifest_text(manifest).append(extra));
}

}  // namespace inlay::detail
