#pragma once

#include <type_traits>
#include <utility>

namespace inlay::detail {

template <class Signature>
class Function;

/// Like std::function, but it takes move-only callables and costs far less to compile.
template <class Result, class... Args>
class Function<Result(Args...)> {
 public:
  Function() noexcept = default;

  template <class F>
    requires(!std::is_same_v<F, Function>)
  explicit Function(F callable)
      : callable_(new F(std::move(callable))),
        call_([](void* self, Args... args) -> Result {
          return static_cast<Result>((*static_cast<F*>(self))(std::forward<Args>(args)...));
        }),
        destroy_([](void* self) noexcept { delete static_cast<F*>(self); }) {}

  Function(Function&& other) noexcept { swap(other); }
  Function& operator=(Function other) noexcept {
    swap(other);
    return *this;
  }
  ~Function() {
    if (callable_ != nullptr) destroy_(callable_);
  }

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }
  explicit operator bool() const noexcept { return callable_ != nullptr; }

 private:
  void swap(Function& other) noexcept {
    std::swap(callable_, other.callable_);
    std::swap(call_, other.call_);
    std::swap(destroy_, other.destroy_);
  }

  void* callable_ = nullptr;
  Result (*call_)(void*, Args...) = nullptr;
  void (*destroy_)(void*) noexcept = nullptr;
};

/// Runs `action` when the scope ends, unless cancelled: how a half-done change is undone.
template <class Action>
class OnExit {
 public:
  explicit OnExit(Action action) noexcept : action_(std::move(action)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() {
    if (armed_) action_();
  }

  void cancel() noexcept { armed_ = false; }

 private:
  Action action_;
  bool armed_ = true;
};

}  // namespace inlay::detail
