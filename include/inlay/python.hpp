// Exposes a C++ model to Python. Build the file that includes this with the CMake function
// inlay_python_module, which also finds pybind11. docs/python.md describes the Python side.
#pragma once

#include <inlay/dynamic.hpp>
#include <inlay/schedule.hpp>

#include <pybind11/pybind11.h>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace inlay {
namespace detail {

/// Adds a struct that crosses to or from Python, and is no part of a world, to a schema.
using AddType = const Type& (*)(Schema&);

template <class T>
const Type& add_type(Schema& schema) {
  schema.add<T>();
  return schema.type<T>();
}

// Each of these holds one of a Model's functions without its C++ types.

struct ModelSetup {
  template <class F>
    requires(!std::is_same_v<F, ModelSetup>)
  ModelSetup(F function) {
    hold(std::function(std::move(function)));
  }

  template <class Settings>
  void hold(const std::function<World(Settings)>& function) {
    using Own = std::remove_cvref_t<Settings>;
    add_settings = add_type<Own>;
    call = [function](dynamic::ConstRef settings) { return function(settings.as<Own>()); };
  }
  void hold(const std::function<World()>& function) {
    add_settings = [](Schema& schema) -> const Type& { return **schema.define("NoSettings", {}); };
    call = [function](dynamic::ConstRef) { return function(); };
  }

  AddType add_settings = nullptr;
  std::function<World(dynamic::ConstRef)> call;
};

struct ModelStep {
  template <class F>
    requires(!std::is_same_v<F, ModelStep>)
  ModelStep(F function) {
    if constexpr (std::is_invocable_r_v<Schedule, F&, std::size_t>) {
      make_schedule = std::move(function);
    } else {
      make_schedule = [function](std::size_t threads) {
        Schedule schedule({.threads = threads});
        schedule.add("step", function);
        return schedule;
      };
    }
  }

  std::function<Schedule(std::size_t)> make_schedule;
};

struct ModelMeasure {
  ModelMeasure() = default;
  template <class F>
    requires(!std::is_same_v<F, ModelMeasure>)
  ModelMeasure(F function) : add_row(add_type<std::invoke_result_t<F&, const World&>>) {
    call = [function](const World& world, const Type& type) {
      const auto row = function(world);
      return dynamic::ConstRef(type, &row).to_value();
    };
  }

  AddType add_row = nullptr;
  std::function<Value(const World&, const Type&)> call;
};

}  // namespace detail

namespace python {

/// The functions of a model. They run without the interpreter's lock, and on several threads at
/// once for different worlds. An exception from one is raised in Python as `inlay.Error`.
struct Model {
  /// Makes a schema of the types that the model's worlds hold. Each world gets one of its own.
  std::function<Schema()> schema;

  /// `World(const Settings&)` or `World()`, which makes a world. Settings is any plain struct, and
  /// its fields become the keyword arguments of `create`.
  detail::ModelSetup setup;

  /// `Schedule(std::size_t threads)`, which makes the schedule of a tick. Or else one system, such
  /// as a `void(World&)`.
  detail::ModelStep step;

  /// `Row(const World&)`, if the model has a time series. Row is a plain struct, and its fields
  /// become the columns.
  detail::ModelMeasure measure = {};

  /// The seconds that a tick stands for, until Python sets `World.dt`.
  float dt = 1;
};

/// Gives the module the functions `create`, `open` and `defaults`. A module exposes one model.
///
///     PYBIND11_MODULE(flock, module) {
///       inlay::python::expose(module, {flock::make_schema, flock::new_flock, flock::make_rules});
///     }
void expose(pybind11::module_& module, Model model);

}  // namespace python
}  // namespace inlay
