// Finds an enum's names, by having the compiler spell each value that it is likely to have.
#pragma once

#include <inlay/core/detail/spelling.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace inlay::detail {

/// The values tried are -128 to 255 and the higher powers of two, as far as the type holds them.
constexpr std::size_t candidate_count(std::size_t size, bool is_signed) noexcept {
  return size == 1 ? 256 : (is_signed ? 384 : 256) + (size - 1) * 8;
}

constexpr std::uint64_t candidate(std::size_t place, bool is_signed) noexcept {
  const std::uint64_t value = std::uint64_t{place} - (is_signed ? 128 : 0);
  return static_cast<std::int64_t>(value) < 256 ? value : std::uint64_t{1} << (value - 248);
}

/// `char` and `wchar_t` are signed on some platforms only, so they always count as unsigned.
template <class T>
inline constexpr bool is_signed_everywhere =
    std::is_signed_v<T> && !std::is_same_v<T, char> && !std::is_same_v<T, wchar_t>;

template <auto... V>
constexpr const char* values_signature() noexcept {
  return INLAY_SIGNATURE;
}

// An enum with no fixed type has only as many bits as its names need. A value beyond those is an
// error that clang 16 to 19 can turn off, and a failed substitution in later versions.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

template <class E, auto Number>
inline constexpr auto value_if_held = 0;

template <class E, auto Number>
  requires requires { values_signature<__builtin_bit_cast(E, Number)>(); }
inline constexpr auto value_if_held<E, Number> = __builtin_bit_cast(E, Number);

/// Lists the values that are tried for every enum.
template <class E>
struct LikelyValues {
  using Number = std::underlying_type_t<E>;
  static constexpr std::size_t count =
      std::is_same_v<Number, bool> ? 2 : candidate_count(sizeof(E), is_signed_everywhere<Number>);
  static constexpr std::uint64_t at(std::size_t place) noexcept {
    return candidate(place, is_signed_everywhere<Number>);
  }
};

/// Lists `Count` neighbouring values.
template <std::uint64_t First, std::size_t Count>
struct ValuesFrom {
  static constexpr std::size_t count = Count;
  static constexpr std::uint64_t at(std::size_t place) noexcept { return First + place; }
};

template <class E, class Values, std::size_t... Places>
constexpr const char* spell_candidates(std::index_sequence<Places...>) noexcept {
  using Number = std::underlying_type_t<E>;
  if constexpr (requires { E{Number{}}; }) {
    return values_signature<E{static_cast<Number>(Values::at(Places))}...>();
  } else {
    return values_signature<value_if_held<E, static_cast<Number>(Values::at(Places))>...>();
  }
}

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

/// The name of each candidate, or nothing, with a comma after each.
template <class E, class Values = LikelyValues<E>>
inline constexpr auto enum_names = [] {
  constexpr const char* signature =
      spell_candidates<E, Values>(std::make_index_sequence<Values::count>{});
  constexpr auto roomy = parsed<room_for(signature)>(signature, Spelled::enumerators);
  // Only this short copy reaches the program.
  FixedText<roomy.size + 1> names;
  for (; names.size < roomy.size; ++names.size) names.text[names.size] = roomy.text[names.size];
  return names;
}();

}  // namespace inlay::detail
