#include "net/replica.hpp"

#include <cmath>

namespace inlay::detail {
namespace {

/// The version of what has to be sent again.
constexpr std::uint64_t lost_version = UINT64_MAX;
/// How many packets are remembered, for acknowledgements that come late.
constexpr std::size_t most_packets = 2 * receipt_window;

}  // namespace

/// Gives an entity the lowest free slot, as one that the client has yet to be told of.
std::uint32_t Replica::take_slot(Entity entity) {
  if (free_slots_.empty()) {
    free_slots_.push(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
    sent_.resize(slots_.size() * types_);
  }
  const std::uint32_t number = slot_of_[entity] = free_slots_.top();
  free_slots_.pop();
  slots_[number] = {.entity = entity,
                    .wire = handles_.to_wire(entity),
                    .stage = Stage::unsent,
                    .urgent = true,
                    .since_packet = next_packet()};
  std::ranges::fill(std::span(sent_).subspan(number * types_, types_), Sent{});
  if (number >= max_entities_) overflow_.insert(number);
  return number;
}

void Replica::free_slot(std::uint32_t number) {
  const auto latest = slot_of_.find(slots_[number].entity);
  if (latest != slot_of_.end() && latest->second == number) slot_of_.erase(latest);
  slots_[number] = {};
  overflow_.erase(number);
  free_slots_.push(number);
}

void Replica::enqueue(std::uint32_t number) {
  if (number >= max_entities_) return;
  const Slot& slot = slots_[number];
  (slot.expedited || slot.stage == Stage::leaving ? first_ : waiting_).push(number);
}

/// What is sent of a value depends on the slots of its handles: see wanted_version. With a view,
/// every such value is looked at in each tick anyway.
void Replica::enqueue_referrers(Entity entity) {
  if (!sees_all_) return;
  cache_.each_referrer(entity, [this](Entity referrer) { enqueue(visible_slot(referrer)); });
}

/// `number` is a guess at its slot, which saves a lookup if it is right. It is corrected.
void Replica::show(Entity entity, float priority, std::uint32_t& number) {
  const CachedEntity& cached = cache_.of(entity);
  if (cached.present == 0) return;
  if (number >= slots_.size() || slots_[number].entity != entity ||
      slots_[number].stage == Stage::leaving) {
    number = visible_slot(entity);
  }
  if (number == no_slot) {
    number = take_slot(entity);
    ++visible_;
    enqueue_referrers(entity);
  }
  Slot& slot = slots_[number];
  // Nothing may wait for ever, and NaN cannot be sorted.
  priority = priority > 1e-3F ? std::min(priority, 1e9F) : 1e-3F;
  slot.priority =
      std::exchange(slot.seen, tick_) == tick_ ? std::max(slot.priority, priority) : priority;
  slot.cached = &cached;
  if (cached.has_handles || cached.changed > slot.settled) enqueue(number);
}

void Replica::hide(std::uint32_t number) {
  Slot& slot = slots_[number];
  const Entity entity = slot.entity;
  just_left_.push_back(slot.wire);
  --visible_;
  if (slot.stage == Stage::unsent) {
    free_slot(number);
  } else {
    slot = {.entity = entity,
            .wire = slot.wire,
            .stage = Stage::leaving,
            .urgent = true,
            .since_packet = next_packet()};
    enqueue(number);
  }
  enqueue_referrers(entity);
}

void Replica::hide_unseen() {
  for (std::uint32_t number = 0; number < slots_.size(); ++number) {
    const Slot& slot = slots_[number];
    if (slot.seen != tick_ && slot.stage != Stage::free && slot.stage != Stage::leaving)
      hide(number);
  }
}

/// After a restore or a load, hides each entity whose handle may now be another's.
void Replica::hide_replaced() {
  if (std::exchange(handles_version_, handles_.version()) == handles_.version()) return;
  sees_all_ = false;
  for (std::uint32_t number = 0; number < slots_.size(); ++number) {
    const Slot& slot = slots_[number];
    if (slot.stage == Stage::free || slot.stage == Stage::leaving) continue;
    if (slot.wire != handles_.to_wire(slot.entity)) hide(number);
  }
}

void Replica::look(std::uint64_t tick, const World& world, std::span<const ShownEntity> view,
                   Entity controlled) {
  tick_ = tick;
  sees_all_ = false;
  just_left_.clear();
  hide_replaced();
  if (world.alive(controlled)) show(controlled, 1, controlled_);
  last_view_.resize(view.size(), no_slot);
  for (std::size_t i = 0; i < view.size(); ++i) {
    constexpr std::size_t ahead = 8;
    if (i + ahead < view.size()) cache_.expect(view[i + ahead].entity);
    if (world.alive(view[i].entity)) show(view[i].entity, view[i].priority, last_view_[i]);
  }
  hide_unseen();
  finish_looking(controlled);
}

void Replica::look_at_all(std::uint64_t tick, Entity controlled) {
  const bool is_up_to_date = std::exchange(tick_, tick) + 1 == tick && sees_all_;
  sees_all_ = is_up_to_date && cache_.is_incremental();
  just_left_.clear();
  hide_replaced();
  std::uint32_t guess = no_slot;
  if (sees_all_) {
    for (const Entity entity : cache_.gone()) {
      if (const std::uint32_t number = visible_slot(entity); number != no_slot) hide(number);
    }
    for (const Entity entity : cache_.changed()) show(entity, 1, ++guess);
  } else {
    for (const Entity entity : cache_.holders()) show(entity, 1, ++guess);
    hide_unseen();
    sees_all_ = true;
  }
  finish_looking(controlled);
}

void Replica::finish_looking(Entity controlled) {
  std::ranges::sort(just_left_);
  while (!overflow_.empty() && !free_slots_.empty() && free_slots_.top() < max_entities_) {
    const Slot moved = slots_[*overflow_.begin()];
    free_slot(*overflow_.begin());
    const std::uint32_t number = take_slot(moved.entity);
    slots_[number] = moved;
    slots_[number].since_packet = next_packet();
    enqueue(number);
  }
  controlled_ = visible_slot(controlled);
  if (controlled_ >= max_entities_) controlled_ = no_slot;

  const double patience = 1.25 * round_trip_ + 3;
  for (; first_awaited_ < next_packet(); ++first_awaited_) {
    const Packet& packet = packets_[static_cast<std::size_t>(first_awaited_ - first_packet_)];
    const bool is_crowded = next_packet() - first_awaited_ > receipt_window;
    if (!packet.acknowledged && !is_crowded && static_cast<double>(tick_ - packet.tick) < patience)
      break;
    lose(first_awaited_);
  }
  for (; first_packet_ < first_awaited_ &&
         (packets_.size() > most_packets || packets_[0].acknowledged);
       ++first_packet_) {
    packets_.pop_front();
  }
}

std::uint32_t Replica::visible_slot(Entity entity) const {
  const auto found = slot_of_.find(entity);
  return found != slot_of_.end() && slots_[found->second].stage != Stage::leaving ? found->second
                                                                                  : no_slot;
}

/// One that has just gone counts, so that the events of its last tick can name it.
Entity Replica::to_client(Entity entity) const {
  const Entity wire = handles_.to_wire(entity);
  const std::uint32_t number = visible_slot(entity);
  const bool is_visible = number != no_slot && slots_[number].wire == wire;
  return is_visible || std::ranges::binary_search(just_left_, wire) ? wire : Entity{};
}

Entity Replica::from_client(Entity wire) const {
  const Entity entity = handles_.from_wire(wire);
  return to_client(entity) ? entity : Entity{};
}

bool Replica::is_on_its_way(Entity entity) const {
  const std::uint32_t number = visible_slot(entity);
  return number != no_slot && slots_[number].stage != Stage::known;
}

void Replica::expedite(Entity entity) {
  const std::uint32_t number = visible_slot(entity);
  slots_[number].expedited = true;
  enqueue(number);
}

/// A value is sent again when one of its handles comes into view, and once more when the client is
/// known to have that entity. So the client never has to remember a handle that it could not map.
std::uint64_t Replica::wanted_version(const CachedValue& value) const {
  if (!value.has_handles) return value.version;
  // Spread out first, or a small change to it could cancel one to a slot.
  std::uint64_t version = mix_hash(0, value.version);
  for (const Piece& piece : value.pieces()) {
    for (const Entity handle : piece.handles) {
      const std::uint32_t number = visible_slot(handle);
      const Slot* const slot = number != no_slot ? &slots_[number] : nullptr;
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

/// An estimate.
std::size_t Replica::bits_of(const Change& change) const {
  std::size_t bits = change.kind == Record::spawn ? 48 : 8;
  for (const std::uint32_t type : SetBits(change.types)) {
    for (const Piece& piece : slots_[change.slot].cached->values[type].pieces()) {
      bits += 1 + piece.bits.bits() + 28 * piece.handles.size();
    }
  }
  return bits;
}

/// Adds changes from the front of a queue until `bits` reaches the budget, which is in bytes.
/// Returns how many slots it went through.
std::size_t Replica::choose_from(const SlotQueue& queue, std::size_t budget, std::size_t& bits) {
  std::size_t count = 0;
  for (const std::uint32_t number : queue.numbers) {
    if (bits >= 8 * budget) break;
    ++count;
    if (number == controlled_) continue;
    if (const std::optional<Change> change = change_of(number))
      bits += bits_of(changes_.emplace_back(*change));
  }
  return count;
}

void Replica::sort_by_claim() {
  std::erase_if(waiting_.numbers, [this](std::uint32_t number) {
    const bool is_idle = !change_of(number);
    if (is_idle) waiting_.release(number);
    return is_idle;
  });
  for (const std::uint32_t number : waiting_.numbers)
    slots_[number].claim += slots_[number].priority;
  std::ranges::sort(waiting_.numbers, {}, [this](std::uint32_t number) {
    return std::pair(-slots_[number].claim, number);
  });
}

void Replica::choose(std::size_t budget) {
  changes_.clear();
  if (large_.is_full()) return;
  if (controlled_ != no_slot) changes_.push_back(*change_of(controlled_));
  std::size_t first_bits = 0;
  // At least one, so that no event waits for ever.
  first_.pop(choose_from(first_, std::max<std::size_t>(budget, 1), first_bits));

  const std::size_t first_changes = changes_.size();
  std::size_t bits = first_bits;
  std::size_t count = choose_from(waiting_, budget, bits);
  // Without a view all priorities are equal, so the longest wait, at the front, is the best claim.
  if (count < waiting_.numbers.size() && !sees_all_) {
    changes_.resize(first_changes);
    sort_by_claim();
    count = choose_from(waiting_, budget, first_bits);
  }
  waiting_.pop(count);

  if (!std::ranges::is_sorted(changes_, {}, &Change::slot))
    std::ranges::sort(changes_, {}, &Change::slot);
  // A slot may have been in both queues.
  changes_.erase(std::ranges::unique(changes_, {}, &Change::slot).begin(), changes_.end());
}

void Replica::write_values(const Change& change, BitWriter& out) const {
  const auto tell = [&](Entity handle) {
    const std::uint32_t number = visible_slot(handle);
    return number != no_slot ? slots_[number].wire : Entity{};
  };
  for (const std::uint32_t type : SetBits(change.types)) {
    const Declaration& declaration = agreement_.components[type];
    const bool has_links = declaration.has_links();
    for (const Piece& piece : slots_[change.slot].cached->values[type].pieces()) {
      const Entity target = has_links ? tell(piece.handles[0]) : Entity{};
      if (has_links && !target) continue;
      out.put_flag(true);
      if (has_links) out.put_handle(target);
      if (!has_links || declaration.shape().binding.relation != nullptr)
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

/// Fills `packet_` with as many changes as fit in a datagram, or with one that does not. Returns
/// how many.
std::size_t Replica::write_packet(std::span<const Change> changes, std::uint64_t last_input) {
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
  for (const Change& change : changes) {
    record_.clear();
    record_.put_small(change.slot - next_slot);
    // The usual record is an update of the same types as the one before.
    const bool is_usual = change.kind == Record::update && change.types == last_types;
    record_.put_flag(is_usual);
    if (!is_usual) record_.put(static_cast<std::uint64_t>(change.kind), 2);
    if (change.kind == Record::spawn) {
      const Slot& slot = slots_[change.slot];
      record_.put_handle(slot.wire);
      record_.put_flag(slot.wire != slot.entity);
      if (slot.wire != slot.entity) record_.put_handle(slot.entity);
    }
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
  return count;
}

std::size_t Replica::write(std::size_t budget, std::uint64_t last_input, Transport& transport,
                           ConnectionId connection) {
  choose(budget);
  std::size_t bytes = 0;
  std::span<const Change> rest = changes_;
  do {
    const std::span<const Change> written = rest.first(write_packet(rest, last_input));
    rest = rest.subspan(written.size());
    const bool is_large = packet_.bytes().size() > largest_datagram;
    // The controlled entity is sent in every tick, so a large one would starve all the others.
    bytes += is_large && written[0].slot == controlled_ ? 0 : packet_.bytes().size();
    if (is_large) {
      large_packets_.push_back({large_.push(packet_.bytes()), next_packet(), written[0]});
      // It cannot be lost, so no receipt is awaited under its number.
      packets_.push_back({tick_, true, {}});
    } else {
      packets_.push_back({tick_, false, {written.begin(), written.end()}});
      transport.send(connection, packet_.bytes(), Delivery::unreliable);
    }
  } while (!rest.empty());
  large_.send(transport, connection);
  return bytes;
}

void Replica::note_arrived(const Change& change, std::uint64_t packet) {
  Slot& slot = slots_[change.slot];
  if (packet < slot.since_packet) return;
  if (slot.stage == Stage::leaving) return free_slot(change.slot);
  if (slot.stage != Stage::spawning) return;
  slot.stage = Stage::known;
  slot.expedited = false;
  enqueue_referrers(slot.entity);
}

void Replica::acknowledge(std::uint64_t number) {
  if (number < first_packet_) return;
  Packet& packet = packets_[static_cast<std::size_t>(number - first_packet_)];
  if (std::exchange(packet.acknowledged, true)) return;
  round_trip_ += (std::min(static_cast<double>(tick_ - packet.tick), 120.0) - round_trip_) / 16;
  for (const Change& change : std::exchange(packet.changes, {})) note_arrived(change, number);
}

void Replica::lose(std::uint64_t number) {
  for (const Change& change : packets_[static_cast<std::size_t>(number - first_packet_)].changes) {
    Slot& slot = slots_[change.slot];
    if (number < slot.since_packet || slot.stage == Stage::free) continue;
    slot.urgent = true;
    enqueue(change.slot);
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
  if (!large_.confirm(in.number())) return false;
  for (; !large_packets_.empty() && large_packets_[0].last_fragment <= large_.confirmed();
       large_packets_.pop_front()) {
    note_arrived(large_packets_[0].change, large_packets_[0].number);
  }
  return in.ok();
}

void Replica::lose_all() {
  while (first_awaited_ < next_packet()) lose(first_awaited_++);
  large_.restart();
}

}  // namespace inlay::detail
