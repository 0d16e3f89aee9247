// One entity that a server moves and a client draws, for tests that bring their own schema.
#pragma once

#include <gtest/gtest.h>

#include <inlay/net.hpp>

#include "support/expect_error.hpp"

namespace moving {

/// The client stays a whole number of ticks behind, so it draws a value that the test can work out.
class Scene {
 public:
  explicit Scene(const inlay::Protocol& protocol)
      : server_(world_, protocol, network_.listen()), client_(copy_, protocol, network_.connect()) {
    // So that a copy's handle differs from the server's.
    copy_.spawn();
    for (int i = 0; i < 300; ++i) tick();
  }

  /// Sets the component, and runs a tick. Returns the client's copy.
  template <class T>
  const T& send(const T& value) {
    world_.set(entity_, value);
    tick();
    return copy_.get<T>(client_.local(entity_));
  }

  template <class T>
  [[nodiscard]] T drawn(float fraction) const {
    return client_.smoothed<T>(client_.local(entity_), fraction);
  }

  /// What the client draws halfway from one value to the next, when it has had `latest` since.
  template <class T>
  T halfway(const T& from, const T& to, const T& latest) {
    for (const T* value : {&from, &to, &latest, &latest}) send(*value);
    return drawn<T>(0.5F);
  }
  template <class T>
  T halfway(const T& from, const T& to) {
    return halfway(from, to, to);
  }

  template <class T>
  void remove() {
    world_.remove<T>(entity_);
    tick();
  }

  /// The same as `send`, for a resource.
  template <class T>
  const T& send_resource(const T& value) {
    world_.set_resource(value);
    tick();
    return copy_.resource<T>();
  }

  [[nodiscard]] inlay::Entity entity() const noexcept { return entity_; }
  [[nodiscard]] inlay::Entity copy() const noexcept { return client_.local(entity_); }

 private:
  void tick() {
    network_.advance(1.0 / 60);
    server_.receive().apply(world_);
    server_.send();
    client_.update().value();
  }

  inlay::MemoryNetwork network_;
  inlay::World world_;
  inlay::World copy_;
  inlay::Entity entity_ = world_.spawn();
  inlay::Server server_;
  inlay::Client client_;
};

}  // namespace moving
