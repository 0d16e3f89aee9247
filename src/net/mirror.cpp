#include "net/mirror.hpp"

#include <inlay/relation/hierarchy.hpp>

#include "history/internal/inputs.hpp"
#include "net/handles.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "relation/internal/hierarchy.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {

/// Marks an entity as a client's copy, so that it can be found after that client has ended. A list
/// of handles would not do, since a restore or a load may give them to other entities.
struct CopyOwner {
  std::weak_ptr<const void> client;
};

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::CopyOwner> {
  static constexpr bool transient = true;
  static constexpr detail::TypeRole role = detail::TypeRole::bookkeeping;
};

namespace inlay::detail {
namespace {

/// How long a destroyed copy's handle can still be mapped.
constexpr std::uint64_t ticks_remembered = 256;

void reparent(World& world, Entity entity, Entity new_parent) {
  if (!world.alive(new_parent) || new_parent == entity) new_parent = {};
  if (new_parent == parent(world, entity)) return;
  // A cycle means that another entity's move has yet to arrive, which will put this right.
  if (const Entity last = find_cycle(world, entity, new_parent)) set_parent(world, last, {});
  set_parent(world, entity, new_parent);
}

}  // namespace

const Mirror::Copy& Mirror::find(Entity wire) const noexcept {
  static const Copy none;
  const auto found = copies_.find(wire);
  return found != copies_.end() ? found->second : none;
}

Entity Mirror::wire(Entity local) const noexcept {
  const auto found = wire_of_.find(local);
  return found != wire_of_.end() ? found->second : Entity{};
}

Entity Mirror::copy_with_id(std::uint64_t id) const noexcept {
  return id < entries_.size() ? local(entries_[static_cast<std::size_t>(id)].wire) : Entity{};
}

Entity Mirror::copy_of(Entity on_server) const noexcept {
  Entity wire = on_server;
  // The last is the newest. Any others are about to go.
  for (auto at = shifted_.lower_bound({on_server, {}});
       at != shifted_.end() && at->first == on_server; ++at) {
    wire = at->second;
  }
  return has(wire) && find(wire).on_server == on_server ? local(wire) : Entity{};
}

void Mirror::map_to_local(const Shape& shape, void* value) const {
  Placeholders placeholders;
  map_handles(shape, value, placeholders, [this](Entity handle) { return local(handle); });
}

bool Mirror::parse_values(BitReader& in, ParsedRecord& record, Budget& budget) const {
  for (const std::uint32_t type : SetBits(record.types)) {
    const Declaration& declaration = protocol_.components[type];
    const bool has_links = declaration.has_links;
    for (bool more = in.flag(); more; more = has_links && in.flag()) {
      record.values.push_back({type, {}, has_links ? in.handle() : Entity{}});
      if (has_links && declaration.relation() == nullptr) continue;
      if (!budget.spend(1, 128 + declaration.shape().bytes)) return in.refuse_as_too_large();
      record.values.back().value = declaration.codec.read_new(in, budget);
      if (!record.values.back().value) return false;
    }
  }
  return in.ok();
}

bool Mirror::parse(BitReader& in, std::vector<ParsedRecord>& records, Budget& budget) const {
  Word last_types = 0;
  // The last byte is padded with zeros, and every record has a one.
  for (std::uint64_t next_id = 0;
       in.left() >= 8 || BitReader(in).get(static_cast<unsigned>(in.left())) != 0;) {
    const std::uint64_t id = next_id + in.gamma(UINT32_MAX);
    const bool repeats_types = in.flag();
    const std::uint64_t kind = repeats_types ? 0 : in.get(2);
    if (id >= max_entities_ || kind > static_cast<std::uint64_t>(Record::despawn)) return false;
    ParsedRecord& record = records.emplace_back();
    record.id = static_cast<std::uint32_t>(id);
    record.kind = static_cast<Record>(kind);
    next_id = id + 1;
    if (record.kind == Record::despawn) continue;
    if (record.kind == Record::spawn) {
      record.wire = in.handle();
      record.on_server = in.flag() ? in.handle() : record.wire;
      if (!record.wire) return false;
    }
    if (!repeats_types) last_types = in.get(static_cast<unsigned>(protocol_.components.size()));
    record.types = last_types;
    if (!parse_values(in, record, budget)) return false;
  }
  return in.ok();
}

std::optional<StateHeader> Mirror::apply(BitReader& in, bool has_resources, double drawn) {
  StateHeader header{in.number(UINT64_MAX / 2), in.number(UINT64_MAX / 2), in.gamma(max_entities_)};
  if (header.controlled != 0) header.last_input = in.number();
  Budget budget(most_message_memory);
  std::vector<ResourceReceiver::Received> resources;
  if (has_resources && !resources_.parse(in, budget, resources)) return std::nullopt;
  std::vector<ParsedRecord> records;
  if (!parse(in, records, budget)) return std::nullopt;
  gaps_.add(header.packet, header.tick);
  if (!records.empty() && records.back().id >= entries_.size())
    entries_.resize(records.back().id + std::size_t{1});

  // Spawns come first, so that the handles in the packet can be mapped whatever their order. New
  // copies get all their values before observers hear of them, and before other copies are updated.
  std::vector<Entity> spawned;
  for (const ParsedRecord& record : records) {
    if (record.kind == Record::spawn) spawn(record, header.tick, spawned);
  }
  std::vector<Entity> sorted = spawned;
  std::ranges::sort(sorted);
  FirstFailure failure;
  for (const ResourceReceiver::Received& resource : resources)
    failure.attempt([&] { resources_.apply(*world_, *this, resource, header.tick); });
  for (const bool new_copies : {true, false}) {
    for (const ParsedRecord& record : records) {
      if (record.kind == Record::despawn ||
          std::ranges::binary_search(sorted, copy_with_id(record.id)) != new_copies)
        continue;
      failure.attempt([&] {
        if (update(record, header.tick, drawn, new_copies) && record.id + 1 == header.controlled)
          header.resets_controlled = true;
      });
    }
    if (new_copies) failure.attempt([&] { announce_spawned(*world_, spawned); });
  }
  for (const ParsedRecord& record : records) {
    if (record.kind == Record::despawn)
      failure.attempt([&] { despawn(entries_[record.id], header.tick); });
  }

  for (; !departed_.empty() &&
         (departed_[0].second + ticks_remembered < header.tick || departed_.size() > max_entities_);
       departed_.pop_front()) {
    const auto gone = copies_.find(departed_[0].first);
    if (gone != copies_.end() && gone->second.entries == 0 &&
        gone->second.left == departed_[0].second)
      copies_.erase(gone);
  }
  failure.rethrow();
  return header;
}

bool Mirror::apply_large_resource(BitReader& in) {
  const std::uint64_t tick = in.number(UINT64_MAX / 2);
  Budget budget(most_message_memory);
  std::vector<ResourceReceiver::Received> resources;
  if (!resources_.parse(in, budget, resources)) return false;
  for (const ResourceReceiver::Received& resource : resources)
    resources_.apply(*world_, *this, resource, tick);
  return true;
}

void Mirror::spawn(const ParsedRecord& record, std::uint64_t tick, std::vector<Entity>& spawned) {
  Entry& entry = entries_[record.id];
  if (tick <= entry.freed || entry.wire) return;
  entry.wire = record.wire;
  entry.taken = tick;
  Copy& copy = copies_[record.wire];
  if (copy.entries++ != 0) return;

  std::vector<const TypeInfo*> kind;
  for (const ReceivedValue& received : record.values) {
    const Declaration& type = protocol_.components[received.type];
    if (!type.has_links && !type.held().transient) kind.push_back(&type.held());
  }
  copy.local = spawned.emplace_back(spawn_unannounced(*world_, ensure_kind(*world_, kind)));
  copy.ticks.assign(protocol_.components.size(), 0);
  copy.on_server = record.on_server;
  if (record.on_server != record.wire) shifted_.emplace(record.on_server, record.wire);
  wire_of_[copy.local] = record.wire;
  auto mark = [this](void* place) { ::new (place) CopyOwner{lifetime_}; };
  import_values(*world_, block_of(copy.local.index()), bit_at(copy.local.index()),
                part_calling(type_info<CopyOwner>, mark));
}

void Mirror::despawn(Entry& entry, std::uint64_t tick) {
  if (tick <= entry.freed || tick < entry.taken) return;
  entry.freed = tick;
  if (!entry.wire) return;
  const Entity wire = std::exchange(entry.wire, {});
  Copy& copy = copies_.at(wire);
  if (--copy.entries != 0) return;
  shifted_.erase({copy.on_server, wire});
  copy = {copy.local, {}, 0, tick, {}, {}};
  departed_.emplace_back(wire, tick);
  wire_of_.erase(copy.local);
  destroy_copy(copy.local);
}

void Mirror::destroy_copy(Entity copy) {
  // Detach its children and the links to it, since only the server says what else is destroyed.
  for (const Entity child : std::vector<Entity>(children(*world_, copy))) {
    if (wire_of_.contains(child)) set_parent(*world_, child, {});
  }
  for (const Declaration& type : protocol_.components) {
    while (type.relation() != nullptr && !sources_of(type.shape(), *world_, copy).empty()) {
      const Source last = sources_of(type.shape(), *world_, copy).back();
      type.relation()->remove(*world_, last.entity, last.place);
    }
  }
  world_->destroy(copy);
}

void Mirror::destroy_abandoned_copies() {
  FirstFailure failure;
  for (const Entity copy : find_column(*world_, type_info<CopyOwner>).entities()) {
    const CopyOwner* const owner = std::as_const(*world_).try_get<CopyOwner>(copy);
    if (owner != nullptr && owner->client.expired()) failure.attempt([&] { destroy_copy(copy); });
  }
  failure.rethrow();
}

/// Returns whether all of the record was newer than what the copy had.
bool Mirror::update(const ParsedRecord& record, std::uint64_t tick, double drawn, bool is_new) {
  const Entry& entry = entries_[record.id];
  if (tick <= entry.freed || !entry.wire) return false;
  Copy& copy = copies_.at(entry.wire);
  bool all_newer = true;
  // A spawn lists all that the entity has. The copy may have more, from an earlier time in view.
  for (std::uint32_t position = 0; position < protocol_.components.size(); ++position) {
    if (record.kind != Record::spawn && !has_bit(record.types, position)) continue;
    const Declaration& type = protocol_.components[position];
    const std::span<const ReceivedValue> values =
        std::ranges::equal_range(record.values, position, {}, &ReceivedValue::type);
    for (const ReceivedValue& received : values) {
      if (received.value && facts_of(type.shape()).has_entities)
        map_to_local(type.shape(), received.value->get());
    }
    if (type.interpolated && (!values.empty() || copy.samples.contains(position)))
      copy.samples[position].add(tick, values.empty() ? nullptr : values[0].value, gaps_, drawn);
    all_newer = all_newer && tick > copy.ticks[position];
    if (tick <= copy.ticks[position] || !world_->alive(copy.local)) continue;
    copy.ticks[position] = tick;
    if (type.relation() != nullptr) {
      set_links(copy.local, type, values);
    } else if (type.has_links) {
      reparent(*world_, copy.local, values.empty() ? Entity{} : local(values[0].target));
    } else {
      set_value(copy.local, type, values.empty() ? nullptr : values[0].value->get(), is_new);
    }
  }
  return all_newer;
}

void Mirror::set_value(Entity entity, const Declaration& type, void* value, bool is_new) {
  const Shape& shape = type.shape();
  if (value == nullptr)
    return static_cast<void>(remove_value(*world_, entity, *shape.binding.info));
  if (!is_new) return set_erased(*world_, entity, shape, value);
  auto build = [&](void* place) { build_copy(shape, place, value); };
  import_values(*world_, block_of(entity.index()), bit_at(entity.index()),
                part_calling(*shape.binding.info, build));
}

void Mirror::set_links(Entity entity, const Declaration& type,
                       std::span<const ReceivedValue> links) {
  for (std::size_t count = links_of(type.shape(), *world_, entity).size(); count > 0;)
    type.relation()->remove(*world_, entity, static_cast<std::uint32_t>(--count));
  for (const ReceivedValue& link : links) {
    const Entity target = local(link.target);
    if (world_->alive(target)) type.relation()->add(*world_, entity, target, link.value->get());
  }
}

void Mirror::smooth(std::size_t type, Entity local, double tick, void* value) const {
  const Copy& copy = find(wire(local));
  if (const auto found = copy.samples.find(type); found != copy.samples.end())
    found->second.interpolate(protocol_.components[type].codec.leaves(), tick, value);
}

}  // namespace inlay::detail
