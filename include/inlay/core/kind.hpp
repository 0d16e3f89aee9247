#pragma once

#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/detail/type_info.hpp>

#include <cstddef>

namespace inlay {
namespace detail {
struct KindRecord;
}

/// The set of types that an entity was spawned with: tags count, and its name and transient types
/// do not.
/// Adding or removing components later does not change it. Each block holds one kind.
class Kind {
 public:
  template <class T>
  [[nodiscard]] bool has() const {
    return has(detail::type_info<std::remove_const_t<T>>);
  }

  /// How many types are in the set.
  [[nodiscard]] std::size_t size() const noexcept;

  /// Whether the sets are equal. They may come from different worlds.
  [[nodiscard]] bool operator==(const Kind& other) const noexcept;

 private:
  friend class World;
  Kind(detail::Storage& storage, const detail::KindRecord& record) noexcept
      : storage_(storage), record_(&record) {}

  [[nodiscard]] bool has(const detail::TypeInfo& type) const;

  detail::StorageRef storage_;
  const detail::KindRecord* record_;
};

}  // namespace inlay
