// The classes that the Python package builds on. `_native.pyi` lists them.
//
// The package's own extension module and each model's module have their own copy of these, and of
// Inlay. No C++ object passes between modules, so they need not share a compiler or a pybind11.
#pragma once

#include "conversion.hpp"
#include "session.hpp"

namespace inlay::python {

/// Raised by one with each change to these classes, or to what the package passes to them.
inline constexpr int interface_version = 1;

/// Adds the classes to a module, and has its errors raised as `inlay.Error`.
void bind(py::module_& module);

// Its parts

void bind_entities(py::class_<Session>& session);
void bind_state(py::module_& module, py::class_<Session>& session);

}  // namespace inlay::python
