#include "net/resources.hpp"

#include "net/mirror.hpp"
#include "net/replica.hpp"
#include "reflect/internal/fill.hpp"

namespace inlay::detail {
namespace {

/// In bytes. It leaves room in a datagram for any header.
constexpr std::size_t largest_small_resource = largest_datagram - 64;
/// The most bytes that a handle takes on the wire.
constexpr std::size_t longest_handle = 14;

}  // namespace

void ResourceCache::refresh(FirstFailure& failure) {
  for (std::size_t i = 0; i < entries_.size(); ++i)
    failure.attempt([&] { update(protocol_.resources[i], entries_[i]); });
}

void ResourceCache::update(const Declaration& declaration, Entry& entry) {
  const ColumnView column = find_column(*world_, declaration.held());
  // The entry has no cursor until the end, so a call that throws is made again.
  ChangeCursor cursor = std::exchange(entry.cursor, {});
  if (std::exchange(entry.column, column) != column) cursor = {};
  const bool is_written = column.resource_changed(cursor) || is_always_copied(declaration.held());

  CachedValue& cached = entry.value;
  if (column.resource() == nullptr) {
    cached = {};
  } else if (is_written) {
    EncodedValue now;
    declaration.codec.encode(column.resource(), now);
    if (now.bits.bytes().size() + longest_handle * now.handles.size() > largest_resource)
      fail("send: the resource " + declaration.shape().name() + " takes more than 8 MiB.");
    if (cached.version == 0 || now != cached.single)
      cached = {++last_version_, !now.handles.empty(), std::move(now), {}};
  }
  entry.cursor = cursor;
}

void ResourceSender::choose(const Replica& replica, std::uint64_t tick) {
  for (std::size_t type = 0; type < sent_.size(); ++type) {
    Sent& sent = sent_[type];
    // One that changes faster than it can be sent skips the values in between.
    if (sent.last_fragment > large.last_sent()) continue;
    const CachedValue& value = cache_[type];
    const std::pair now(value.version, replica.view_version());
    if (std::exchange(sent.compared, now) == now && sent.version) continue;
    const std::uint64_t wanted = replica.wanted_version(value);
    if (std::exchange(sent.version, wanted) == wanted) continue;

    BitWriter item;
    item.put_gamma(type + 1);
    item.put_flag(value.version != 0);
    for (const EncodedValue& part : value.encoded()) {
      replica.protocol.resources[type].codec.write(
          part, 0, item, [&](Entity handle) { return replica.wire_if_visible(handle); });
    }
    if (item.bytes().size() <= largest_small_resource) {
      small_.emplace_back(type, std::move(item));
      continue;
    }
    BitWriter message;
    message.put_number(tick);
    message.append(item);
    message.put_gamma(0);
    sent.packet = 0;
    sent.last_fragment = large.push(message.bytes());
  }
}

void ResourceSender::write_small(std::uint64_t packet, BitWriter& out) {
  for (; !small_.empty() && out.bits() + small_.back().second.bits() < 8 * largest_datagram;
       small_.pop_back()) {
    out.append(small_.back().second);
    sent_[small_.back().first].packet = packet;
  }
  out.put_gamma(0);
}

void ResourceSender::mark_lost(std::uint64_t packet) noexcept {
  for (Sent& sent : sent_) {
    if (sent.packet == packet) sent.version.reset();
  }
}

bool ResourceReceiver::parse(BitReader& in, Budget& budget, std::vector<Received>& list) const {
  while (const auto number = static_cast<std::size_t>(in.gamma(ticks_.size()))) {
    if (list.size() == ticks_.size()) return in.refuse();
    Received& received = list.emplace_back(Received{number - 1, nullptr});
    if (!in.flag()) continue;
    const Codec& codec = protocol_.resources[received.type].codec;
    if (!budget.spend(1, codec.shape().bytes)) return in.refuse_as_too_large();
    received.value = codec.read_new(in, budget);
    if (!received.value) return false;
  }
  return in.ok();
}

void ResourceReceiver::apply(World& world, const Mirror& mirror, const Received& received,
                             std::uint64_t tick) {
  if (tick <= ticks_[received.type]) return;
  ticks_[received.type] = tick;
  const Shape& shape = protocol_.resources[received.type].shape();
  const TypeInfo& type = *shape.binding.info;
  if (!received.value) return static_cast<void>(remove_resource(world, type));

  void* const value = received.value->get();
  if (facts_of(shape).has_entities) mirror.map_to_local(shape, value);
  if (const ColumnView column = find_column(world, type); column.resource() != nullptr) {
    // In place, so that references to it stay good.
    Budget unlimited(UINT64_MAX);
    copy_over(shape, column.edit_resource(), value, &unlimited);
  } else {
    auto build = [&](void* place) { build_copy(shape, place, value); };
    put_resource(world, part_calling(type, build), "Client::update");
  }
}

}  // namespace inlay::detail
