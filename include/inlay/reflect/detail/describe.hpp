// Builds the Shape of a C++ type.
#pragma once

#include <inlay/reflect/detail/enum_names.hpp>
#include <inlay/reflect/detail/field_types.hpp>
#include <inlay/reflect/detail/shape.hpp>

#include <array>
#include <cstring>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace inlay::detail {

template <class T>
Shape& shape_for(Registry& registry);

/// Where `part` lies within `hollow<T>.value`.
template <class T>
std::size_t offset_in(const volatile void* part) noexcept {
  return static_cast<std::size_t>(static_cast<const volatile char*>(part) -
                                  reinterpret_cast<const volatile char*>(&hollow<T>));
}

/// Where a member lies, found without an object. In the Itanium ABI and in Microsoft's, a pointer
/// to a data member starts with its offset.
template <class T, class Member>
std::size_t offset_of_member(Member T::* member) noexcept {
#if defined(_MSC_VER)
  std::int32_t offset = 0;
#else
  std::ptrdiff_t offset = 0;
#endif
  std::memcpy(&offset, &member, sizeof offset);
  return static_cast<std::size_t>(offset);
}

/// The same for a member that T may inherit. Only a real object can tell where a virtual base lies,
/// so that gives `unknown_offset` unless T has a default constructor.
template <class T, class Member, class Owner>
std::size_t find_offset(Member Owner::* member) {
  using Own = Member T::*;
  if constexpr (requires { Own(member); }) {
    return offset_of_member(Own(member));
  } else if constexpr (std::is_default_constructible_v<T>) {
    const std::vector<T> sample(1);
    return static_cast<std::size_t>(
        reinterpret_cast<const char*>(std::addressof(sample[0].*member)) -
        reinterpret_cast<const char*>(sample.data()));
  } else {
    return unknown_offset;
  }
}

template <class T>
const T& as(const void* value) noexcept {
  return *static_cast<const T*>(value);
}

/// Shapes hand out parts without const, whatever they are given.
template <class T>
T& as_mutable(const void* value) noexcept {
  return const_cast<T&>(as<T>(value));
}

template <class T>
void describe_sequence(Shape& shape, const Shape& element) {
  using Element = typename T::value_type;
  constexpr bool is_list = !is_instance<T, std::optional>;
  shape.kind = is_list ? Form::list : Form::optional;
  shape.inner = {&element};
  if constexpr (is_list) {
    shape.operations.count = [](const void* list) -> std::size_t { return as<T>(list).size(); };
  }
  if constexpr (IsList<T>) {
    shape.contiguous = std::contiguous_iterator<typename T::iterator>;
    shape.operations.item = [](const Shape&, const void* list, std::size_t position) -> void* {
      return std::addressof(as_mutable<T>(list)[position]);
    };
  } else if constexpr (is_list) {
    shape.linked = true;
    shape.operations.item = [](const Shape&, const void* list, std::size_t position) -> void* {
      return std::addressof(
          *std::next(as_mutable<T>(list).begin(), static_cast<std::ptrdiff_t>(position)));
    };
    shape.operations.list_entries = [](const void* list, std::vector<MapEntry>& entries) {
      for (const Element& each : as<T>(list)) entries.push_back({std::addressof(each), nullptr});
    };
  } else {
    shape.operations.count = [](const void* maybe) -> std::size_t {
      return as<T>(maybe).has_value();
    };
    shape.operations.item = [](const Shape&, const void* maybe, std::size_t) -> void* {
      return std::addressof(*as_mutable<T>(maybe));
    };
  }
  if constexpr (std::is_default_constructible_v<Element>) {
    shape.operations.reset = [](const Shape&, void* value, std::size_t count) {
      if constexpr (is_list) {
        T(count).swap(as_mutable<T>(value));
      } else if (count == 0) {
        as_mutable<T>(value).reset();
      } else {
        as_mutable<T>(value).emplace();
      }
    };
  } else if constexpr (std::is_move_constructible_v<Element> &&
                       (!is_list || requires(T& list, Element& item) {
                         list.clear();
                         list.push_back(std::move(item));
                       })) {
    shape.operations.reset = [](const Shape&, void* value, std::size_t) {
      if constexpr (is_list) {
        as_mutable<T>(value).clear();
      } else {
        as_mutable<T>(value).reset();
      }
    };
    shape.operations.insert = [](const Shape&, void* value, void* item, void*) {
      if constexpr (is_list) {
        as_mutable<T>(value).push_back(std::move(as_mutable<Element>(item)));
      } else {
        as_mutable<T>(value).emplace(std::move(as_mutable<Element>(item)));
      }
      return true;
    };
  }
}

