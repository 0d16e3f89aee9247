#pragma once

#include <inlay/schedule/detail/context.hpp>

#include <optional>

namespace inlay {

/// A system's parameter for a resource: `Res<const T>` reads it, and `Res<T>` may write it. The
/// schedule throws if there is none, unless the parameter is a `std::optional<Res<T>>`.
template <class T>
class Res {
 public:
  /// For calling a system by hand.
  explicit Res(T& value) noexcept : value_(&value) {}

  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }

 private:
  T* value_;
};

namespace detail {

template <class T>
inline constexpr bool is_never_component<Res<T>> = true;
template <class T>
inline constexpr bool is_never_component<std::optional<Res<T>>> = true;

[[noreturn]] void fail_no_res(const SystemContext& context, const TypeInfo& type);

template <class T>
struct Parameter<std::optional<Res<T>>> {
  using Resource = std::remove_const_t<T>;
  static constexpr bool only_reads = std::is_const_v<T>;

  void declare(Requirements& requirements) const {
    requirements.accesses.push_back({Access::resource, &type_info<Resource>, !only_reads, {}});
  }

  static T* find(const SystemContext& context) {
    if constexpr (std::is_same_v<T, const Time>) {
      if (context.time != nullptr) return context.time;
    }
    ColumnHead& column = column_of<Resource>(*context.storage);
    return only_reads ? static_cast<T*>(column.resource) : edit_resource_in<Resource>(column);
  }

  std::optional<Res<T>> fetch(const SystemContext& context) const {
    if (T* const value = find(context)) return Res<T>(*value);
    return std::nullopt;
  }
};

template <class T>
struct Parameter<Res<T>> : Parameter<std::optional<Res<T>>> {
  Res<T> fetch(const SystemContext& context) const {
    if (T* const value = this->find(context)) return Res<T>(*value);
    fail_no_res(context, type_info<std::remove_const_t<T>>);
  }
};

}  // namespace detail
}  // namespace inlay
