#pragma once

#include "inspect/live.hpp"

namespace inlay::detail {

/// Routes each call of the API to a kept state, or to the running game. Any thread may call it.
class Router {
 public:
  /// `game` is the source if that is a running game, and otherwise null.
  Router(std::unique_ptr<WorldSource> source, LiveGame* game) noexcept
      : source_(std::move(source)), game_(game) {}

  Answer answer(bool is_post, const std::string& name, const Arguments& arguments);

 private:
  Answer get(const std::string& name, const Arguments& arguments);
  Answer post(const std::string& name, const Arguments& arguments);
  [[nodiscard]] JsonDoc report(const std::string& name, const Arguments& arguments) const;
  [[nodiscard]] JsonDoc status(const WorldAtTick& view) const;
  JsonDoc query(const Arguments& arguments);
  JsonDoc series(const Arguments& arguments);

  /// Returns `work(seconds)`, where that is how long a query may take. `work` only reads kept
  /// states. If it comes to a user's converter, it is stopped, and run again on the game's thread.
  template <class Work>
  auto read(Work work);

  [[nodiscard]] bool is_read_only() const noexcept {
    return game_ == nullptr || game_->options.read_only;
  }

  std::unique_ptr<WorldSource> source_;
  LiveGame* game_;
  /// By WorldSource::Side. Each guards the world that is open there.
  std::mutex side_mutexes_[2];
};

}  // namespace inlay::detail
