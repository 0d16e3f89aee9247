// Compares events by value, with no schema and no code per type. EventTap states the rules.
#pragma once

#include <inlay/core/detail/aggregate.hpp>
#include <inlay/core/detail/type_info.hpp>
#include <inlay/core/entity.hpp>

#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace inlay::detail {

/// What is remembered of an event: a hash of the parts that can be read, and a copy of each part
/// that offers only `==`.
struct EventDigest {
  struct Copy {
    std::shared_ptr<const void> value;
    bool (*equal)(const void* left, const void* right);
  };

  void add_number(std::uint64_t number) noexcept { hash = mix_hash(hash + 1, number); }
  void add_bytes(const void* bytes, std::size_t size) noexcept;

  std::uint64_t hash = 0;
  std::vector<Copy> copies;
};

/// Takes a value apart as far as its type allows, and adds each part to the digest.
template <class T>
void add_to_digest(EventDigest& digest, const T& value);

/// A structured binding of a tuple-like type would not give its fields.
template <class T>
concept BindsToFields = (!HasTupleProtocol<T> && HasFindableFields<T>);

template <class T>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const T&>()))>;

/// A range that can be walked twice. A path or a JSON value does not count, because its elements
/// are of its own type.
template <class T>
concept Container = requires(const T& all) {
  { std::begin(all) } -> std::forward_iterator;
  std::begin(all) != std::end(all);
  requires !std::is_same_v<ElementOf<T>, T>;
};

/// The `==` of std::queue and its like is declared even where it would not compile.
template <class T>
concept OffersEquality = (!requires { typename T::container_type; } && is_copyable<T> &&
                          requires(const T& value) { static_cast<bool>(value == value); });

template <class... Fields>
void add_fields_to_digest(EventDigest& digest, const Members<Fields...>& members) {
  [[maybe_unused]] const volatile void* const* address = members.addresses;
  (add_to_digest(digest, *static_cast<const Fields*>(const_cast<const void*>(*address++))), ...);
}

template <class T>
void add_elements_to_digest(EventDigest& digest, const T& container) {
  // Equal unordered containers may list their elements in different orders, so each element is
  // hashed alone, and the hashes are summed.
  constexpr bool unordered = requires { typename T::hasher; };
  std::uint64_t count = 0;
  std::uint64_t sum = digest.hash;
  for (const ElementOf<T>& element : container) {
    if (unordered) digest.hash = 0;
    add_to_digest(digest, element);
    sum += digest.hash;
    ++count;
  }
  if (unordered) digest.hash = sum;
  digest.add_number(count);
}

// NOLINTBEGIN(bugprone-branch-clone): the order of the tests is the rule
template <class T>
void add_to_digest(EventDigest& digest, const T& value) {
  if constexpr (std::is_volatile_v<T> || std::is_null_pointer_v<T>) {
    return;
  } else if constexpr (std::is_same_v<T, long double>) {
    add_to_digest(digest, static_cast<double>(value));
  } else if constexpr (std::is_scalar_v<T>) {
    digest.add_bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  } else if constexpr (std::is_array_v<T>) {
    for (const auto& element : value) add_to_digest(digest, element);
  } else if constexpr (BindsToFields<T>) {
    add_fields_to_digest(digest, Arity<field_count<T>>::bind(value));
  } else if constexpr (requires { value.has_value(), *value; }) {
    digest.add_number(value.has_value() ? 1 : 0);
    if constexpr (!std::is_void_v<decltype(*value)>) {
      if (value.has_value()) add_to_digest(digest, *value);
    }
  } else if constexpr (requires { value.valueless_by_exception(), value.index(); }) {
    digest.add_number(value.index());
    if (value.valueless_by_exception()) return;
    visit([&](const auto& held) { add_to_digest(digest, held); }, value);
  } else if constexpr (Container<T>) {
    add_elements_to_digest(digest, value);
  } else if constexpr (requires {
                         requires std::tuple_size<T>::value != 0;
                         get<0>(value);
                       }) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (add_to_digest(digest, get<I>(value)), ...);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
  } else if constexpr (std::is_same_v<T, Entity>) {
    digest.add_number(value.bits());
  } else if constexpr (OffersEquality<T>) {
    digest.copies.push_back({std::make_shared<T>(value), [](const void* left, const void* right) {
                               return static_cast<bool>(*static_cast<const T*>(left) ==
                                                        *static_cast<const T*>(right));
                             }});
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    digest.add_bytes(std::addressof(value), sizeof(T));
  }
}
// NOLINTEND(bugprone-branch-clone)

}  // namespace inlay::detail
