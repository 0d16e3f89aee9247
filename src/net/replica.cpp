#include "net/replica.hpp"

#include <cmath>

namespace inlay::detail {
namespace {

/// The version of what has to be sent again.
constexpr std::uint64_t lost_version = UINT64_MAX;
/// How many packets are remembered, for acknowledgements that come late.
constexpr std::size_t most_packets = 2 * receipt_window;

}  // namespace

/// `number` is where the entity in the same place of the last view was, which saves a lookup.
void Replica::show(Entity entity, float priority, ValueCache& cache, std::uint32_t& number) {
  const CachedEntity& cached = cache.of(entity);
  if (cached.present == 0) return;
  if (number >= slots_.size() || slots_[number].entity != entity ||
      slots_[number].stage == Stage::leaving) {
    number = slot_of_.try_emplace(entity, no_slot).first->second;
  }
  if (number == no_slot || slots_[number].stage == Stage::leaving) {
    if (free_slots_.empty()) {
      free_slots_.push(static_cast<std::uint32_t>(slots_.size()));
      slots_.emplace_back();
      sent_.resize(slots_.size() * types_);
    }
    slot_of_[entity] = number = free_slots_.top();
    free_slots_.pop();
    slots_[number] = {
        .entity = entity, .stage = Stage::unsent, .urgent = true, .since_packet = next_packet()};
    std::ranges::fill(std::span(sent_).subspan(number * types_, types_), Sent{});
  }
  Slot& slot = slots_[number];
  // Nothing may wait for ever, and NaN cannot be sorted.
  priority = priority > 1e-3F ? std::min(priority, 1e9F) : 1e-3F;
  slot.priority =
      std::exchange(slot.seen, tick_) == tick_ ? std::max(slot.priority, priority) : priority;
  slot.cached = &cached;
}

void Replica::look(std::uint64_t tick, const Storage& storage, ValueCache& cache,
                   std::span<const ShownEntity> view, Entity controlled) {
  tick_ = tick;
  if (storage.is_alive(controlled)) show(controlled, 1, cache, controlled_);
  last_view_.resize(view.size(), no_slot);
  for (std::size_t i = 0; i < view.size(); ++i) {
    constexpr std::size_t ahead = 8;
    if (i + ahead < view.size()) cache.expect(view[i + ahead].entity);
    if (storage.is_alive(view[i].entity))
      show(view[i].entity, view[i].priority, cache, last_view_[i]);
  }
  const Slot* const own = visible_slot(controlled);
  controlled_ = own != nullptr ? static_cast<std::uint32_t>(own - slots_.data()) : no_slot;

  for (std::uint32_t number = 0; number < slots_.size(); ++number) {
    Slot& slot = slots_[number];
    if (slot.seen == tick || slot.stage == Stage::free || slot.stage == Stage::leaving) continue;
    if (slot.stage == Stage::unsent) {
      slot_of_.erase(slot.entity);
      slot = {};
      free_slots_.push(number);
    } else {
      slot = {.entity = slot.entity,
              .stage = Stage::leaving,
              .urgent = true,
              .seen = slot.seen,
              .since_packet = next_packet()};
    }
  }

  const double patience = 1.25 * round_trip_ + 3;
  for (; first_awaited_ < next_packet(); ++first_awaited_) {
    const Packet& packet = packets_[static_cast<std::size_t>(first_awaited_ - first_packet_)];
    const bool is_crowded = next_packet() - first_awaited_ > receipt_window;
    if (!packet.acknowledged && !is_crowded &&
        static_cast<double>(tick - packet.tick) < (packet.reliable ? 8 : 1) * patience)
      break;
    lose(first_awaited_);
  }
  for (; first_packet_ < first_awaited_ &&
         (packets_.size() > most_packets || packets_[0].acknowledged);
       ++first_packet_) {
    packets_.pop_front();
  }
}

const Replica::Slot* Replica::visible_slot(Entity entity) const {
  const auto found = slot_of_.find(entity);
  return found != slot_of_.end() && slots_[found->second].seen == tick_ ? &slots_[found->second]
                                                                        : nullptr;
}

/// One that has just gone counts, so that the events of its last tick can name it.
bool Replica::knows(Entity entity) const {
  const auto found = slot_of_.find(entity);
  return found != slot_of_.end() && slots_[found->second].seen + 1 >= tick_;
}

/// A value is sent again when one of its handles comes into view, and once more when the client is
/// known to have that entity. So the client never has to remember a handle that it could not map.
std::uint64_t Replica::wanted_version(const CachedValue& value) const {
  if (!value.has_handles) return value.version;
  // Spread out first, or a small change to it could cancel one to a slot.
  std::uint64_t version = mix_hash(0, value.version);
  for (const Piece& piece : value.pieces()) {
    for (const Entity handle : piece.handles) {
      const Slot* const slot = visible_slot(handle);
      version = mix_hash(
          version,
          slot == nullptr ? 1 : 2 * slot->since_packet + (slot->stage == Stage::known ? 1 : 0));
    }
  }
  return version;
}

std::optional<Replica::Change> Replica::change_of(std::uint32_t number) {
  Slot& slot = slots_[number];
  if (slot.stage == Stage::free) return std::nullopt;
  if (slot.stage == Stage::leaving)
    return slot.urgent ? std::optional(Change{number, Record::despawn}) : std::nullopt;
  const CachedEntity& cached = *slot.cached;
  const bool is_own = number == controlled_;
  if (!slot.urgent && !is_own && !cached.has_handles && cached.changed <= slot.settled)
    return std::nullopt;

  Word changed = 0;
  Word ever_sent = 0;
  for (std::size_t i = 0; i < types_; ++i) {
    const Sent& sent = sent_[number * types_ + i];
    changed |= Word{sent.version != wanted_version(cached.values[i])} << i;
    ever_sent |= Word{sent.packet != 0} << i;
  }
  if (changed == 0 && !is_own) {
    slot.settled = tick_;
    slot.urgent = false;
    return std::nullopt;
  }
  // Until the client is known to have the entity, each record is enough to make it.
  if (slot.stage != Stage::known) return Change{number, Record::spawn, cached.present | ever_sent};
  return Change{number, Record::update, is_own ? cached.present | changed : changed};
}

void Replica::choose(std::size_t budget) {
  const auto bits_of = [&](const Change& change) {
    std::size_t bits = change.kind == Record::spawn ? 48 : 8;
    for (const std::uint32_t type : SetBits(change.types)) {
      for (const Piece& piece : slots_[change.slot].cached->values[type].pieces()) {
        bits += 1 + piece.bits.bits() + 28 * piece.handles.size();
      }
    }
    return bits;
  };
  changes_.clear();
  std::size_t total = 0;
  for (std::uint32_t number = 0; number < slots_.size(); ++number) {
    const std::optional<Change> change = change_of(number);
    if (!change) continue;
    Slot& slot = slots_[number];
    slot.claim = number == controlled_             ? HUGE_VALF
                 : change->kind == Record::despawn ? 1e30F
                                                   : slot.claim + slot.priority;
    total += bits_of(changes_.emplace_back(*change));
  }
  if (total <= 8 * budget) return;

  std::ranges::sort(changes_, {}, [&](const Change& change) {
    return std::pair(-slots_[change.slot].claim, change.slot);
  });
  std::size_t count = controlled_ != no_slot ? 1 : 0;
  for (total = 0; count < changes_.size() && total < 8 * budget;)
    total += bits_of(changes_[count++]);
  changes_.resize(count);
  std::ranges::sort(changes_, {}, &Change::slot);
}

void Replica::write_values(const Change& change, BitWriter& out) const {
  const auto tell = [&](Entity handle) {
    return visible_slot(handle) != nullptr ? handle : Entity{};
  };
  for (const std::uint32_t type : SetBits(change.types)) {
    const Declaration& declaration = agreement_.components[type];
    const bool has_links = declaration.has_links();
    for (const Piece& piece : slots_[change.slot].cached->values[type].pieces()) {
      if (has_links && !tell(piece.handles[0])) continue;
      out.put_flag(true);
      if (has_links) out.put_handle(piece.handles[0]);
      if (!has_links || declaration.shape().relation != nullptr)
        declaration.codec.write(piece, has_links ? 1 : 0, out, tell);
    }
    if (has_links || slots_[change.slot].cached->values[type].pieces().empty()) out.put_flag(false);
  }
}

void Replica::note_sent(const Change& change, std::uint64_t packet) {
  Slot& slot = slots_[change.slot];
  slot.urgent = false;
  slot.claim = 0;
  slot.settled = tick_;
  if (slot.stage == Stage::unsent) slot.stage = Stage::spawning;
  for (const std::uint32_t type : SetBits(change.types)) {
    sent_[change.slot * types_ + type] = {wanted_version(slot.cached->values[type]), packet};
  }
}

void Replica::write_packet(std::span<const Change>& rest, std::uint64_t last_input,
                           const Function<void(std::string_view)>& send) {
  const std::uint64_t number = next_packet();
  packet_.clear();
  packet_.put(static_cast<std::uint8_t>(Message::state), 8);
  packet_.put_number(number);
  packet_.put_number(tick_);
  packet_.put_small(controlled_ != no_slot ? controlled_ + std::uint64_t{1} : 0);
  if (controlled_ != no_slot) packet_.put_number(last_input);

  std::size_t count = 0;
  std::uint32_t next_slot = 0;
  Word last_types = 0;
  for (const Change& change : rest) {
    record_.clear();
    record_.put_small(change.slot - next_slot);
    // The usual record is an update of the same types as the one before.
    const bool is_usual = change.kind == Record::update && change.types == last_types;
    record_.put_flag(is_usual);
    if (!is_usual) record_.put(static_cast<std::uint64_t>(change.kind), 2);
    if (change.kind == Record::spawn) record_.put_handle(slots_[change.slot].entity);
    if (!is_usual && change.kind != Record::despawn)
      record_.put(change.types, static_cast<unsigned>(types_));
    write_values(change, record_);
    if (count != 0 && packet_.bits() + record_.bits() > 8 * largest_datagram) break;

    packet_.append(record_);
    note_sent(change, number);
    ++count;
    next_slot = change.slot + 1;
    if (change.kind != Record::despawn) last_types = change.types;
  }
  if (packet_.bytes().size() > largest_message) {
    fail("send: entity " + to_string(slots_[rest[0].slot].entity) +
         " takes more than 65536 bytes.");
  }
  packets_.push_back({tick_,
                      packet_.bytes().size() > largest_datagram,
                      false,
                      {rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count)}});
  rest = rest.subspan(count);
  send(packet_.bytes());
}

