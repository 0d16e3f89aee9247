#pragma once

#include <inlay/core/detail/config.hpp>
#include <inlay/core/result.hpp>

#include <exception>

namespace inlay::detail {

/// Runs `step`, and returns what it threw, if anything.
template <class Step>
std::exception_ptr attempt(Step step) noexcept {
#if INLAY_EXCEPTIONS
  try {
    step();
  } catch (...) {
    return std::current_exception();
  }
#else
  step();
#endif
  return nullptr;
}

/// Runs `step`, and returns the Error that it threw, if any. Other exceptions pass through.
template <class Step>
Result<void> catching(Step step) {
#if INLAY_EXCEPTIONS
  try {
    step();
  } catch (const Error& error) {
    return error;
  }
#else
  step();
#endif
  return {};
}

/// Keeps the first exception of several steps, so that the others still run.
class FirstFailure {
 public:
  template <class Step>
  void attempt(Step step) noexcept {
    const std::exception_ptr thrown = detail::attempt(step);
    if (thrown && !exception_) exception_ = thrown;
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::exception_ptr exception_;
};

}  // namespace inlay::detail
