// Between Python's objects and Values.
//
// A conversion may run any Python code, such as a finaliser, and that may change the world. So a
// caller converts its inputs before it takes an address in the world, and its results afterwards.
#pragma once

#include <inlay/dynamic.hpp>

#include <pybind11/pybind11.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace inlay::python {

namespace py = pybind11;

/// What Python knows an entity by: its bits as a signed number, as in SQL.
using Handle = std::int64_t;

inline Handle handle_of(Entity entity) noexcept { return static_cast<Handle>(entity.bits()); }
inline Entity entity_of(Handle handle) noexcept {
  return Entity::from_bits(static_cast<std::uint64_t>(handle));
}

/// Bytes that are not UTF-8 become lone surrogates, as in Python's file names, and so survive.
py::str text_to_python(std::string_view text);
std::string text_from_python(py::handle text);

/// `type`, where it is given, tells a map from a list, and a handle from an integer. Whether the
/// Value fits the type is found when it is assigned. `place` starts the message of an error.
py::object to_python(const Value& value, const Type* type);
Value from_python(py::handle object, const Type* type, std::string_view place);

/// Fails where assigning the Value to an existing value of the type would.
Result<void> check_value(const Type& type, const Value& value);

}  // namespace inlay::python
