#pragma once

#include <inlay/core/world.hpp>
#include <inlay/schedule/events.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace inlay {

/// Runs one tick, as in `[&](inlay::World& world) { schedule.run(world, dt); }`.
using Step = std::function<void(World&)>;

namespace detail {

struct InputItem {
  enum Act : unsigned char { resource, event, component };

  Act act = resource;
  const TypeInfo* type = nullptr;
  std::shared_ptr<const void> value;
  void (*apply)(World& world, const InputItem& item) = nullptr;
  Entity entity = {};
  std::uint32_t sender = 0;
  /// Null unless the event already has one, from another machine.
  EventId id = {};
};

/// The envelope of an event that comes in as an input.
Envelope input_envelope(World& world, const InputItem& item);

struct InputItems;

}  // namespace detail

/// All that reaches a world from outside before one tick. As a value, it can be kept, changed and
/// applied again. Copies are cheap. To be recorded, its types must be in the schema.
///
///     inlay::Inputs().set_resource(Keys{left, right}).send(Chat{"hello"})
class Inputs {
 public:
  template <class T>
  Inputs& set_resource(T resource) {
    return add(Item::resource, std::move(resource),
               [](World& world, const Item& item) { world.set_resource(value_in<T>(item)); });
  }

  template <class T>
  Inputs& send(T event) {
    return send_from(0, std::move(event));
  }

  /// The same, with a sender in the event's envelope, such as the number of a player.
  template <class T>
  Inputs& send_from(std::uint32_t sender, T event) {
    add(Item::event, std::move(event), [](World& world, const Item& item) {
      detail::deliver(world, value_in<T>(item), detail::input_envelope(world, item));
    });
    items_.back().sender = sender;
    return *this;
  }

  /// It is skipped if the entity is dead by then.
  template <class T>
  Inputs& set(Entity entity, T component) {
    add(Item::component, std::move(component), [](World& world, const Item& item) {
      if (world.alive(item.entity)) world.set(item.entity, value_in<T>(item));
    });
    items_.back().entity = entity;
    return *this;
  }

  /// Appends another's.
  Inputs& add(const Inputs& more);

  /// In the order given.
  void apply(World& world) const;

  [[nodiscard]] bool empty() const noexcept { return items_.empty(); }

 private:
  friend struct detail::InputItems;
  using Item = detail::InputItem;

  template <class T>
  static const T& value_in(const Item& item) noexcept {
    return *static_cast<const T*>(item.value.get());
  }

  template <class T>
  Inputs& add(Item::Act act, T value, void (*apply_item)(World&, const Item&)) {
    static_assert(detail::is_copyable<T>,
                  "inlay: an input is copied each time that it is applied.");
    items_.push_back(
        {act, &detail::type_info<T>, std::make_shared<const T>(std::move(value)), apply_item});
    return *this;
  }

  std::vector<Item> items_;
};

/// Says that the world was changed between ticks by something other than Inputs, such as an editor
/// or a cheat. A Recorder or a Timeline then keeps the whole state before its next tick. `restore`
/// and `load` say so themselves.
void note_edit(World& world) noexcept;

}  // namespace inlay
