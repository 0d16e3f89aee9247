#include <inlay/python.hpp>

#include "flock/flock.hpp"

PYBIND11_MODULE(flock, module) {
  module.doc() = "Birds that steer by their neighbours.";
  inlay::python::expose(module, {.schema = flock::make_schema,
                                 .setup = flock::new_flock,
                                 .step = flock::make_rules,
                                 .dt = flock::tick_seconds});
}
