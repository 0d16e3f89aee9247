#include "net/handles.hpp"

namespace inlay::detail {
namespace {

void change_whole(const Shape& shape, void* value, const HandleChange& change, bool is_key) {
  change_entities(shape, value,
                  Function<void(Entity&)>([&](Entity& handle) { change(handle, is_key); }));
}

void change_entries(const Shape& shape, void* value, const HandleChange& change) {
  struct Context {
    const Shape& lookup;
    const HandleChange& call;
  } context{shape, change};
  shape.operations.rekey(
      value,
      [](void* self, void* key, void* mapped) {
        const auto& [lookup, call] = *static_cast<const Context*>(self);
        change_whole(inner_of(lookup), key, call, true);
        if (mapped != nullptr) change_handles(inner_of(lookup, 1), mapped, call);
      },
      &context);
}

}  // namespace

void change_handles(const Shape& shape, void* value, const HandleChange& change) {
  if (!facts_of(shape).has_entities) return;
  switch (shape.kind) {
    case Form::entity:
      return change(as_mutable<Entity>(value), false);
    case Form::set:
    case Form::map:
      return change_entries(shape, value, change);
    case Form::record:
      for (const Field& field : shape.members)
        change_handles(shape_of(*field.type), field_of(field, value), change);
      return;
    case Form::variant:
      return change_handles(inner_of(shape, alternative_of(shape, value)),
                            shape.operations.item(shape, value, 0), change);
    case Form::custom: {
      const Proxy proxy(shape, value);
      change_handles(inner_of(shape), proxy.get(), change);
      if (shape.from_proxy(value, proxy.get())) return;
      fail("the `from` function of " + shape.name() + " refused a value with other handles.");
    }
    default:
      for (std::size_t i = 0, count = length_of(shape, value); i < count; ++i)
        change_handles(inner_of(shape), element_of(shape, value, i), change);
  }
}

}  // namespace inlay::detail
