#include "reflect/internal/upgrade.hpp"

#include <algorithm>
#include <bit>

#include "reflect/internal/enums.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

/// How alike two types must be. Names and structure count in all three.
enum class Likeness : unsigned char { same_fields, same_names, any_numbers };

bool is_or_became(const Evolution& evolution, const std::string& old, const std::string& now) {
  return evolution.latest({}, old, [&](const std::string& name) { return name == now; }) == now;
}

/// The recursion stops at named types, so the game's type bounds it.
bool are_alike(const Evolution& evolution, const Shape& old, const Shape& any, Likeness likeness) {
  const Shape& now = written_as(any);
  const auto is_number = [](const Shape& shape) {
    return shape.kind >= Form::signed_integer && shape.kind <= Form::real;
  };
  if (likeness == Likeness::any_numbers && is_number(old) && is_number(now)) return true;
  if (old.kind != now.kind) return false;
  if (is_scalar(now) && now.kind != Form::enumeration) return old.bytes == now.bytes;

  Likeness of_parts = likeness;
  if (now.kind <= Form::record && !now.own_name.empty()) {
    if (!is_or_became(evolution, old.own_name, now.own_name)) return false;
    if (likeness != Likeness::same_fields) return true;
    of_parts = Likeness::same_names;
  }
  const auto same_part = [&](const Type* left, const Type* right) {
    return are_alike(evolution, shape_of(*left), shape_of(*right), of_parts);
  };
  return (old.extent == now.extent || likeness == Likeness::any_numbers) &&
         std::ranges::equal(old.names, now.names, {}, &Enumerator::name, &Enumerator::name) &&
         std::ranges::equal(old.members, now.members, {}, &Field::name, &Field::name) &&
         std::ranges::equal(old.members, now.members, same_part, &Field::type, &Field::type) &&
         std::ranges::equal(old.inner, now.inner, same_part);
}

/// For each alternative of a saved variant, its position in the game's. They are paired by ever
/// looser tests, each of which sees only those that are still unpaired.
std::vector<std::optional<std::size_t>> match_alternatives(const Evolution& evolution,
                                                           const Shape& old, const Shape& now) {
  std::vector<std::optional<std::size_t>> positions(old.inner.size());
  std::vector<bool> taken(now.inner.size());
  // Alternatives that `alike(old, new)` cannot tell apart form a group. A group is paired in order
  // if its size is unchanged. One that is larger than `most_moved` must also have stayed in place.
  const auto pair_up = [&](std::size_t most_moved, auto alike) {
    for (std::size_t first = 0; first < taken.size(); ++first) {
      std::vector<std::size_t> olds;
      std::vector<std::size_t> news;
      for (std::size_t i = 0; !taken[first] && i < positions.size(); ++i) {
        if (!positions[i] && alike(i, first)) olds.push_back(i);
      }
      for (std::size_t j = 0; !olds.empty() && j < taken.size(); ++j) {
        if (!taken[j] && alike(olds[0], j)) news.push_back(j);
      }
      if (olds.size() != news.size() || (olds.size() > most_moved && olds != news)) continue;
      for (std::size_t k = 0; k < olds.size(); ++k) {
        positions[olds[k]] = news[k];
        taken[news[k]] = true;
      }
    }
  };
  const auto is_called_alike = [&](std::size_t i, std::size_t j) {
    return is_or_became(evolution, alternative_name(old, i), now.inner[j]->name());
  };
  const auto pair_by = [&](Likeness likeness, std::size_t most_moved) {
    pair_up(most_moved, [&](std::size_t i, std::size_t j) {
      return (alternative_name(old, i) == std::to_string(i) || is_called_alike(i, j)) &&
             are_alike(evolution, inner_of(old, i), inner_of(now, j), likeness);
    });
  };
  pair_up(1, [&](std::size_t i, std::size_t j) {
    return alternative_name(old, i) == now.inner[j]->name();
  });
  pair_up(1, is_called_alike);
  pair_by(Likeness::same_fields, SIZE_MAX);
  pair_by(Likeness::same_names, 1);
  pair_by(Likeness::any_numbers, 0);
  return positions;
}