template <class T>
void describe_lookup(Shape& shape) {
  using Key = typename T::key_type;
  shape.kind = IsMap<T> ? Form::map : Form::set;
  shape.unordered = !requires { typename T::key_compare; };
  shape.repeats_keys = !requires { typename T::insert_return_type; };
  shape.inner = {&shape_for<Key>(*shape.registry)};
  if constexpr (IsMap<T>)
    shape.inner.push_back(&shape_for<typename T::mapped_type>(*shape.registry));
  Operations& operations = shape.operations;
  operations.count = [](const void* value) -> std::size_t { return as<T>(value).size(); };
  operations.reset = [](const Shape&, void* value, std::size_t) { as_mutable<T>(value).clear(); };
  operations.list_entries = [](const void* value, std::vector<MapEntry>& entries) {
    for (const auto& entry : as<T>(value)) {
      if constexpr (IsMap<T>) {
        entries.push_back({std::addressof(entry.first), std::addressof(entry.second)});
      } else {
        entries.push_back({std::addressof(entry), nullptr});
      }
    }
  };
  operations.insert = [](const Shape&, void* value, void* key, [[maybe_unused]] void* mapped) {
    T& lookup = as_mutable<T>(value);
    const std::size_t before = lookup.size();
    if constexpr (IsMap<T>) {
      lookup.emplace(std::move(as_mutable<Key>(key)),
                     std::move(as_mutable<typename T::mapped_type>(mapped)));
    } else {
      lookup.emplace(std::move(as_mutable<Key>(key)));
    }
    return lookup.size() != before;
  };
  operations.rekey = [](void* value, void (*change)(void*, void*, void*), void* context) {
    T& lookup = as_mutable<T>(value);
    std::vector<typename T::node_type> nodes;
    while (!lookup.empty()) nodes.push_back(lookup.extract(lookup.begin()));
    for (auto& node : nodes) {
      if constexpr (IsMap<T>) {
        change(context, std::addressof(node.key()), std::addressof(node.mapped()));
      } else {
        change(context, std::addressof(node.value()), nullptr);
      }
      lookup.insert(std::move(node));
    }
    return lookup.size() == nodes.size();
  };
}

template <class T, std::size_t Alternative>
void emplace_alternative(void* value, void* held, bool built) {
  auto& moved = as_mutable<std::variant_alternative_t<Alternative, T>>(held);
  if (built) {
    as_mutable<T>(value).template emplace<Alternative>(std::move(moved));
  } else {
    ::new (value) T(std::in_place_index<Alternative>, std::move(moved));
  }
}

template <class T, std::size_t... I>
void describe_variant(Shape& shape, std::index_sequence<I...>) {
  shape.kind = Form::variant;
  shape.inner = {&shape_for<std::variant_alternative_t<I, T>>(*shape.registry)...};
  shape.operations.count = [](const void* value) { return as<T>(value).index(); };
  shape.operations.item = [](const Shape&, const void* value, std::size_t) {
    return std::visit([](auto& held) -> void* { return std::addressof(held); },
                      as_mutable<T>(value));
  };
  if constexpr ((std::is_default_constructible_v<std::variant_alternative_t<I, T>> && ...)) {
    shape.operations.reset = [](const Shape&, void* value, std::size_t alternative) {
      ((alternative == I ? void(as_mutable<T>(value).template emplace<I>()) : void()), ...);
    };
  } else if constexpr (std::is_move_constructible_v<T>) {
    shape.operations.emplace = [](void* value, std::size_t alternative, void* held, bool built) {
      ((alternative == I ? emplace_alternative<T, I>(value, held, built) : void()), ...);
    };
  }
}

template <class T, std::size_t... I>
void describe_tuple(Shape& shape, std::index_sequence<I...>) {
  [[maybe_unused]] const auto name = [](std::size_t position) -> std::string {
    if (!is_instance<T, std::pair>) return std::to_string(position);
    return position == 0 ? "first" : "second";
  };
  shape.own_name.clear();
  shape.members = {Field{name(I), &shape_for<std::tuple_element_t<I, T>>(*shape.registry),
                         offset_in<T>(std::addressof(std::get<I>(hollow<T>.value)))}...};
}

