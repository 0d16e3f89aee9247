// What scripts call as `world.get`, `world.spawn` and so on. None of it touches Lua's stack, so it
// is ordinary C++ that may throw.
#pragma once

#include <inlay/core.hpp>
#include <inlay/reflect.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace scripting {

/// The arguments of a call from Lua. One that is missing is nil.
class Arguments {
 public:
  explicit Arguments(inlay::Value::List values) : values_(std::move(values)) {}

  inlay::Value operator[](std::size_t position) const {
    return position < values_.size() ? values_[position] : inlay::Value();
  }

  /// Throws unless it is a T, which `what` names for the script's author.
  template <class T>
  T as(std::size_t position, const char* what) const {
    const inlay::Value value = (*this)[position];
    if (const T* const held = value.get_if<T>()) return *held;
    throw std::runtime_error(std::string("expected ") + what + ", not " + to_string(value) + '.');
  }

 private:
  inlay::Value::List values_;
};

struct WorldCall {
  const char* name;
  inlay::Value (*function)(inlay::World&, const inlay::Schema&, const Arguments&);
};

std::span<const WorldCall> world_calls() noexcept;

}  // namespace scripting
