#include <inlay/python.hpp>

#include "economy/economy.hpp"

PYBIND11_MODULE(economy, module) {
  module.doc() = "Households, firms and a bank. A tick is a week.";
  inlay::python::expose(module, {.schema = economy::make_schema,
                                 .setup = economy::new_economy,
                                 .step = economy::make_rules,
                                 .measure = economy::latest_week});
}
