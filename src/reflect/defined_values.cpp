// How the values of run-time types lie in memory, and their constructors, copies and destructors.
// Records and arrays are laid out as in C. Containers have the simple layouts below, since no C++
// type stands behind them. These functions go through TypeInfo, as a compiler's would, and not
// through `walk` or `fill`: they act on raw memory, and most may not throw or allocate.

#include "reflect/internal/defined_values.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "core/internal/types.hpp"
#include "reflect/internal/assign.hpp"
#include "reflect/internal/enums.hpp"

namespace inlay::detail {
namespace {

/// A vector or an optional.
struct DefinedList {
  void* items = nullptr;
  std::size_t count = 0;
};

/// A set's elements, or a map's keys and values in turn.
using DefinedEntries = std::vector<std::unique_ptr<TemporaryValue>>;

/// A variant starts with this, and holds its value at an offset of its own alignment.
using Alternative = std::size_t;

bool is_list(const Shape& shape) noexcept {
  return shape.kind == Form::list || shape.kind == Form::optional;
}

std::size_t rounded_up(std::size_t size, std::size_t align) noexcept {
  return (size + align - 1) / align * align;
}

void* held_in(const Shape& variant, const void* value) noexcept {
  return const_cast<char*>(static_cast<const char*>(value)) + variant.align;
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
    destroy_default(part_at(shape, count), static_cast<char*>(base) + offset_of(shape, count));
  }
}

void build_part(const Shape& part, void* place, const void* original) {
  original != nullptr ? copy_value(*part.binding.info, place, original)
                      : build_default(part, place);
}

/// Builds all of the parts or none: copies of those at `original`, or else defaults.
void build_parts(const Shape& shape, void* base, std::size_t count, const void* original) {
  std::size_t built = 0;
  OnExit undo([&] { destroy_parts(shape, base, built); });
  for (; built < count; ++built) {
    const std::size_t offset = offset_of(shape, built);
    build_part(part_at(shape, built), static_cast<char*>(base) + offset,
               original != nullptr ? static_cast<const char*>(original) + offset : nullptr);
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
  if (shape.binding.info->bitwise) return;
  if (is_list(shape)) {
    const DefinedList& list = as<DefinedList>(value);
    destroy_parts(shape, list.items, list.count);
    free_items(shape, list.items);
  } else if (has_entries(shape)) {
    std::destroy_at(static_cast<DefinedEntries*>(value));
  } else if (shape.kind == Form::variant) {
    destroy_default(inner_of(shape, as<Alternative>(value)), held_in(shape, value));
  } else if (shape.kind == Form::string) {
    std::destroy_at(static_cast<std::string*>(value));
  } else {
    destroy_parts(shape, value, count_in_place(shape));
  }
}

std::size_t heap_bytes_in(const Shape& part, const void* value) noexcept {
  return part.binding.info->heap_bytes != nullptr
             ? part.binding.info->heap_bytes(*part.binding.info, value)
             : 0;
}

std::size_t heap_bytes_of_parts(const Shape& shape, const void* base, std::size_t count) noexcept {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < count; ++i)
    bytes += heap_bytes_in(part_at(shape, i), static_cast<const char*>(base) + offset_of(shape, i));
  return bytes;
}

std::size_t defined_heap_bytes(const Shape& shape, const void* value) noexcept {
  if (shape.kind == Form::string) return heap_bytes_of(as<std::string>(value));
  if (shape.kind == Form::variant)
    return heap_bytes_in(inner_of(shape, as<Alternative>(value)), held_in(shape, value));
  if (is_list(shape)) {
    const DefinedList& list = as<DefinedList>(value);
    return allocation_bytes(list.count * inner_of(shape).bytes) +
           heap_bytes_of_parts(shape, list.items,
                               inner_of(shape).binding.info->bitwise ? 0 : list.count);
  }
  if (!has_entries(shape)) return heap_bytes_of_parts(shape, value, count_in_place(shape));
  const DefinedEntries& all = as<DefinedEntries>(value);
  std::size_t bytes = heap_bytes_of(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Shape& part = inner_of(shape, i % shape.inner.size());
    bytes += allocation_bytes(sizeof(TemporaryValue)) + allocation_bytes(part.bytes) +
             heap_bytes_in(part, all[i]->get());
  }
  return bytes;
}

/// A copy of `original`, or else the default before any initial values.
void build(const Shape& shape, void* place, const void* original) {
  if (is_list(shape)) {
    const DefinedList list = original != nullptr ? as<DefinedList>(original) : DefinedList{};
    ::new (place) DefinedList(new_list(shape, list.count, list.items));
  } else if (has_entries(shape)) {
    DefinedEntries entries;
    for (std::size_t i = 0; original != nullptr && i < as<DefinedEntries>(original).size(); ++i) {
      entries.push_back(std::make_unique<TemporaryValue>(inner_of(shape, i % shape.inner.size()),
                                                         as<DefinedEntries>(original)[i]->get()));
    }
    ::new (place) DefinedEntries(std::move(entries));
  } else if (shape.kind == Form::variant) {
    const Alternative which = original != nullptr ? as<Alternative>(original) : 0;
    ::new (place) Alternative(which);
    build_part(inner_of(shape, which), held_in(shape, place),
               original != nullptr ? held_in(shape, original) : nullptr);
  } else if (shape.kind == Form::string) {
    ::new (place) std::string(original != nullptr ? as<std::string>(original) : std::string());
  } else {
    build_parts(shape, place, count_in_place(shape), original);
  }
}

void construct(const Shape& shape, void* place) {
  std::memset(place, 0, shape.bytes);
  build(shape, place, nullptr);
  OnExit undo([&] { destroy(shape, place); });
  const Outcome problem =
      shape.defaults.is_null() ? Outcome() : assign(shape, place, shape.defaults, false);
  if (problem) fail(problem->text(shape.name()));
  undo.cancel();
}

const Shape& shape_in(const TypeOwner& owner) noexcept {
  return *static_cast<const DefinedInfo&>(owner).shape;
}

void set_list_operations(Shape& shape) noexcept {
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

template <std::size_t Width>
void set_entry_operations(Shape& shape) noexcept {
  Operations& operations = shape.operations;
  operations.count = [](const void* value) { return as<DefinedEntries>(value).size() / Width; };
  operations.reset = [](const Shape&, void* value, std::size_t) {
    as_mutable<DefinedEntries>(value).clear();
  };
  operations.list_entries = [](const void* value, std::vector<MapEntry>& entries) {
    const DefinedEntries& all = as<DefinedEntries>(value);
    for (std::size_t i = 0; i < all.size(); i += Width) {
      entries.push_back({all[i]->get(), Width == 2 ? all[i + 1]->get() : nullptr});
    }
  };
  operations.insert = [](const Shape& own, void* value, void* key, void* mapped) {
    std::unique_ptr<TemporaryValue> entry[] = {
        std::make_unique<TemporaryValue>(inner_of(own), key),
        Width == 2 ? std::make_unique<TemporaryValue>(inner_of(own, 1), mapped) : nullptr};
    DefinedEntries& all = as_mutable<DefinedEntries>(value);
    all.insert(all.end(), std::make_move_iterator(entry), std::make_move_iterator(entry + Width));
    return true;
  };
  operations.rekey = [](void* value, void (*change)(void*, void*, void*), void* context) {
    const DefinedEntries& all = as<DefinedEntries>(value);
    for (std::size_t i = 0; i < all.size(); i += Width) {
      change(context, all[i]->get(), Width == 2 ? all[i + 1]->get() : nullptr);
    }
    return true;
  };
}

void set_variant_operations(Shape& shape) noexcept {
  shape.operations.count = [](const void* value) { return as<Alternative>(value); };
  shape.operations.item = [](const Shape& own, const void* value, std::size_t) {
    return held_in(own, value);
  };
  // Only a save's types have variants, and the default of one of those allocates nothing.
  shape.operations.reset = [](const Shape& own, void* value, std::size_t which) {
    destroy(own, value);
    as_mutable<Alternative>(value) = which;
    build_default(inner_of(own, which), held_in(own, value));
  };
}

void set_operations(Shape& shape) noexcept {
  shape.operations.construct = construct;
  shape.operations.destroy = destroy;
  if (is_list(shape)) set_list_operations(shape);
  if (shape.kind == Form::set) set_entry_operations<1>(shape);
  if (shape.kind == Form::map) set_entry_operations<2>(shape);
  if (shape.kind == Form::variant) set_variant_operations(shape);
}

}  // namespace

void lay_out_defined(Shape& shape) noexcept {
  shape.bytes = 0;
  shape.align = shape.kind == Form::record ? 1 : alignof(DefinedList);
  if (shape.kind == Form::record) {
    for (Field& field : shape.members) {
      const Shape& type = shape_of(*field.type);
      field.offset = rounded_up(shape.bytes, type.align);
      shape.bytes = field.offset + type.bytes;
      shape.align = std::max(shape.align, type.align);
    }
  } else if (shape.kind == Form::variant) {
    for (const Type* part : shape.inner) {
      shape.bytes = std::max(shape.bytes, part->bytes());
      shape.align = std::max(shape.align, shape_of(*part).align);
    }
    shape.bytes += shape.align;
  } else if (shape.kind == Form::array || shape.kind == Form::enumeration) {
    shape.bytes = (shape.kind == Form::array ? shape.extent : 1) * inner_of(shape).bytes;
    shape.align = inner_of(shape).align;
  } else {
    shape.bytes = is_list(shape) ? sizeof(DefinedList) : sizeof(DefinedEntries);
  }
  shape.bytes = rounded_up(std::max<std::size_t>(shape.bytes, 1), shape.align);
}

void finish_defined(Shape& shape) {
  set_operations(shape);
  // A save does not say which enums had an operator|, so it allows flags wherever they may be.
  shape.declares_flags = shape.kind == Form::enumeration && could_be_flags(shape);
  DefinedInfo& defined = shape.registry->new_info();
  defined.shape = &shape;
  defined.retain = [](TypeOwner& self) noexcept { shape_in(self).registry->retain(); };
  defined.release = [](TypeOwner& self) noexcept { shape_in(self).registry->release(); };

  TypeInfo& info = defined.info;
  std::uint64_t structure =
      mix_hash(mix_hash(0, static_cast<std::uint64_t>(shape.kind)), shape.extent);
  info.bitwise = !is_list(shape) && !has_entries(shape) && shape.kind != Form::string;
  const auto take_in = [&](const Type* part, std::string_view name) {
    // A type that holds itself through a container is not finished yet.
    const TypeInfo* const own = shape_of(*part).binding.info;
    if (own == nullptr) return;
    structure = mix_hash(mix_hash(structure, own->layout_hash), hash_text(name));
    info.bitwise = info.bitwise && own->bitwise;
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
  info.owner = &defined;
  if (!info.bitwise) {
    info.copy = [](const TypeInfo& type, void* to, const void* from) {
      build(shape_in(*type.owner), to, from);
    };
    info.destroy = [](const TypeInfo& type, void* value) noexcept {
      destroy(shape_in(*type.owner), value);
    };
    info.heap_bytes = [](const TypeInfo& type, const void* value) noexcept {
      return defined_heap_bytes(shape_in(*type.owner), value);
    };
  }
  shape.binding.info = &info;
  shape.registry->forget_facts(shape);
}

}  // namespace inlay::detail
