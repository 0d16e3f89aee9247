#include "net/mirror.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <cmath>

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

constexpr std::uint64_t ticks_remembered = 256;
constexpr std::size_t most_samples = 20;
/// A value that was not sent for longer than this had stood still, and then took this long to move.
constexpr double longest_glide = 8;

}  // namespace

World& Mirror::world() const { return *world_; }

bool Mirror::has(Entity remote) const noexcept {
  const auto found = copies_.find(remote);
  return found != copies_.end() && found->second.slots != 0;
}

Entity Mirror::local(Entity remote) const noexcept {
  const auto found = copies_.find(remote);
  return found != copies_.end() ? found->second.local : Entity{};
}

Entity Mirror::remote(Entity local) const noexcept {
  const auto found = remotes_.find(local);
  return found != remotes_.end() ? found->second : Entity{};
}

Entity Mirror::in_slot(std::uint64_t slot) const noexcept {
  return slot < slots_.size() ? local(slots_[static_cast<std::size_t>(slot)].remote) : Entity{};
}

Entity Mirror::copy_of(Entity on_server) const noexcept {
  Entity remote = on_server;
  // The last is the newest. Any others are about to go.
  for (auto at = renamed_.lower_bound({on_server, {}});
       at != renamed_.end() && at->first == on_server; ++at) {
    remote = at->second;
  }
  return has(remote) && copies_.at(remote).on_server == on_server ? local(remote) : Entity{};
}

Entity Mirror::on_server(Entity local) const noexcept {
  const auto found = copies_.find(remote(local));
  return found != copies_.end() ? found->second.on_server : Entity{};
}

bool Mirror::parse_values(BitReader& in, ParsedRecord& record, Budget& budget) const {
  for (const std::uint32_t type : SetBits(record.types)) {
    const Declaration& declaration = agreement_.components[type];
    const bool has_links = declaration.has_links();
    for (bool more = in.flag(); more; more = has_links && in.flag()) {
      Arrival& arrival =
          record.arrivals.emplace_back(Arrival{type, {}, has_links ? in.handle() : Entity{}});
      if (has_links && declaration.shape().binding.relation == nullptr) continue;
      if (!budget.spend(1, 128 + declaration.shape().bytes)) return in.refuse_as_too_large();
      arrival.value = std::make_shared<Scratch>(declaration.shape());
      if (!declaration.codec.read(in, arrival.value->get(), budget, std::identity())) return false;
    }
  }
  return in.ok();
}

bool Mirror::parse(BitReader& in, std::vector<ParsedRecord>& records) const {
  Budget budget(most_message_memory);
  Word last_types = 0;
  // The last byte is filled up with zeros, and a record has a one.
  for (std::uint64_t next_slot = 0;
       in.left() >= 8 || BitReader(in).get(static_cast<unsigned>(in.left())) != 0;) {
    const std::uint64_t slot = next_slot + in.small(UINT32_MAX);
    const bool is_usual = in.flag();
    const std::uint64_t kind = is_usual ? 0 : in.get(2);
    if (slot >= max_entities_ || kind > static_cast<std::uint64_t>(Record::despawn)) return false;
    ParsedRecord& record = records.emplace_back();
    record.slot = static_cast<std::uint32_t>(slot);
    record.kind = static_cast<Record>(kind);
    next_slot = slot + 1;
    if (record.kind == Record::despawn) continue;
    if (record.kind == Record::spawn) {
      record.remote = in.handle();
      record.on_server = in.flag() ? in.handle() : record.remote;
      if (!record.remote) return false;
    }
    if (!is_usual) last_types = in.get(static_cast<unsigned>(agreement_.components.size()));
    record.types = last_types;
    if (!parse_values(in, record, budget)) return false;
  }
  return in.ok();
}

