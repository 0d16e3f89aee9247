// A component that can be in every state that is easily lost, and a way to draw one from a tape.
#pragma once

#include <inlay/reflect.hpp>

#include <bit>
#include <map>
#include <set>
#include <unordered_map>

#include "support/property.hpp"

namespace states {

/// Equal only to the same bits, so that NaNs and -0 count.
template <class Number, class Bits>
struct Exactly {
  Number number;
  bool operator==(const Exactly& other) const {
    return std::bit_cast<Bits>(number) == std::bit_cast<Bits>(other.number);
  }
};

template <class T>
using Maybe = std::optional<T>;

/// `Release` has the flags `Element`, and a variant `Prize` of the types that `draw_prize` uses.
template <class Release>
struct States {
  using Element = typename Release::Element;

  Exactly<float, std::uint32_t> narrow;
  Exactly<double, std::uint64_t> wide;
  std::int64_t low;
  std::uint64_t high;
  Maybe<inlay::Entity> target;
  Maybe<Maybe<Maybe<std::string>>> title;
  Maybe<Maybe<std::vector<Maybe<bool>>>> votes;
  std::map<Element, typename Release::Prize> prizes;
  std::unordered_map<inlay::Entity, std::set<Maybe<inlay::Entity>>> allies;
  std::map<std::string, Element> resists;

  bool operator==(const States&) const = default;
};

struct First {
  enum class Element : std::uint8_t { none = 0, fire = 1, frost = 2, venom = 128 };
  using Prize = std::variant<int, std::vector<Element>, Maybe<std::string>, std::vector<int>>;
};

template <class T>
T one_of(support::Tape& tape, std::initializer_list<T> choices) {
  return choices.begin()[tape.below(choices.size())];
}

inline std::string draw_text(support::Tape& tape) {
  using namespace std::string_literals;
  return one_of(tape, {""s, "none"s, "null"s, "[none]"s, " a; b: "s, "\"\\\r\n"s, "\0\x7f\xff"s});
}

template <class Element>
Element draw_flags(support::Tape& tape) {
  std::underlying_type_t<Element> bits = 0;
  for (const Element flag : {Element::fire, Element::frost, Element::venom}) {
    if (tape.one_in(2)) bits |= static_cast<decltype(bits)>(flag);
  }
  return static_cast<Element>(bits);
}

template <class Release>
typename Release::Prize draw_prize(support::Tape& tape) {
  using Element = typename Release::Element;
  const std::uint32_t kind = tape.below(4);
  if (kind == 0) return 7;
  if (kind == 1) return std::vector<int>(tape.below(2), 3);
  if (kind == 2) return tape.one_in(2) ? Maybe<std::string>() : draw_text(tape);
  const Element flags = draw_flags<Element>(tape);
  return std::vector<Element>(tape.below(2), flags);
}

/// The same tape gives the same meaning in every release. `handle(0)` to `handle(3)` are the
/// handles in keys, and `target` is null or `handle(0)`.
template <class Release, class Handle>
States<Release> draw(support::Tape& tape, Handle handle) {
  using Element = typename Release::Element;
  States<Release> all{};
  all.narrow.number = std::bit_cast<float>(one_of(
      tape, {1U, 0x8000'0000U, 0x7f7f'ffffU, 0xff80'0000U, 0xffc0'0000U, 0x7fa0'0001U, ~0U}));
  all.wide.number = std::bit_cast<double>(one_of(
      tape, {1ULL, 1ULL << 63, 0x7ffULL << 52, 0xfff8ULL << 48, (0x7ffULL << 52) + 1, ~0ULL}));
  all.low = one_of<std::int64_t>(tape, {INT64_MIN, INT64_MAX, (std::int64_t{1} << 53) + 1});
  all.high = one_of<std::uint64_t>(tape, {UINT64_MAX, std::uint64_t{1} << 63, 0});
  if (tape.one_in(2)) all.target = tape.one_in(2) ? inlay::Entity() : handle(0U);

  const std::uint32_t depth = tape.below(4);
  if (depth > 0) all.title.emplace();
  if (depth > 1) all.title->emplace();
  if (depth > 2) (*all.title)->emplace(draw_text(tape));
  if (!tape.one_in(4)) all.votes.emplace();
  if (all.votes && !tape.one_in(3)) all.votes->emplace(tape.below(3));

  while (!tape.ended()) {
    const Element key = draw_flags<Element>(tape);
    all.prizes[key] = draw_prize<Release>(tape);
    all.resists[draw_text(tape)] = key;
    auto& allies = all.allies[handle(tape.below(4))];
    allies.insert(tape.one_in(5) ? Maybe<inlay::Entity>() : handle(tape.below(4)));
  }
  return all;
}

/// With handles that belong to no world, of which one is null.
template <class Release>
States<Release> draw(support::Tape& tape) {
  return draw<Release>(tape, [](std::uint32_t number) {
    return inlay::Entity::from_bits(number * 0x1'0000'0001ULL);
  });
}

}  // namespace states
