// Inputs as bytes, for recordings and for peers. docs/formats.md describes them.
#pragma once

#include <inlay/history/inputs.hpp>

#include "io/bytes.hpp"
#include "reflect/registry.hpp"

namespace inlay::detail {

/// Fails on a type that the schema lacks.
Result<std::string> encode_inputs(const Inputs& inputs, const Registry& registry);

/// The bytes may be anything. What they make may take up to `max_bytes` of memory, and must not
/// outlive the registry.
Result<Inputs> decode_inputs(std::string_view bytes, const Registry& registry,
                             std::uint64_t max_bytes);

/// Appends an item whose value is of a type that has a default, and returns that value to be
/// filled.
void* add_input(Inputs& inputs, const Shape& shape, InputItem item);

/// The value of the last item. It expires once no copy of the inputs is left to be applied.
std::weak_ptr<const void> last_value(const Inputs& inputs) noexcept;

/// Bytes that the inputs hold on the heap, with what their values own.
std::size_t memory_of(const Inputs& inputs) noexcept;

/// World::set, from a copy of `value`. It does nothing if the entity is dead.
void set_erased(Storage& storage, Entity entity, const Shape& shape, const void* value);

/// How many restores, loads and noted edits the world has had.
std::uint64_t& edits_of(const Storage& storage) noexcept;

/// The world that something follows. Throws, in the name of `user`, if it is gone.
World& world_of(const StorageRef& storage, const char* user);

}  // namespace inlay::detail
