#pragma once

#include "reflect/internal/draft.hpp"

namespace inlay::detail {

/// Lets neighbouring writes to the parts of a custom value share one proxy, so that the type's
/// `from` sees them together. One at a time, it might refuse a value that is half written, or
/// normalise it.
///
/// Each write calls `enter` for every custom value on its path, outermost first, and then `arrive`.
/// A proxy is written back when a path leaves it, or by `close`.
class OpenProxies {
 public:
  /// Returns the proxy. `zero_filled` is set if no constructor has built what holds the value.
  void* enter(const Shape& custom, void* place, ZeroFilled* zero_filled) {
    if (depth_ == open_.size() || open_[depth_].custom != &custom || open_[depth_].place != place) {
      close_from(depth_);
      ZeroFilled* const unbuilt = claim(zero_filled, place);
      open_.push_back({&custom, place, unbuilt,
                       std::make_unique<Proxy>(custom, unbuilt == nullptr ? place : nullptr)});
    }
    return open_[depth_++].proxy->get();
  }

  void arrive() { close_from(std::exchange(depth_, 0)); }
  /// For a path that has failed on the way.
  void abandon() noexcept { depth_ = 0; }
  void close() { close_from(depth_ = 0); }

  /// The first refusal by a type since the last call.
  Outcome take_refusal() { return std::exchange(refusal_, std::nullopt); }

 private:
  struct Open {
    const Shape* custom;
    void* place;
    ZeroFilled* unbuilt;
    std::unique_ptr<Proxy> proxy;
  };

  void close_from(std::size_t depth) {
    while (open_.size() > depth) {
      const Open last = std::move(open_.back());
      open_.pop_back();
      const Acceptance taken =
          take_proxy(*last.custom, last.place, last.proxy->get(), last.unbuilt);
      if (taken || refusal_) continue;
      refusal_ = with_reason({"that would not be a valid " + last.custom->name() + '.'}, taken);
    }
  }

  std::vector<Open> open_;
  std::size_t depth_ = 0;
  Outcome refusal_;
};

}  // namespace inlay::detail
