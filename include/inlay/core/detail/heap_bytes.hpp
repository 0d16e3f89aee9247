// Estimates the heap that a value owns, for the memory budgets of timelines and the inspector.
// Containers are recognised by their members, so that their headers need not be included.
#pragma once

#include <inlay/core/detail/fields.hpp>
#include <inlay/core/traits.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>  // std::begin, at less cost than <iterator>

namespace inlay::detail {

/// What a typical allocator sets aside for a request, with its header and rounding.
constexpr std::size_t allocation_bytes(std::size_t size) noexcept {
  return size == 0 ? 0 : (size + 31) / 16 * 16;
}

/// The buffer of a string or a vector, which is free if it lies inside the object itself.
inline std::size_t buffer_bytes(const void* object, std::size_t object_size, const void* buffer,
                                std::size_t buffer_size) noexcept {
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(buffer) - reinterpret_cast<std::uintptr_t>(object);
  return offset < object_size ? 0 : allocation_bytes(buffer_size);
}

/// The estimate for any value. It leaves out `sizeof(T)` itself. docs/history.md lists what it
/// cannot see.
template <class T>
std::size_t heap_bytes_of(const T& value) noexcept;

struct SumHeapBytes {
  template <class... Parts>
  std::size_t operator()(const Parts&... parts) const noexcept {
    return (std::size_t{0} + ... + detail::heap_bytes_of(parts));
  }
};

/// What a reference leads to is no part of the value, and may be gone. It may also be of an
/// incomplete type, so it is not even looked at.
template <class Declared, class Field>
std::size_t heap_bytes_of_field([[maybe_unused]] const Field& field) noexcept {
  if constexpr (!std::is_reference_v<Declared>) return detail::heap_bytes_of(field);
  return 0;
}

struct SumFieldHeapBytes {
  template <class... Declared, class... Fields>
  std::size_t operator()(const Members<Declared...>&, const Fields&... fields) const noexcept {
    return (detail::heap_bytes_of_field<Declared>(fields) + ...);
  }
};

/// A standard container, or one like it. A JSON value does not count, because it may list itself as
/// its own element.
template <class T>
concept AllocatingContainer = requires(const T& all) {
  typename T::allocator_type;
  sizeof(typename T::value_type);
  all.begin() != all.end();
  requires !std::is_same_v<typename T::value_type, T>;
};

template <class T>
std::size_t heap_bytes_of_elements(const T& all) noexcept {
  using Element = decltype(*std::begin(all));
  std::size_t bytes = 0;
  if constexpr (!std::is_trivially_copyable_v<std::remove_cvref_t<Element>> &&
                std::is_reference_v<Element>) {
    for (const auto& element : all) bytes += detail::heap_bytes_of(element);
  }
  return bytes;
}

/// The container's own allocations. Those of nodes and deques are as libstdc++ makes them.
template <class T>
std::size_t heap_bytes_of_storage(const T& all) noexcept {
  constexpr std::size_t element = sizeof(typename T::value_type);  // NOLINT(bugprone-sizeof-*)
  constexpr std::size_t link = sizeof(void*);
  if constexpr (requires { all.data(), all.capacity(); }) {
    return buffer_bytes(__builtin_addressof(all), sizeof all, all.data(), all.capacity() * element);
  } else if constexpr (requires { all.capacity(); } &&
                       std::is_same_v<typename T::value_type, bool>) {
    return allocation_bytes(all.capacity() / 8);
  } else if constexpr (requires { all.bucket_count(), all.size(); }) {
    return all.size() * allocation_bytes(element + 2 * link) +
           allocation_bytes(all.bucket_count() * link);
  } else if constexpr (requires { all.begin() + 1, all.size(); }) {
    constexpr std::size_t per_chunk = element < 512 ? 512 / element : 1;
    const std::size_t chunks = all.size() / per_chunk + 1;
    return chunks * allocation_bytes(per_chunk * element) + allocation_bytes((chunks + 8) * link);
  } else {
    constexpr std::size_t links = requires { typename T::key_compare; } ? 4 : 2;
    std::size_t bytes = 0;
    for (auto at = all.begin(); at != all.end(); ++at)
      bytes += allocation_bytes(element + links * link);
    return bytes;
  }
}

/// Reaches the protected container of a std::queue, std::stack or std::priority_queue.
template <class T>
struct OpenedAdaptor : T {
  template <class Self = OpenedAdaptor>
  static auto container_of(const T& adaptor) noexcept -> decltype(adaptor.*&Self::c) {
    return adaptor.*&Self::c;
  }
};

// NOLINTBEGIN(bugprone-branch-clone): the order of the tests is the rule
template <class T>
std::size_t heap_bytes_of([[maybe_unused]] const T& value) noexcept {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return 0;
  } else if constexpr (requires { Traits<T>::heap_bytes(value); }) {
    return Traits<T>::heap_bytes(value);
  } else if constexpr (AllocatingContainer<T>) {
    return heap_bytes_of_storage(value) + heap_bytes_of_elements(value);
  } else if constexpr (std::is_array_v<T> ||
                       requires { std::tuple_size<T>::value, value.begin(); }) {
    return heap_bytes_of_elements(value);
  } else if constexpr (requires { std::tuple_size<T>::value, get<0>(value); }) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return SumHeapBytes()(get<I>(value)...);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
  } else if constexpr (requires {
                         typename T::value_type;
                         value.has_value();
                         requires std::is_reference_v<decltype(*value)>;
                       }) {
    return value.has_value() ? detail::heap_bytes_of(*value) : 0;
  } else if constexpr (requires {
                         value.valueless_by_exception();
                         visit(SumHeapBytes(), value);
                       }) {
    return value.valueless_by_exception() ? 0 : visit(SumHeapBytes(), value);
  } else if constexpr (requires {
                         typename T::container_type;
                         requires !std::is_final_v<T>;
                         OpenedAdaptor<T>::container_of(value);
                       }) {
    return detail::heap_bytes_of(OpenedAdaptor<T>::container_of(value));
  } else if constexpr (constexpr int count = count_fields<T, QuickSearch>();
                       count > 0 && !HasTupleProtocol<T>) {
    return Arity<count>::bind(value, SumFieldHeapBytes());
  } else {
    return 0;
  }
}
// NOLINTEND(bugprone-branch-clone)

}  // namespace inlay::detail
