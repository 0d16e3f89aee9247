#include "history/internal/inputs.hpp"

#include <inlay/schedule/event_tap.hpp>

#include "core/internal/changes.hpp"
#include "core/internal/lifecycle.hpp"
#include "io/internal/binary_values.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay {
namespace detail {

struct InputItems {
  template <class Owner>
  static auto& of(Owner& inputs) noexcept {
    return inputs.items_;
  }
};

namespace {

/// What InputItem::value points at in an item that was decoded. In a typed one, it is the value.
struct Decoded {
  explicit Decoded(const Shape& of) : shape(of), value(of) {}
  const Shape& shape;
  TemporaryValue value;
};

/// Replaces the value in place, as the typed calls do, so that the same observers run.
void overwrite(const Shape& shape, void* place, const void* value) {
  Budget unlimited(UINT64_MAX);
  copy_over(shape, place, value, &unlimited);
}

void apply_decoded(World& world, const InputItem& item) {
  const auto& decoded = *static_cast<const Decoded*>(item.value.get());
  const Shape& shape = decoded.shape;
  const void* const value = decoded.value.get();
  const ColumnView column = find_column(world, *shape.binding.info);
  auto build = [&](void* place) { build_copy(shape, place, value); };

  if (item.act == InputItem::event) {
    deliver_erased(world, *shape.binding.events, TemporaryValue(shape, value).get(),
                   input_envelope(world, item));
  } else if (item.act == InputItem::resource && column.resource() == nullptr) {
    put_resource(world, part_calling(*shape.binding.info, build), "Inputs::apply");
  } else if (item.act == InputItem::resource) {
    overwrite(shape, column.resource(), value);
    column.edit_resource();
  } else {
    set_erased(world, item.entity, shape, value);
  }
}

const void* value_in(const InputItem& item) noexcept {
  const void* const held = item.value.get();
  return item.apply == apply_decoded ? as<Decoded>(held).value.get() : held;
}

bool can_be_input(const Shape& shape, InputItem::Act act) noexcept {
  return shape.binding.relation == nullptr && has_default(shape) && !shape.registry->hides(shape) &&
         (act != InputItem::event || shape.binding.events != nullptr);
}

}  // namespace

Envelope input_envelope(World& world, const InputItem& item) {
  return {item.id ? item.id : next_envelope(world, {}).id, {}, tick_of(world), item.sender};
}

void set_erased(World& world, Entity entity, const Shape& shape, const void* value) {
  const ColumnView column = find_column(world, *shape.binding.info);
  if (void* const old = column.find(entity)) {
    overwrite(shape, old, value);
    column.touch(entity);
  } else if (world.alive(entity)) {
    auto build = [&](void* place) { build_copy(shape, place, value); };
    add_value(world, entity, part_calling(*shape.binding.info, build), "set");
  }
}

void* add_input(Inputs& inputs, const Shape& shape, InputItem item) {
  const auto decoded = std::make_shared<Decoded>(shape);
  item.type = shape.binding.info;
  item.value = decoded;
  item.apply = apply_decoded;
  InputItems::of(inputs).push_back(std::move(item));
  return decoded->value.get();
}

std::weak_ptr<const void> last_value(const Inputs& inputs) noexcept {
  return InputItems::of(inputs).back().value;
}

Result<std::string> encode_inputs(const Inputs& inputs, const Registry& registry) {
  std::string out;
  for (const InputItem& item : InputItems::of(inputs)) {
    const Shape* const shape = registry.find(*item.type);
    if (shape == nullptr || !can_be_input(*shape, item.act)) {
      return Error("the input " + std::string(item.type->name) +
                   (shape == nullptr ? " is not in the schema. Add it."
                                     : " is transient, or has no default constructor."));
    }
    put_varint(out, item.act);
    put_text(out, shape->own_name);
    if (item.act == InputItem::event) {
      put_varint(out, item.sender);
      put_varint(out, item.id.origin);
      put_varint(out, item.id.counter);
    }
    if (item.act == InputItem::component) put_fixed(out, item.entity.bits());
    const Outcome problem = encode_value(*shape, value_in(item), out);
    if (problem) return Error("the input " + shape->name() + ": " + problem->what);
  }
  return out;
}

Result<Inputs> decode_inputs(std::string_view bytes, const Registry& registry,
                             std::uint64_t max_bytes) {
  Inputs inputs;
  Budget budget(max_bytes);
  for (ByteReader in(bytes); in.left() != 0;) {
    InputItem item;
    item.act = static_cast<InputItem::Act>(in.varint(InputItem::component));
    const std::string name = registry.evolution.latest(
        {}, std::string(in.text()),
        [&](const std::string& later) { return registry.find_exactly(later) != nullptr; });
    if (item.act == InputItem::event) {
      item.sender = in.varint32();
      item.id = {in.varint32(), in.varint()};
    }
    if (item.act == InputItem::component)
      item.entity = Entity::from_bits(in.fixed<std::uint64_t>());
    const Shape* const shape = registry.find_exactly(name);
    if (shape == nullptr || !can_be_input(*shape, item.act)) {
      return Error("the input " + shown(name) + " is not in the schema.");
    }
    if (!budget.spend(1, sizeof(InputItem) + shape->bytes)) return Error(std::string(too_large));
    if (!decode_value(*shape, add_input(inputs, *shape, std::move(item)), in, budget) || !in.ok()) {
      return Error("the input " + name + ": " + in.problem());
    }
  }
  return inputs;
}

std::size_t memory_of(const Inputs& inputs) noexcept {
  std::size_t bytes = heap_bytes_of(InputItems::of(inputs));
  for (const InputItem& item : InputItems::of(inputs)) {
    bytes += allocation_bytes(sizeof(Decoded)) + allocation_bytes(item.type->size);
    if (item.type->heap_bytes != nullptr)
      bytes += item.type->heap_bytes(*item.type, value_in(item));
  }
  return bytes;
}

}  // namespace detail

Inputs& Inputs::add(const Inputs& more) {
  const std::vector<Item> copies = more.items_;
  items_.insert(items_.end(), copies.begin(), copies.end());
  return *this;
}

void Inputs::apply(World& world) const {
  detail::require_unlocked(world, "Inputs::apply");
  for (const Item& item : items_) item.apply(world, item);
}

void note_edit(World& world) noexcept {
  detail::run_hooks(world, {detail::LifecycleEvent::edited});
}

}  // namespace inlay
