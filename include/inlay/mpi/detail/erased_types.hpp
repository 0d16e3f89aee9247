// What a Domain needs of the C++ types of positions and messages.
#pragma once

#include <inlay/mpi/messages.hpp>
#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>
#include <inlay/spatial/halo.hpp>

#include <functional>
#include <vector>

namespace inlay::detail {

struct LocatedEntity {
  Entity entity;
  distributed::Point point;
};

struct SpaceBounds {
  distributed::Box box;
  bool periodic = false;

  friend bool operator==(const SpaceBounds&, const SpaceBounds&) = default;
};

struct PositionType {
  const Type* type = nullptr;
  SpaceBounds (*bounds)(const World& world) = nullptr;
  /// Those that have it and no parent.
  std::size_t (*count_roots)(const World& world) = nullptr;
  /// Appends the entities, disabled ones too, that are not in the box. Its high edges are outside.
  void (*list_outside)(const World& world, distributed::Box box,
                       std::vector<LocatedEntity>& found) = nullptr;
};

template <class Position>
INLAY_NOINLINE void add_located(std::vector<LocatedEntity>& found, Entity entity,
                                const Position& position) {
  found.push_back({entity, inlay::detail::point_of(position)});
}

template <class Position>
void list_outside(const World& world, distributed::Box box, std::vector<LocatedEntity>& found) {
  world.query<const Position, const Disabled*>().each(
      [&found, box](Entity entity, const Position& position, const Disabled*) {
        const auto [x, y, z] = inlay::detail::point_of(position);
        const bool is_inside = x >= box.low[0] && x < box.high[0] && y >= box.low[1] &&
                               y < box.high[1] && z >= box.low[2] && z < box.high[2];
        if (!INLAY_LIKELY(is_inside)) add_located(found, entity, position);
      });
}

template <class Position>
PositionType erase_position(const Schema& schema) {
  return {&schema.type<Position>(),
          [](const World& world) {
            const auto* const space = world.try_resource<Space<Position>>();
            return space != nullptr ? SpaceBounds{inlay::detail::bounds_of(*space), space->periodic}
                                    : SpaceBounds{};
          },
          [](const World& world) {
            return world.query<With<Position>, Unlinked<ChildOf>, const Disabled*>().count();
          },
          list_outside<Position>};
}

struct MessageType {
  using Sink = std::function<void(GlobalId to, GlobalId from, const void* body)>;

  /// Of the Message.
  const Type* type = nullptr;
  /// Adds a system that hands each new message to `sink`.
  void (*add_reader)(Schedule& schedule, std::string_view name, const Sink& sink) = nullptr;
  /// Appends a message to the entity's Inbox, and returns its body.
  void* (*append)(World& world, Entity entity, GlobalId to, GlobalId from,
                  std::uint64_t tick) = nullptr;
  /// Leaves those that are for the coming tick, if the world has a Time to tell.
  void (*clear_inboxes)(World& world, const Time* time) = nullptr;
};

template <class T>
MessageType erase_message(const Schema& schema) {
  using Message = mpi::Message<T>;
  return {&schema.type<Message>(),
          [](Schedule& schedule, std::string_view name, const MessageType::Sink& sink) {
            schedule.add(name, [sink](EventReader<Message> sent) {
              for (const Message& each : sent) sink(each.to, each.from, &each.body);
            });
          },
          [](World& world, Entity entity, GlobalId to, GlobalId from, std::uint64_t tick) -> void* {
            auto& inbox = world.get_or_emplace<mpi::Inbox<T>>(entity);
            inbox.tick = tick;
            return &inbox.messages.emplace_back(Message{to, from}).body;
          },
          [](World& world, const Time* time) {
            // All of them are for one tick.
            bool are_current = false;
            world.each([&](const mpi::Inbox<T>& inbox, const Disabled*) {
              are_current = time != nullptr && inbox.tick == time->tick;
            });
            if (!are_current) world.remove_all<mpi::Inbox<T>>();
          }};
}

}  // namespace inlay::detail