template <class T, class... Types, std::size_t... I>
void describe_fields([[maybe_unused]] Shape& shape, const Members<Types...>*,
                     std::index_sequence<I...>) {
  (add_found_field(shape, field_name<T, I>.view(), shape_for<Types>(*shape.registry),
                   offset_in<T>(hollow_members<T>.addresses[I])),
   ...);
}

template <class T, class Other, class To, class From>
void describe_as(Shape& shape, To to, From from);

/// A path is UTF-8 with forward slashes, so that every platform reads the same text.
template <class T>
void describe_path(Shape& shape) {
  describe_as<T, std::string>(
      shape,
      [](const T& path) {
        std::string text;
        for (const auto letter : path.u8string()) {
          text +=
              static_cast<int>(letter) == T::preferred_separator ? '/' : static_cast<char>(letter);
        }
        return text;
      },
      // Windows has no path for text that is not UTF-8, and refuses it by throwing.
      [](const std::string& text) {
        return T(decltype(T().u8string())(text.begin(), text.end()));
      });
}

template <class T>
void describe_bitset(Shape& shape) {
  shape.own_name = "bitset<" + std::to_string(T().size()) + '>';
  describe_as<T, std::string>(
      shape, [](const T& bits) { return bits.to_string(); },
      [](std::string digits) {
        return fit_bits(digits, T().size()) ? std::optional(T(digits)) : std::nullopt;
      });
  shape.is_bitset = true;
}

