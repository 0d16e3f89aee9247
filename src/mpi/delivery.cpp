#include "mpi/delivery.hpp"

#include <inlay/relation/index.hpp>

#include <algorithm>
#include <tuple>

#include "mpi/unique_ids.hpp"
#include "mpi/wire.hpp"

namespace inlay::detail {
namespace {

const Type& body_type_of(const MessageType& message) { return *message.type->fields().back().type; }

}  // namespace

Delivery::Delivery(World& world, Communicator& ranks, const Placement& placement)
    : world_(world),
      ranks_(ranks),
      placement_(placement),
      readers_({.name = "inlay::mpi", .max_backlog = SIZE_MAX, .counts_ticks = false}) {}

Delivery::~Delivery() {
  if (!types_.empty()) readers_.leave(world_);
}

void Delivery::add_type(const MessageType& type) {
  const std::string name = type.type->name();
  if (readers_.has(name)) return;
  const auto number = static_cast<std::uint32_t>(types_.size());
  type.add_reader(readers_, name, [this, number](GlobalId to, GlobalId from, const void* body) {
    const MessageType& own = types_[number];
    if (!from) {
      throw Error("the " + own.type->name() + " to " + to_string(to) +
                  " has a null `from`, so its place in the Inbox would depend on the ranks.");
    }
    const std::size_t start = waiting_.size();
    waiting_.resize(start + sizeof(Header));
    const Result<void> packed = distributed::Shard::pack_value({body_type_of(own), body}, waiting_);
    if (!packed) waiting_.resize(start);
    packed.value();
    const Header header{to, from, waiting_.size() - start - sizeof(Header), number, ranks_.rank()};
    std::memcpy(&waiting_[start], &header, sizeof header);
  });
  types_.push_back(type);
  // A reader hears only what is sent after its first run, or in that tick.
  readers_.run(world_, 0);
}

void Delivery::require_all_types(const Schema& schema) const {
  const Type* const id = &schema.type<GlobalId>();
  for (const Type* type : schema.types()) {
    const std::span<const Field> fields = type->fields();
    const bool is_message = fields.size() == 3 && fields[0].type == id && fields[1].type == id &&
                            fields[2].name == "body" && type->usage() == Usage::event;
    if (!is_message || readers_.has(type->name())) continue;
    throw Error("the schema has " + type->name() + ", but nothing would deliver it. Add " +
                fields[2].type->name() + " to Domain::deliver.");
  }
}

bool Delivery::has_waiting() {
  if (!types_.empty()) readers_.run(world_, 0);
  return !waiting_.empty();
}

void Delivery::drop_waiting() {
  if (has_waiting()) waiting_.clear();
}

template <class PassOn>
void Delivery::accept(std::string_view messages, PassOn pass_on) {
  if (messages.empty()) return;
  const Index<GlobalId> entities(world_);
  while (!messages.empty()) {
    const std::string_view start = messages;
    const auto header = take_plain<Header>(messages);
    const std::string_view body = messages.substr(0, static_cast<std::size_t>(header.size));
    messages.remove_prefix(body.size());
    const EntityList found = entities.find(header.to);
    if (found.size() > 1) throw shared_id_error(header.to);
    if (found.size() == 1 && !world_.has<distributed::Ghost>(found[0])) {
      arrivals_.push_back({header, found[0], bodies_.size(), arrivals_.size()});
      bodies_ += body;
    } else {
      pass_on(header.to, start.substr(0, sizeof header + body.size()));
    }
  }
}

void Delivery::deliver() {
  if (types_.empty()) return;
  arrivals_.clear();
  bodies_.clear();
  const auto drop = [&](GlobalId, std::string_view) { ++ranks_.traffic.undelivered; };

  BuffersByRank for_homes;
  const BuffersByRank from_neighbours = ranks_.post([&](BuffersByRank& out) {
    if (!has_waiting()) return;
    accept(waiting_, [&](GlobalId to, std::string_view message) {
      if (const std::optional<int> owner = placement_.owner_of_ghost(to)) {
        out[*owner] += message;
      } else if (ranks_.size() > 1 && to) {
        for_homes[placement_.home_of(to)] += message;
      } else {
        drop(to, message);
      }
    });
    waiting_.clear();
  });
  const Communicator::Maxima far_ones = ranks_.together([&](Communicator::Maxima& own) {
    for (const auto& [from, messages] : from_neighbours) accept(messages, drop);
    own[0] = for_homes.size();
  });

  BuffersByRank forwarded;
  if (far_ones[0] != 0) {
    directory_.update(world_, ranks_, placement_);
    const BuffersByRank at_home =
        ranks_.post([&](BuffersByRank& out) { out = std::move(for_homes); });
    forwarded = ranks_.post([&](BuffersByRank& out) {
      for (const auto& [from, messages] : at_home) {
        accept(messages, [&](GlobalId to, std::string_view message) {
          const std::optional<int> owner = directory_.owner_of(to);
          owner ? void(out[*owner] += message) : drop(to, message);
        });
      }
    });
  }
  ranks_.together([&](auto&) {
    for (const auto& [from, messages] : forwarded) accept(messages, drop);
    fill_inboxes();
  });
}

void Delivery::fill_inboxes() {
  // All that one rank sends to one target take the same route, so they arrive in the order sent.
  const auto place_of = [](const Arrival& each) {
    return std::tie(each.header.type, each.target, each.header.from);
  };
  std::ranges::sort(arrivals_, [&](const Arrival& left, const Arrival& right) {
    const auto order = place_of(left) <=> place_of(right);
    return order != 0 ? order < 0 : left.number < right.number;
  });
  const auto forged =
      std::ranges::adjacent_find(arrivals_, [&](const auto& left, const auto& right) {
        return left.header.origin != right.header.origin && place_of(left) == place_of(right);
      });
  if (forged != arrivals_.end()) {
    throw Error("several ranks sent " + types_[forged->header.type].type->name() + " from " +
                to_string(forged->header.from) + " to " + to_string(forged->header.to) +
                ", so their order would depend on the ranks. `from` must be the sender's own id.");
  }

  // A second exchange in one tick must not take away what no system has seen.
  const Time* const time = world_.try_resource<Time>();
  for (const MessageType& type : types_) type.clear_inboxes(world_, time);
  for (const auto& [header, target, body, number] : arrivals_) {
    // An observer of an Inbox may have destroyed it.
    if (!world_.alive(target)) continue;
    const MessageType& type = types_[header.type];
    void* const place =
        type.append(world_, target, header.to, header.from, time != nullptr ? time->tick : 0);
    const std::string_view bytes = std::string_view(bodies_).substr(body, header.size);
    distributed::Shard::unpack_value(bytes, {body_type_of(type), place}).value();
  }
}

}  // namespace inlay::detail