std::optional<StateHeader> Mirror::apply(BitReader& in) {
  StateHeader header{in.number(UINT64_MAX / 2), in.number(UINT64_MAX / 2), in.small(max_entities_)};
  if (header.controlled != 0) header.last_input = in.number();
  std::vector<ParsedRecord> records;
  if (!parse(in, records)) return std::nullopt;
  if (!records.empty() && records.back().slot >= slots_.size())
    slots_.resize(records.back().slot + std::size_t{1});

  // Entities come first, so that the packet's handles can be mapped whatever their order.
  std::vector<Entity> born;
  for (const ParsedRecord& record : records) {
    if (record.kind == Record::spawn) spawn(record, header.tick, born);
  }
  std::vector<Entity> sorted = born;
  std::ranges::sort(sorted);
  FirstFailure failure;
  for (const bool newborns : {true, false}) {
    for (const ParsedRecord& record : records) {
      if (record.kind == Record::despawn ||
          std::ranges::binary_search(sorted, in_slot(record.slot)) != newborns)
        continue;
      failure.attempt([&] {
        if (update(record, header.tick, newborns) && record.slot + 1 == header.controlled)
          header.resets_controlled = true;
      });
    }
    if (newborns) failure.attempt([&] { announce_spawned(*world_, born); });
  }
  for (const ParsedRecord& record : records) {
    if (record.kind == Record::despawn)
      failure.attempt([&] { despawn(slots_[record.slot], header.tick); });
  }

  for (; !departed_.empty() &&
         (departed_[0].second + ticks_remembered < header.tick || departed_.size() > max_entities_);
       departed_.pop_front()) {
    const auto gone = copies_.find(departed_[0].first);
    if (gone != copies_.end() && gone->second.slots == 0 &&
        gone->second.left == departed_[0].second)
      copies_.erase(gone);
  }
  failure.rethrow();
  return header;
}

void Mirror::spawn(const ParsedRecord& record, std::uint64_t tick, std::vector<Entity>& born) {
  Slot& slot = slots_[record.slot];
  if (tick <= slot.freed || slot.remote) return;
  slot.remote = record.remote;
  slot.taken = tick;
  Copy& copy = copies_[record.remote];
  if (copy.slots++ != 0) return;

  std::vector<const TypeInfo*> kind;
  for (const Arrival& arrival : record.arrivals) {
    const Declaration& type = agreement_.components[arrival.type];
    if (!type.has_links() && !type.held().transient) kind.push_back(&type.held());
  }
  copy.local = born.emplace_back(spawn_unannounced(*world_, ensure_kind(*world_, kind)));
  copy.ticks.assign(agreement_.components.size(), 0);
  copy.on_server = record.on_server;
  if (record.on_server != record.remote) renamed_.emplace(record.on_server, record.remote);
  remotes_[copy.local] = record.remote;
  auto mark = [this](void* place) { ::new (place) CopyOwner{lifetime_}; };
  import_values(*world_, block_of(copy.local.index()), bit_at(copy.local.index()),
                part_calling(type_info<CopyOwner>, mark));
}

void Mirror::despawn(Slot& slot, std::uint64_t tick) {
  if (tick <= slot.freed || tick < slot.taken) return;
  slot.freed = tick;
  if (!slot.remote) return;
  const Entity remote = std::exchange(slot.remote, {});
  Copy& copy = copies_.at(remote);
  if (--copy.slots != 0) return;
  renamed_.erase({copy.on_server, remote});
  copy = {copy.local, {}, 0, tick, {}, {}};
  departed_.emplace_back(remote, tick);
  remotes_.erase(copy.local);
  destroy_copy(copy.local);
}

void Mirror::destroy_copy(Entity copy) {
  // Only the server says what else goes.
  for (const Entity child : std::vector<Entity>(children(world(), copy))) {
    if (remotes_.contains(child)) set_parent(world(), child, {});
  }
  for (const Declaration& type : agreement_.components) {
    const Shape& shape = type.shape();
    while (shape.binding.relation != nullptr && !sources_of(shape, *world_, copy).empty()) {
      const Source last = sources_of(shape, *world_, copy).back();
      shape.binding.relation->remove(world(), last.entity, last.place);
    }
  }
  world().destroy(copy);
}

void Mirror::destroy_abandoned_copies() {
  FirstFailure failure;
  for (const Entity copy : find_column(*world_, type_info<CopyOwner>).entities()) {
    const CopyOwner* const owner = std::as_const(world()).try_get<CopyOwner>(copy);
    if (owner != nullptr && owner->client.expired()) failure.attempt([&] { destroy_copy(copy); });
  }
  failure.rethrow();
}