Error changed_meaning(const Shape& now, const Value& number) {
  return Error("the saved number " + to_string(number) + " has no name, and could mean something " +
               "else in " + now.name() + " as it is now. Convert it in a migration.");
}

/// Whether a name for this value would have been found unaided.
bool is_scanned(std::uint64_t bits, const Value& number) {
  return std::has_single_bit(bits) || integer_in(number, -128, 255).has_value();
}

}  // namespace

Result<const Enumerator*> Upgrade::enumerator(const Shape& now, const std::string& name) const {
  const std::string owner = now.own_name + '.';
  const std::string latest = evolution_.latest(
      owner, name, [&](const std::string& each) { return find_enumerator(now, each) != nullptr; });
  const Enumerator* const found = find_enumerator(now, latest);
  if (found != nullptr || evolution_.dropped.contains(owner + latest)) return found;
  const std::string path = in_quotes(valid_utf8(owner + latest.substr(0, 200)));
  return Error(now.name() + " has no value " + shown(latest) + ". Declare rename(" + path +
               ", ...) or drop(" + path + ") with inlay::Upgrades.");
}

Result<Value> Upgrade::unnamed_number(const Shape& old, const Shape& now,
                                      const Value& number) const {
  if (old.names.empty()) return number;
  if (looks_like_flags(old) || (could_be_flags(old) && is_flags(now))) {
    return combination(old, now, number);
  }
  const std::uint64_t bits = enum_bits(old, number);
  if (is_scanned(bits, number) && enumerator_with(now, enum_bits(now, number)) != nullptr) {
    return changed_meaning(now, number);
  }
  // Nothing shows that these are flags, but the number might still be a combination of names.
  std::uint64_t named = 0;
  bool moved = false;
  for (const Enumerator& each : old.names) {
    const std::uint64_t own = enum_bits(old, each.value);
    if ((own & ~bits) != 0 || own == 0) continue;
    named |= own;
    const Enumerator* const later = enumerator(now, each.name).value_or(nullptr);
    moved = moved || later == nullptr || later->value != each.value;
  }
  return moved && named == bits ? changed_meaning(now, number) : Result<Value>(number);
}

Result<Value> Upgrade::combination(const Shape& old, const Shape& now, const Value& number) const {
  const std::uint64_t bits = enum_bits(old, number);
  const std::uint64_t all = enum_bits(now, std::int64_t{-1});
  std::uint64_t result = bits & ~flag_bits(old);
  if (result != 0 && bits == all && old.bytes == now.bytes) {
    // A mask of all ones holds every flag, wherever they have moved.
    result = all;
  } else if ((result & (flag_bits(now) | ~all)) != 0) {
    return changed_meaning(now, number);
  }
  for (const Enumerator& each : old.names) {
    const std::uint64_t flag = enum_bits(old, each.value);
    if (!std::has_single_bit(flag) || (bits & flag) == 0) continue;
    const Result<const Enumerator*> later = enumerator(now, each.name);
    if (!later) return later.error();
    if (*later != nullptr) result |= enum_bits(now, (*later)->value);
  }
  const bool is_negative = inner_of(now).kind == Form::signed_integer && result > all >> 1;
  return is_negative ? Value(static_cast<std::int64_t>(result | ~all)) : Value(result);
}

Result<std::size_t> Upgrade::alternative(const Shape& old, const Shape& now,
                                         const std::string& label) {
  auto& positions = positions_[{old.serial, now.serial}];
  if (positions.empty()) positions = match_alternatives(evolution_, old, now);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] && alternative_name(old, i) == label) return *positions[i];
  }
  return Error("no one alternative of " + now.name() + " is the alternative " + shown(label) +
               " of the saved " + old.name() +
               ". Declare a rename with inlay::Upgrades, or convert it in a migration.");
}

std::optional<std::size_t> Upgrade::alternative_holding(const Shape& old, const Shape& now) const {
  const auto holds = [&](const Type* type) {
    return are_alike(evolution_, old, shape_of(*type), Likeness::same_names);
  };
  if (std::ranges::count_if(now.inner, holds) != 1) return std::nullopt;
  return static_cast<std::size_t>(std::ranges::find_if(now.inner, holds) - now.inner.begin());
}

}  // namespace inlay::detail
