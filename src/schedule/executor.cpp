#include <inlay/schedule/executor.hpp>

namespace inlay {

void Executor::Task::operator()(std::size_t index) const noexcept {
  std::fenv_t own;
  std::fegetenv(&own);
  std::fesetenv(&environment_);
  call_(work_, index);
  std::fesetenv(&own);
}

}  // namespace inlay