template <class T>
void describe_form(Shape& shape) {
  Registry& registry = *shape.registry;
  if constexpr (std::is_enum_v<T>) {
    shape.kind = Form::enumeration;
    shape.inner = {&shape_for<std::underlying_type_t<T>>(registry)};
    add_found_names(shape, enum_names<T>.view());
    shape.declares_flags = requires(T flag) {
      { flag | flag } -> std::same_as<T>;
    };
  } else if constexpr (std::is_arithmetic_v<T>) {
    shape.kind = std::is_same_v<T, bool>       ? Form::boolean
                 : std::is_floating_point_v<T> ? Form::real
                 : is_signed_everywhere<T>     ? Form::signed_integer
                                               : Form::unsigned_integer;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Entity>) {
    shape.kind = std::is_same_v<T, Entity> ? Form::entity : Form::string;
  } else if constexpr (std::is_array_v<T> || is_std_array<T>) {
    using Element = std::remove_reference_t<decltype(std::declval<T&>()[0])>;
    shape.kind = Form::array;
    shape.inner = {&shape_for<Element>(registry)};
    if constexpr (std::is_array_v<T>) {
      shape.extent = std::extent_v<T>;
    } else {
      shape.extent = std::tuple_size_v<T>;
    }
  } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
    // It packs its elements, which therefore have no addresses.
    struct Flag {
      bool value;
    };
    Shape& flags = shape_for<std::vector<Flag>>(registry);
    flags.inner = {&shape_for<bool>(registry)};
    shape.own_name = "vector<bool>";
    make_custom(shape, flags);
    shape.operations.to_proxy =
        decltype(shape.operations.to_proxy)([](const void* value, void* proxy) {
          for (const bool flag : as<T>(value))
            as_mutable<std::vector<Flag>>(proxy).push_back({flag});
        });
    shape.operations.from_proxy =
        decltype(shape.operations.from_proxy)([](void* value, void* proxy) {
          as_mutable<T>(value).clear();
          for (const Flag flag : as<std::vector<Flag>>(proxy)) {
            as_mutable<T>(value).push_back(flag.value);
          }
          return Acceptance{true};
        });
  } else if constexpr (IsList<T> || IsLinkedList<T> || is_instance<T, std::optional>) {
    describe_sequence<T>(shape, shape_for<typename T::value_type>(registry));
  } else if constexpr (IsMap<T> || IsSet<T>) {
    describe_lookup<T>(shape);
  } else if constexpr (is_instance<T, std::variant>) {
    describe_variant<T>(shape, std::make_index_sequence<std::variant_size_v<T>>{});
  } else if constexpr (IsTuple<T>) {
    describe_tuple<T>(shape, std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (IsTime<T>) {
    // It is its count and nothing else, so it is read in place as that number.
    const Shape& count = shape_for<typename T::rep>(registry);
    shape.kind = count.kind;
    shape.opaque = count.opaque;
    shape.unit = time_unit(T::period::num, T::period::den);
  } else if constexpr (IsPath<T>) {
    describe_path<T>(shape);
  } else if constexpr (IsBitset<T>) {
    describe_bitset<T>(shape);
  } else if constexpr (HasNamedFields<T>) {
    describe_fields<T>(shape, static_cast<const MembersOf<T>*>(nullptr),
                       std::make_index_sequence<field_count<T>>{});
  } else {
    shape.opaque = true;
  }
}

// These are made for every type, and functions compile faster than lambdas.

template <class T>
void construct_default(const Shape&, void* place) {
  ::new (place) T();
}

template <class T>
void run_destructor(const Shape&, void* value) noexcept {
  static_cast<T*>(value)->~T();
}

template <class T>
void describe_lifetime(Shape& shape) {
  shape.bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  shape.align = alignof(T);
  shape.bitwise = is_bitwise<T>;
  if constexpr (std::is_default_constructible_v<T> && !std::is_array_v<T>) {
    shape.operations.construct = &construct_default<T>;
    shape.operations.destroy = &run_destructor<T>;
  } else if constexpr (!std::is_array_v<T>) {
    shape.needs_constructor = !std::is_move_assignable_v<T>;
    if constexpr (std::is_destructible_v<T>) shape.operations.destroy = &run_destructor<T>;
    if constexpr (std::is_move_constructible_v<T>) shape.operations.move = &move_construct<T>;
  }
}

/// Overwrites a live value, even one whose const or reference members forbid assignment.
template <class T>
void overwrite(void* value, T& replacement) {
  if constexpr (std::is_move_assignable_v<T>) {
    as_mutable<T>(value) = std::move(replacement);
  } else {
    // A move that throws would leave no value behind, so it ends the program.
    [&]() noexcept {
      as<T>(value).~T();
      ::new (value) T(std::move(replacement));
    }();
  }
}

/// Every call of a `from` is made here, so that one which throws refuses like one which returns
/// nothing. Running out of memory says nothing about the value, so that passes through.
template <class T, class Other, class From>
std::optional<T> call_from(const From& from, void* proxy, [[maybe_unused]] std::string& reason) {
#if INLAY_EXCEPTIONS
  try {
    return from(std::move(as_mutable<Other>(proxy)));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    reason = error.what();
    return std::nullopt;
  }
#else
  return from(std::move(as_mutable<Other>(proxy)));
#endif
}

/// Has a T read and written as an Other: see TypeBuilder::as.
template <class T, class Other, class To, class From>
void describe_as(Shape& shape, To to, From from) {
  make_custom(shape, shape_for<Other>(*shape.registry));
  describe_lifetime<T>(shape);
  shape.operations.to_proxy = decltype(shape.operations.to_proxy)(
      [to](const void* value, void* proxy) { as_mutable<Other>(proxy) = to(as<T>(value)); });
  shape.operations.from_proxy =
      decltype(shape.operations.from_proxy)([from](void* value, void* proxy) {
        Acceptance result;
        std::optional<T> made = call_from<T, Other>(from, proxy, result.reason);
        if (made) overwrite(value, *made);
        result.accepted = made.has_value();
        return result;
      });
  if constexpr (!std::is_default_constructible_v<T> && std::is_move_constructible_v<T>) {
    shape.operations.construct_from_proxy =
        decltype(shape.operations.from_proxy)([from](void* place, void* proxy) {
          Acceptance result;
          std::optional<T> made = call_from<T, Other>(from, proxy, result.reason);
          if (made) ::new (place) T(std::move(*made));
          result.accepted = made.has_value();
          return result;
        });
  }
}

/// Finds the names of `Count` values, in batches that stay within compilers' limits.
template <class E, std::uint64_t First, std::uint64_t Count>
void find_names_from(Shape& shape) {
  constexpr std::size_t batch = Count < 256 ? Count : 256;
  add_found_range(shape, enum_names<E, ValuesFrom<First, batch>>.view(), First);
  if constexpr (Count > batch) find_names_from<E, First + batch, Count - batch>(shape);
}

template <class T>
Shape& shape_for(Registry& registry) {
  static constexpr TypeInfo identity = identify_type<T>();
  const auto [shape, fresh] = intern_shape(registry, identity);
  if (!fresh) return *shape;
  if constexpr (is_field_type<T>()) {
    describe_lifetime<T>(*shape);
    describe_form<T>(*shape);
  } else {
    shape->bytes = sizeof(T);
    shape->opaque = shape->unusable = true;
  }
  return *shape;
}

}  // namespace inlay::detail