void Replica::write(std::size_t budget, std::uint64_t last_input,
                    const Function<void(std::string_view)>& send) {
  choose(budget);
  std::span<const Change> rest = changes_;
  do {
    write_packet(rest, last_input, send);
  } while (!rest.empty());
}

void Replica::acknowledge(std::uint64_t number) {
  if (number < first_packet_) return;
  Packet& packet = packets_[static_cast<std::size_t>(number - first_packet_)];
  if (std::exchange(packet.acknowledged, true)) return;
  if (!packet.reliable)
    round_trip_ += (std::min(static_cast<double>(tick_ - packet.tick), 120.0) - round_trip_) / 16;
  for (const Change& change : std::exchange(packet.changes, {})) {
    Slot& slot = slots_[change.slot];
    if (number < slot.since_packet) continue;
    if (slot.stage == Stage::spawning) slot.stage = Stage::known;
    if (slot.stage != Stage::leaving) continue;
    if (const auto latest = slot_of_.find(slot.entity);
        latest != slot_of_.end() && latest->second == change.slot) {
      slot_of_.erase(latest);
    }
    slot = {};
    free_slots_.push(change.slot);
  }
}

void Replica::lose(std::uint64_t number) {
  for (const Change& change : packets_[static_cast<std::size_t>(number - first_packet_)].changes) {
    Slot& slot = slots_[change.slot];
    if (number < slot.since_packet || slot.stage == Stage::free) continue;
    slot.urgent = true;
    for (const std::uint32_t type : SetBits(change.types)) {
      Sent& sent = sent_[change.slot * types_ + type];
      if (sent.packet == number) sent.version = lost_version;
    }
  }
}

bool Replica::take_receipt(BitReader& in) {
  const std::uint64_t newest = in.number(next_packet() - 1);
  const std::uint64_t count = in.number(std::min<std::uint64_t>(newest, receipt_window));
  for (std::uint64_t i = 0; i < count; ++i) {
    if (in.flag()) acknowledge(newest - i);
  }
  return in.ok();
}

void Replica::lose_all() {
  while (first_awaited_ < next_packet()) lose(first_awaited_++);
}

}  // namespace inlay::detail