/// Returns whether all of the record was newer than what the copy had.
bool Mirror::update(const ParsedRecord& record, std::uint64_t tick, bool is_newborn) {
  const Slot& slot = slots_[record.slot];
  if (tick <= slot.freed || !slot.remote) return false;
  Copy& copy = copies_.at(slot.remote);
  bool all_newer = true;
  // A spawn has all that the entity has. The copy may have more, from an earlier time in view.
  for (std::uint32_t position = 0; position < agreement_.components.size(); ++position) {
    if (record.kind != Record::spawn && !has_bit(record.types, position)) continue;
    const Declaration& type = agreement_.components[position];
    const std::span<const Arrival> arrivals =
        std::ranges::equal_range(record.arrivals, position, {}, &Arrival::type);
    if (type.interpolated && !arrivals.empty())
      add_sample(copy.samples[position], type.codec, arrivals[0].value->get(), tick);
    all_newer = all_newer && tick > copy.ticks[position];
    if (tick <= copy.ticks[position] || !world_->alive(copy.local)) continue;
    copy.ticks[position] = tick;
    for (const Arrival& arrival : arrivals) {
      if (!arrival.value || !facts_of(type.shape()).has_entities) continue;
      Placeholders placeholders;
      map_handles(type.shape(), arrival.value->get(), placeholders,
                  [this](Entity handle) { return local(handle); });
    }
    if (type.has_links()) {
      set_links(copy.local, type, arrivals);
    } else {
      set_value(copy.local, type, arrivals.empty() ? nullptr : arrivals[0].value->get(),
                is_newborn);
    }
  }
  return all_newer;
}

void Mirror::set_value(Entity entity, const Declaration& type, void* value, bool is_newborn) {
  const Shape& shape = type.shape();
  if (value == nullptr)
    return static_cast<void>(remove_value(*world_, entity, *shape.binding.info));
  if (!is_newborn) return set_erased(*world_, entity, shape, value);
  auto build = [&](void* place) { build_copy(shape, place, value); };
  import_values(*world_, block_of(entity.index()), bit_at(entity.index()),
                part_calling(*shape.binding.info, build));
}

void Mirror::set_links(Entity entity, const Declaration& type, std::span<const Arrival> links) {
  const Shape& shape = type.shape();
  if (shape.binding.relation == nullptr)
    return set_parent_of(entity, links.empty() ? Entity{} : local(links[0].target));
  for (auto count = static_cast<std::uint32_t>(links_of(shape, *world_, entity).size());
       count > 0;) {
    shape.binding.relation->remove(world(), entity, --count);
  }
  for (const Arrival& link : links) {
    const Entity target = local(link.target);
    if (world_->alive(target))
      shape.binding.relation->add(world(), entity, target, link.value->get());
  }
}

void Mirror::set_parent_of(Entity entity, Entity above) {
  if (!world_->alive(above) || above == entity) above = {};
  if (above == parent(world(), entity)) return;
  // A cycle means that some other move has yet to arrive, which will put this right.
  if (const Entity last = find_cycle(world(), entity, above)) set_parent(world(), last, {});
  set_parent(world(), entity, above);
}

void Mirror::add_sample(std::deque<Sample>& samples, const Codec& codec, const void* value,
                        std::uint64_t tick) {
  const auto place = std::ranges::lower_bound(samples, tick, {}, &Sample::tick);
  if (place != samples.end() && place->tick == tick) return;
  Sample& sample = *samples.insert(place, {tick, {}});
  for (const Codec::Leaf& leaf : codec.leaves()) {
    if (leaf.shape->kind == Form::real) sample.reals.push_back(leaf.read(value));
  }
  if (samples.size() > most_samples) samples.pop_front();
}

void Mirror::smooth(std::size_t type, Entity local, double tick, void* value) const {
  const auto copy = copies_.find(remote(local));
  if (copy == copies_.end() || !copy->second.samples.contains(type)) return;
  const std::deque<Sample>& samples = copy->second.samples.at(type);
  const auto later = std::ranges::find_if(
      samples, [&](const Sample& sample) { return static_cast<double>(sample.tick) > tick; });
  if (later == samples.end()) return;
  const Sample& from = later != samples.begin() ? later[-1] : *later;
  const double length =
      std::clamp(static_cast<double>(later->tick - from.tick), 1.0, longest_glide);
  const double share = std::max(1 - (static_cast<double>(later->tick) - tick) / length, 0.0);

  std::size_t i = 0;
  for (const Codec::Leaf& leaf : agreement_.components[type].codec.leaves()) {
    if (leaf.shape->kind != Form::real) continue;
    const double way = later->reals[i] - from.reals[i];
    if (std::isfinite(way))
      leaf.write(value, from.reals[i] +
                            share * (leaf.period != 0 ? std::remainder(way, leaf.period) : way));
    ++i;
  }
}

}  // namespace inlay::detail
