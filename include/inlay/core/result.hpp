#pragma once

#include <inlay/core/error.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace inlay {

/// A value, or the Error that says why there is none: what a call gives when outside data may be
/// bad. It reads like `std::expected<T, Error>`, but taking the value of a failure throws its
/// Error.
template <class T>
class [[nodiscard]] Result;

template <>
class [[nodiscard]] Result<void> {
 public:
  using value_type = void;
  using error_type = Error;

  Result() noexcept = default;
  Result(Error error) noexcept : error_(std::move(error)) {}

  [[nodiscard]] bool has_value() const noexcept { return !error_; }
  explicit operator bool() const noexcept { return has_value(); }

  /// Throws the error, if there is one.
  void value() const {
    if (error_) detail::fail(error_->what());
  }
  void operator*() const { value(); }

  /// Throws if the call succeeded.
  [[nodiscard]] const Error& error() const {
    if (!error_) detail::fail("Result::error: the call succeeded. Test the result first.");
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

template <class T>
class [[nodiscard]] Result {
 public:
  using value_type = T;
  using error_type = Error;

  template <class Value = T>
    requires(std::is_convertible_v<Value, T> &&
             !std::is_same_v<std::remove_cvref_t<Value>, Result> &&
             !std::is_same_v<std::remove_cvref_t<Value>, Error>)
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint leaves out Result
  Result(Value&& value) : value_(std::in_place, std::forward<Value>(value)) {}
  Result(Error error) noexcept : status_(std::move(error)) {}

  [[nodiscard]] bool has_value() const noexcept { return status_.has_value(); }
  explicit operator bool() const noexcept { return has_value(); }

  /// Throws the error, if there is one. So do `*` and `->`.
  T& value() & { return status_.value(), *value_; }
  const T& value() const& { return status_.value(), *value_; }
  /// By value, so that a range-for over `*call()` does not dangle.
  T value() && { return std::move(value()); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  [[nodiscard]] T value_or(T fallback) const& { return value_.value_or(std::move(fallback)); }
  [[nodiscard]] T value_or(T fallback) && {
    return std::move(value_).value_or(std::move(fallback));
  }

  /// Throws if the call succeeded.
  [[nodiscard]] const Error& error() const { return status_.error(); }

 private:
  Result<void> status_;
  std::optional<T> value_;
};

}  // namespace inlay
