// Inputs as bytes, for recordings and for peers. docs/formats.md describes them.
#pragma once

#include <inlay/history/inputs.hpp>

#include "reflect/internal/registry.hpp"
#include "support/bytes.hpp"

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
void set_erased(World& world, Entity entity, const Shape& shape, const void* value);

}  // namespace inlay::detail
