#include "net/replica.hpp"

namespace inlay::detail {
namespace {

/// Stands for the version of a value whose packet was lost, so that it is sent again.
constexpr std::uint64_t lost_version = UINT64_MAX;
/// How many packets are remembered, for acks that come late.
constexpr std::size_t most_packets = 2 * ReceiveWindow::size;

}  // namespace

/// Gives an entity the lowest free id.
std::uint32_t Replica::add_entry(Entity entity) {
  if (free_ids_.empty()) {
    free_ids_.push(static_cast<std::uint32_t>(entries_.size()));
    entries_.emplace_back();
    sent_.resize(entries_.size() * types_);
  }
  const std::uint32_t id = id_of_[entity] = free_ids_.top();
  free_ids_.pop();
  entries_[id] = {.entity = entity,
                  .wire = cache_.handles.to_wire(entity),
                  .status = Status::unsent,
                  .urgent = true,
                  .since_packet = next_packet()};
  std::ranges::fill(std::span(sent_).subspan(id * types_, types_), Sent{});
  if (id >= max_entities) overflow_.insert(id);
  return id;
}

void Replica::free_entry(std::uint32_t id) {
  const auto latest = id_of_.find(entries_[id].entity);
  if (latest != id_of_.end() && latest->second == id) id_of_.erase(latest);
  entries_[id] = {};
  overflow_.erase(id);
  free_ids_.push(id);
}

void Replica::enqueue(std::uint32_t id) {
  if (id >= max_entities) return;
  const Entry& entry = entries_[id];
  (entry.expedited || entry.status == Status::despawning ? first_ : waiting_).push(id);
}

/// Queues the entities whose values hold a handle to this one: see `wanted_version`. With a
/// visibility rule, every value with a handle is examined in each tick anyway.
void Replica::enqueue_referrers(Entity entity) {
  ++view_version_;
  if (!sees_all_) return;
  cache_.each_referrer(entity, [this](Entity referrer) { enqueue(visible_id(referrer)); });
}

/// `id` is a guess at the entity's id, which saves a lookup if it is right. It is set to the true
/// one.
void Replica::show(Entity entity, float priority, std::uint32_t& id) {
  const CachedEntity& cached = cache_.get(entity, peer_);
  if (cached.present == 0) {
    // It may have had another owner, and an incremental update does not end in `hide_unseen`.
    if (sees_all_ && visible_id(entity) != no_id) hide(visible_id(entity));
    return;
  }
  if (id >= entries_.size() || entries_[id].entity != entity ||
      entries_[id].status == Status::despawning) {
    id = visible_id(entity);
  }
  if (id == no_id) {
    id = add_entry(entity);
    ++visible_;
    enqueue_referrers(entity);
  }
  Entry& entry = entries_[id];
  // Nothing may wait for ever, and NaN cannot be sorted.
  priority = priority > 1e-3F ? std::min(priority, 1e9F) : 1e-3F;
  entry.priority =
      std::exchange(entry.seen, tick_) == tick_ ? std::max(entry.priority, priority) : priority;
  entry.cached = &cached;
  if (cached.has_handles || cached.changed > entry.synced) enqueue(id);
}

void Replica::hide(std::uint32_t id) {
  Entry& entry = entries_[id];
  const Entity entity = entry.entity;
  just_left_.push_back(entry.wire);
  --visible_;
  if (entry.status == Status::unsent) {
    free_entry(id);
  } else {
    entry = {.entity = entity,
             .wire = entry.wire,
             .status = Status::despawning,
             .urgent = true,
             .since_packet = next_packet()};
    enqueue(id);
  }
  enqueue_referrers(entity);
}

void Replica::hide_unseen() {
  for (std::uint32_t id = 0; id < entries_.size(); ++id) {
    const Entry& entry = entries_[id];
    if (entry.seen != tick_ && entry.status != Status::free && entry.status != Status::despawning)
      hide(id);
  }
}

/// After a restore or a load, it hides each entity whose handle may now be another's.
void Replica::begin_view() {
  just_left_.clear();
  const std::uint64_t version = cache_.handles.version();
  if (std::exchange(handles_version_, version) == version) return;
  sees_all_ = false;
  for (std::uint32_t id = 0; id < entries_.size(); ++id) {
    const Entry& entry = entries_[id];
    if (entry.status == Status::free || entry.status == Status::despawning) continue;
    if (entry.wire != cache_.handles.to_wire(entry.entity)) hide(id);
  }
}

void Replica::update_view(std::uint64_t tick, const World& world, std::span<const ShownEntity> view,
                          Entity controlled) {
  tick_ = tick;
  sees_all_ = false;
  begin_view();
  if (world.alive(controlled)) show(controlled, 1, controlled_);
  last_view_.resize(view.size(), no_id);
  for (std::size_t i = 0; i < view.size(); ++i) {
    constexpr std::size_t ahead = 8;
    if (i + ahead < view.size()) cache_.prefetch_entity(view[i + ahead].entity);
    if (world.alive(view[i].entity)) show(view[i].entity, view[i].priority, last_view_[i]);
  }
  hide_unseen();
  finish_view(controlled);
}

void Replica::update_full_view(std::uint64_t tick, Entity controlled) {
  sees_all_ = std::exchange(tick_, tick) + 1 == tick && sees_all_ && cache_.is_incremental();
  begin_view();
  std::uint32_t guess = no_id;
  if (sees_all_) {
    for (const Entity entity : cache_.gone()) {
      if (const std::uint32_t id = visible_id(entity); id != no_id) hide(id);
    }
    for (const Entity entity : cache_.changed()) show(entity, 1, ++guess);
  } else {
    for (const Entity entity : cache_.entities()) show(entity, 1, ++guess);
    hide_unseen();
    sees_all_ = true;
  }
  finish_view(controlled);
}

/// Moves overflowing entities to the ids that have become free, and times out packets.
void Replica::finish_view(Entity controlled) {
  std::ranges::sort(just_left_);
  while (!overflow_.empty() && !free_ids_.empty() && free_ids_.top() < max_entities) {
    const Entry moved = entries_[*overflow_.begin()];
    free_entry(*overflow_.begin());
    const std::uint32_t id = add_entry(moved.entity);
    entries_[id] = moved;
    entries_[id].since_packet = next_packet();
    enqueue(id);
  }
  controlled_ = visible_id(controlled);
  if (controlled_ >= max_entities) controlled_ = no_id;

  const double timeout = 1.25 * round_trip_ + 3;
  for (; first_awaited_ < next_packet(); ++first_awaited_) {
    const Packet& packet = packets_[static_cast<std::size_t>(first_awaited_ - first_packet_)];
    const bool is_crowded = next_packet() - first_awaited_ > ReceiveWindow::size;
    if (!packet.acknowledged && !is_crowded && static_cast<double>(tick_ - packet.tick) < timeout)
      break;
    mark_lost(first_awaited_);
  }
  for (; first_packet_ < first_awaited_ &&
         (packets_.size() > most_packets || packets_[0].acknowledged);
       ++first_packet_) {
    packets_.pop_front();
  }
}

std::uint32_t Replica::visible_id(Entity entity) const {
  const auto found = id_of_.find(entity);
  if (found == id_of_.end()) return no_id;
  return entries_[found->second].status != Status::despawning ? found->second : no_id;
}

const Replica::Entry& Replica::visible_entry(Entity entity) const {
  static constexpr Entry none{};
  const std::uint32_t id = visible_id(entity);
  return id != no_id ? entries_[id] : none;
}

/// An entity that has just left the view still counts, so that the events of its last tick can name
/// it.
Entity Replica::to_client(Entity entity) const {
  const Entity wire = cache_.handles.to_wire(entity);
  const bool is_visible = visible_entry(entity).wire == wire;
  return is_visible || std::ranges::binary_search(just_left_, wire) ? wire : Entity{};
}

Entity Replica::from_client(Entity wire) const {
  const Entity entity = cache_.handles.from_wire(wire);
  return to_client(entity) ? entity : Entity{};
}

bool Replica::is_spawning(Entity entity) const {
  const std::uint32_t id = visible_id(entity);
  return id != no_id && entries_[id].status != Status::spawned;
}

void Replica::expedite(Entity entity) {
  const std::uint32_t id = visible_id(entity);
  entries_[id].expedited = true;
  enqueue(id);
}

std::uint64_t Replica::wanted_version(const CachedValue& value) const {
  if (!value.has_handles) return value.version;
  // Hashed first, or a small change to it could cancel a change to an entry.
  std::uint64_t version = mix_hash(0, value.version);
  for (const EncodedValue& part : value.encoded()) {
    for (const Entity handle : part.handles) {
      const Entry& entry = visible_entry(handle);
      version =
          mix_hash(version, 2 * entry.since_packet + (entry.status == Status::spawned ? 1 : 0));
    }
  }
  return version;
}

/// The record that an entry needs, if any. The controlled entity always needs a full one, against
/// which the client corrects its prediction.
std::optional<Replica::Change> Replica::change_of(std::uint32_t id) {
  Entry& entry = entries_[id];
  if (entry.status == Status::free) return std::nullopt;
  if (entry.status == Status::despawning)
    return entry.urgent ? std::optional(Change{id, Record::despawn}) : std::nullopt;
  const CachedEntity& cached = *entry.cached;
  const bool is_controlled = id == controlled_;
  if (!entry.urgent && !is_controlled && !cached.has_handles && cached.changed <= entry.synced)
    return std::nullopt;

  Word changed = 0;
  Word ever_sent = 0;
  for (std::size_t i = 0; i < types_; ++i) {
    const Sent& sent = sent_[id * types_ + i];
    changed |= Word{sent.version != wanted_version(cached.values[i])} << i;
    ever_sent |= Word{sent.packet != 0} << i;
  }
  if (changed == 0 && !is_controlled) {
    entry.synced = tick_;
    entry.urgent = false;
    return std::nullopt;
  }
  // Until the client acks the spawn, any record may be the first to arrive, so each is complete.
  if (entry.status != Status::spawned) return Change{id, Record::spawn, cached.present | ever_sent};
  return Change{id, Record::update, is_controlled ? cached.present | changed : changed};
}

/// An estimate.
std::size_t Replica::bits_of(const Change& change) const {
  std::size_t bits = change.kind == Record::spawn ? 48 : 8;
  for (const std::uint32_t type : SetBits(change.types)) {
    for (const EncodedValue& part : entries_[change.id].cached->values[type].encoded()) {
      bits += 1 + part.bits.bits() + 28 * part.handles.size();
    }
  }
  return bits;
}

/// Adds changes from the front of a queue until `bits` reaches the budget, which is in bytes.
/// Returns how many ids it went through.
std::size_t Replica::choose_from(const IdQueue& queue, std::size_t budget, std::size_t& bits) {
  std::size_t count = 0;
  for (const std::uint32_t id : queue.ids) {
    if (bits >= 8 * budget) break;
    ++count;
    if (id == controlled_) continue;
    if (const std::optional<Change> change = change_of(id))
      bits += bits_of(changes_.emplace_back(*change));
  }
  return count;
}

void Replica::sort_by_priority() {
  std::erase_if(waiting_.ids, [this](std::uint32_t id) {
    const bool is_idle = !change_of(id);
    if (is_idle) waiting_.release(id);
    return is_idle;
  });
  for (const std::uint32_t id : waiting_.ids)
    entries_[id].accumulated_priority += entries_[id].priority;
  std::ranges::sort(waiting_.ids, {}, [this](std::uint32_t id) {
    return std::pair(-entries_[id].accumulated_priority, id);
  });
}

/// Fills `changes_` with this tick's records, sorted by id.
void Replica::choose(std::size_t budget) {
  changes_.clear();
  if (large_.is_full()) return;
  if (controlled_ != no_id) changes_.push_back(*change_of(controlled_));
  std::size_t first_bits = 0;
  // At least one, so that no event waits for ever.
  first_.pop(choose_from(first_, std::max<std::size_t>(budget, 1), first_bits));

  const std::size_t first_changes = changes_.size();
  std::size_t bits = first_bits;
  std::size_t count = choose_from(waiting_, budget, bits);
  // Without a visibility rule all priorities are equal, so the queue is already in order.
  if (count < waiting_.ids.size() && !sees_all_) {
    changes_.resize(first_changes);
    sort_by_priority();
    count = choose_from(waiting_, budget, first_bits);
  }
  waiting_.pop(count);

  if (!std::ranges::is_sorted(changes_, {}, &Change::id))
    std::ranges::sort(changes_, {}, &Change::id);
  // An id may have been in both queues.
  changes_.erase(std::ranges::unique(changes_, {}, &Change::id).begin(), changes_.end());
}

void Replica::write_values(const Change& change, BitWriter& out) const {
  const auto to_wire = [this](Entity handle) { return wire_if_visible(handle); };
  for (const std::uint32_t type : SetBits(change.types)) {
    const Declaration& declaration = protocol.components[type];
    const bool has_links = declaration.has_links;
    const std::span<const EncodedValue> encoded =
        entries_[change.id].cached->values[type].encoded();
    for (const EncodedValue& part : encoded) {
      const Entity target = has_links ? to_wire(part.handles[0]) : Entity{};
      if (has_links && !target) continue;
      out.put_flag(true);
      if (has_links) out.put_handle(target);
      if (!has_links || declaration.relation() != nullptr)
        declaration.codec.write(part, has_links ? 1 : 0, out, to_wire);
    }
    // A zero ends a list of links, or says that a component is absent.
    if (has_links || encoded.empty()) out.put_flag(false);
  }
}

void Replica::note_sent(const Change& change, std::uint64_t packet) {
  Entry& entry = entries_[change.id];
  entry.urgent = false;
  entry.accumulated_priority = 0;
  entry.synced = tick_;
  if (entry.status == Status::unsent) entry.status = Status::spawning;
  for (const std::uint32_t type : SetBits(change.types)) {
    sent_[change.id * types_ + type] = {wanted_version(entry.cached->values[type]), packet};
  }
}

/// Fills `packet_` with as many resources and changes as fit in a datagram, or with one change that
/// does not. Returns how many changes.
std::size_t Replica::write_packet(std::span<const Change> changes, std::uint64_t last_input) {
  const std::uint64_t number = next_packet();
  packet_.clear();
  const bool has_resources = resources_.has_small();
  packet_.put(
      static_cast<std::uint8_t>(has_resources ? Message::state_with_resources : Message::state), 8);
  packet_.put_number(number);
  packet_.put_number(tick_);
  packet_.put_gamma(controlled_ != no_id ? controlled_ + std::uint64_t{1} : 0);
  if (controlled_ != no_id) packet_.put_number(last_input);
  if (has_resources) resources_.write_small(number, packet_);

  std::size_t count = 0;
  std::uint32_t next_id = 0;
  Word last_types = 0;
  for (const Change& change : changes) {
    record_.clear();
    record_.put_gamma(change.id - next_id);
    // The usual record is an update of the same types as the one before, which one bit says.
    const bool repeats_types = change.kind == Record::update && change.types == last_types;
    record_.put_flag(repeats_types);
    if (!repeats_types) record_.put(static_cast<std::uint64_t>(change.kind), 2);
    if (change.kind == Record::spawn) {
      const Entry& entry = entries_[change.id];
      record_.put_handle(entry.wire);
      record_.put_flag(entry.wire != entry.entity);
      if (entry.wire != entry.entity) record_.put_handle(entry.entity);
    }
    if (!repeats_types && change.kind != Record::despawn)
      record_.put(change.types, static_cast<unsigned>(types_));
    write_values(change, record_);
    if ((count != 0 || has_resources) && packet_.bits() + record_.bits() > 8 * largest_datagram)
      break;

    packet_.append(record_);
    note_sent(change, number);
    ++count;
    next_id = change.id + 1;
    if (change.kind != Record::despawn) last_types = change.types;
  }
  return count;
}

std::size_t Replica::write(std::size_t budget, std::uint64_t last_input, Transport& transport,
                           ConnectionId connection) {
  if (budget != 0) resources_.choose(*this, tick_);
  // Large resources get half of the budget, and whatever the entities leave.
  const std::size_t reserved = resources_.large.can_send() ? budget / 2 : 0;
  choose(budget - reserved);
  // A skipped number tells the client that what is not sent in this tick may still have changed.
  if (!waiting_.ids.empty() || !first_.ids.empty()) packets_.push_back({tick_, true, {}});
  std::size_t bytes = 0;
  std::span<const Change> rest = changes_;
  do {
    const std::span<const Change> written = rest.first(write_packet(rest, last_input));
    rest = rest.subspan(written.size());
    const bool is_large = packet_.bytes().size() > largest_datagram;
    // The controlled entity is sent in every tick, so a large one would starve all the others.
    bytes += is_large && written[0].id == controlled_ ? 0 : packet_.bytes().size();
    if (is_large) {
      large_packets_.push_back({large_.push(packet_.bytes()), next_packet(), written[0]});
      // It cannot be lost, so no ack is awaited under its number.
      packets_.push_back({tick_, true, {}});
    } else {
      packets_.push_back({tick_, false, {written.begin(), written.end()}});
      transport.send(connection, packet_.bytes(), Delivery::unreliable);
    }
  } while (!rest.empty() || resources_.has_small());
  large_.send(transport, connection);
  const std::size_t left = std::max(reserved, budget - std::min(budget, bytes));
  return bytes + resources_.large.send(transport, connection, left);
}

void Replica::note_arrived(const Change& change, std::uint64_t packet) {
  Entry& entry = entries_[change.id];
  if (packet < entry.since_packet) return;
  if (entry.status == Status::despawning) return free_entry(change.id);
  if (entry.status != Status::spawning) return;
  entry.status = Status::spawned;
  entry.expedited = false;
  enqueue_referrers(entry.entity);
}

void Replica::acknowledge(std::uint64_t number) {
  if (number < first_packet_) return;
  Packet& packet = packets_[static_cast<std::size_t>(number - first_packet_)];
  if (std::exchange(packet.acknowledged, true)) return;
  round_trip_ += (std::min(static_cast<double>(tick_ - packet.tick), 120.0) - round_trip_) / 16;
  for (const Change& change : std::exchange(packet.changes, {})) note_arrived(change, number);
}

void Replica::mark_lost(std::uint64_t number) {
  const Packet& packet = packets_[static_cast<std::size_t>(number - first_packet_)];
  if (!packet.acknowledged) resources_.mark_lost(number);
  for (const Change& change : packet.changes) {
    Entry& entry = entries_[change.id];
    if (number < entry.since_packet || entry.status == Status::free) continue;
    entry.urgent = true;
    enqueue(change.id);
    for (const std::uint32_t type : SetBits(change.types)) {
      Sent& sent = sent_[change.id * types_ + type];
      if (sent.packet == number) sent.version = lost_version;
    }
  }
}

bool Replica::read_ack(BitReader& in) {
  const std::uint64_t newest = in.number(next_packet() - 1);
  const std::uint64_t count = in.number(std::min<std::uint64_t>(newest, ReceiveWindow::size));
  for (std::uint64_t i = 0; i < count; ++i) {
    if (in.flag()) acknowledge(newest - i);
  }
  if (!large_.acknowledge(in.number())) return false;
  for (; !large_packets_.empty() && large_packets_[0].last_fragment <= large_.acknowledged();
       large_packets_.pop_front()) {
    note_arrived(large_packets_[0].change, large_packets_[0].number);
  }
  if (!protocol.resources.empty() && !resources_.large.acknowledge(in.number())) return false;
  return in.ok();
}

void Replica::restart() {
  while (first_awaited_ < next_packet()) mark_lost(first_awaited_++);
  large_.restart();
  resources_.large.restart();
}

}  // namespace inlay::detail
