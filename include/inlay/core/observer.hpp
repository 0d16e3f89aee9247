#pragma once

#include <inlay/core/detail/storage_ref.hpp>

#include <cstdint>
#include <utility>

namespace inlay {

/// Why World::on_reset runs.
enum class ResetCause : unsigned char {
  /// World::restore, which a Timeline and a rollback session call too.
  restore,
  /// A save was loaded, as it also is when a recording is played or a rollback session is joined.
  load,
  /// A type made at run time got other fields.
  redefine,
};

/// The token that World::on_add and its siblings return. Dropping it leaves the observer connected.
/// It follows a world that is moved, and is safe to use after that world is gone.
class Observer {
 public:
  /// A token for no observer.
  Observer() noexcept = default;

  /// Stops the observer, even from inside it. Doing so again does nothing.
  void disconnect() noexcept;

  [[nodiscard]] bool connected() const noexcept;

 private:
  friend class World;
  Observer(detail::Storage& storage, std::uint64_t order) noexcept
      : storage_(storage), order_(order) {}

  detail::StorageRef storage_;
  std::uint64_t order_ = 0;
};

}  // namespace inlay
