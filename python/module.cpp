// The package's own extension module, for worlds that no C++ model made.

#include "src/bindings.hpp"

PYBIND11_MODULE(_native, module) { inlay::python::bind(module); }
