#pragma once

#include <stdexcept>
#include <string>

namespace inlay {

/// What a misused call throws. what() names the call, the entity, the type and the likely fix.
/// The call has changed nothing. Without exceptions, Inlay prints the same text and aborts.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Throws Error, or prints and aborts where exceptions are off.
[[noreturn]] void fail(const std::string& message);

}  // namespace detail
}  // namespace inlay
