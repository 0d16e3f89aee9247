#include "reflect/defined_values.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "core/types.hpp"
#include "reflect/assign.hpp"

namespace inlay::detail {
namespace {

bool is_list(const Shape& shape) noexcept {
  return shape.kind == Form::list || shape.kind == Form::optional;
}

const Shape& part_at(const Shape& shape, std::size_t position) noexcept {
  return shape.kind == Form::record ? shape_of(*shape.members[position].type) : inner_of(shape);
}

std::size_t offset_of(const Shape& shape, std::size_t position) noexcept {
  return shape.kind == Form::record ? shape.members[position].offset
                                    : position * inner_of(shape).bytes;
}

std::size_t count_in_place(const Shape& shape) noexcept {
  return shape.kind == Form::record ? shape.members.size() : shape.extent;
}

void destroy_parts(const Shape& shape, void* base, std::size_t count) noexcept {
  while (count-- > 0) {
    const Shape& part = part_at(shape, count);
    part.operations.destroy(part, static_cast<char*>(base) + offset_of(shape, count));
  }
}

/// Builds all of the parts or none: copies of those at `original`, or else defaults.
void build_parts(const Shape& shape, void* base, std::size_t count, const void* original) {
  std::size_t built = 0;
  OnExit undo([&] { destroy_parts(shape, base, built); });
  for (; built < count; ++built) {
    const Shape& part = part_at(shape, built);
    const std::size_t offset = offset_of(shape, built);
    void* const place = static_cast<char*>(base) + offset;
    if (original != nullptr) {
      copy_value(*part.info, place, static_cast<const char*>(original) + offset);
    } else {
      part.operations.construct(part, place);
    }
  }
  undo.cancel();
}

void free_items(const Shape& list, void* items) noexcept {
  ::operator delete(items, std::align_val_t{inner_of(list).align});
}

DefinedList new_list(const Shape& list, std::size_t count, const void* original) {
  if (count == 0) return {};
  void* const items =
      ::operator new(count * inner_of(list).bytes, std::align_val_t{inner_of(list).align});
  OnExit undo([&] { free_items(list, items); });
  build_parts(list, items, count, original);
  undo.cancel();
  return {items, count};
}

void destroy(const Shape& shape, void* value) noexcept {
  if (!is_list(shape)) return destroy_parts(shape, value, count_in_place(shape));
  const DefinedList& list = as<DefinedList>(value);
  destroy_parts(shape, list.items, list.count);
  free_items(shape, list.items);
}

void construct(const Shape& shape, void* place) {
  std::memset(place, 0, shape.bytes);
  if (is_list(shape)) {
    ::new (place) DefinedList;
    return;
  }
  build_parts(shape, place, count_in_place(shape), nullptr);
  OnExit undo([&] { destroy(shape, place); });
  if (!shape.defaults.is_null()) assign(shape, place, shape.defaults, false);
  undo.cancel();
}

const Shape& shape_in(const Keeper& keeper) noexcept {
  return *static_cast<const DefinedInfo&>(keeper).shape;
}

void copy(const TypeInfo& type, void* to, const void* from) {
  const Shape& shape = shape_in(*type.keeper);
  if (!is_list(shape)) return build_parts(shape, to, count_in_place(shape), from);
  const DefinedList& list = as<DefinedList>(from);
  ::new (to) DefinedList(new_list(shape, list.count, list.items));
}

void set_operations(Shape& shape) noexcept {
  shape.operations.construct = construct;
  shape.operations.destroy = destroy;
  if (!is_list(shape)) return;
  shape.contiguous = true;
  shape.operations.count = [](const void* list) { return as<DefinedList>(list).count; };
  shape.operations.item = [](const Shape& own, const void* list, std::size_t position) -> void* {
    return static_cast<char*>(as<DefinedList>(list).items) + offset_of(own, position);
  };
  shape.operations.reset = [](const Shape& own, void* list, std::size_t count) {
    DefinedList old = std::exchange(as_mutable<DefinedList>(list), new_list(own, count, nullptr));
    destroy(own, &old);
  };
}

}  // namespace

void finish_defined(Shape& shape) {
  set_operations(shape);
  DefinedInfo& defined = shape.registry->new_info();
  defined.shape = &shape;
  defined.retain = [](Keeper& self) noexcept { shape_in(self).registry->retain(); };
  defined.release = [](Keeper& self) noexcept { shape_in(self).registry->release(); };

  TypeInfo& info = defined.info;
  std::uint64_t structure = mix_hash(static_cast<std::uint64_t>(shape.kind), shape.extent);
  info.bitwise = !is_list(shape);
  const auto take_in = [&](const Type* part, std::string_view name) {
    const TypeInfo& own = *shape_of(*part).info;
    structure = mix_hash(mix_hash(structure, own.layout_hash), hash_text(name));
    info.bitwise = info.bitwise && own.bitwise;
  };
  for (const Field& field : shape.members) take_in(field.type, field.name);
  for (const Type* part : shape.inner) take_in(part, {});

  info.name = shape.own_name;
  info.name_hash = hash_text(info.name);
  info.anchor = &shape;
  info.size = shape.bytes;
  info.align = shape.align;
  info.tag = shape.kind == Form::record && shape.members.empty();
  info.indirect = shape.bytes > largest_direct_size;
  info.copyable = true;
  info.layout_hash = mix_hash(hash_layout(info), structure);
  info.keeper = &defined;
  if (!info.bitwise) {
    info.copy = copy;
    info.destroy = [](const TypeInfo& type, void* value) noexcept {
      destroy(shape_in(*type.keeper), value);
    };
  }
  shape.info = &info;
}

}  // namespace inlay::detail
