#include "session.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace inlay::python {
namespace {

std::int64_t this_process() noexcept {
#ifdef _WIN32
  return 0;  // There is no fork.
#else
  return getpid();
#endif
}

}  // namespace

ExposedModel::ExposedModel(Model given)
    : model(std::move(given)),
      schema(model.schema()),
      settings(&model.setup.add_settings(schema)),
      row(model.measure.add_row != nullptr ? &model.measure.add_row(schema) : nullptr) {}

Schedule& KeptSchedule::get(const ExposedModel* model, std::size_t threads) {
  abandon_after_fork();
  if (!schedule_ || threads != threads_) {
    schedule_ = std::make_unique<Schedule>(
        model != nullptr ? model->model.step.make_schedule(threads) : Schedule());
    threads_ = threads;
    process_ = this_process();
  }
  return *schedule_;
}

/// A child process has none of the schedule's threads, so both using and destroying it would hang.
void KeptSchedule::abandon_after_fork() noexcept {
  if (!schedule_ || process_ == this_process()) return;
  [[maybe_unused]] const Schedule* const leaked = schedule_.release();
}

const Type& Session::component(const std::string& name) const {
  const Type& found = type(name);
  if (dynamic::traits_of(found).component) return found;
  throw Error(found.name() + " is a relation, and not a component. Use link and targets, or SQL.");
}

const std::vector<Leaf>& Session::leaves(const Type& component) {
  const auto found = layouts.find(&component);
  if (found != layouts.end()) return found->second;
  return layouts[&component] = leaves_of(component);
}

}  // namespace inlay::python
