#include "reflect/internal/enums.hpp"

#include <algorithm>
#include <bit>

#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

/// Such as `all = 0xff`: ones from the lowest bit up to at least the highest flag.
bool is_mask_over(std::uint64_t bits, std::uint64_t flags) noexcept {
  return (bits & (bits + 1)) == 0 && bits > flags;
}

}  // namespace

std::uint64_t enum_bits(const Shape& shape, std::int64_t number) noexcept {
  return static_cast<std::uint64_t>(number) & (UINT64_MAX >> (64 - 8 * shape.bytes));
}

std::uint64_t enum_bits(const Shape& shape, const Value& number) {
  const auto* const big = number.get_if<std::uint64_t>();
  return big != nullptr ? *big : enum_bits(shape, number.as<std::int64_t>());
}

const Enumerator* find_enumerator(const Shape& shape, std::string_view name) noexcept {
  const Enumerator* const own = find_named(shape.names, name, &Enumerator::name);
  if (own != nullptr && own->name == name) return own;
  const Enumerator* const alias = find_named(shape.aliases, name, &Enumerator::name);
  if (alias == nullptr) return own;
  return alias->name == name || own == nullptr || own->value == alias->value ? alias : nullptr;
}

const Enumerator* enumerator_with(const Shape& shape, std::uint64_t bits) noexcept {
  const auto found = std::ranges::find(
      shape.names, bits, [&](const Enumerator& each) { return enum_bits(shape, each.value); });
  return found != shape.names.end() ? &*found : nullptr;
}

std::uint64_t flag_bits(const Shape& shape) noexcept {
  std::uint64_t flags = 0;
  for (const Enumerator& each : shape.names) {
    const std::uint64_t bits = enum_bits(shape, each.value);
    if (std::has_single_bit(bits)) flags |= bits;
  }
  return flags;
}

bool could_be_flags(const Shape& shape) noexcept {
  const std::uint64_t flags = flag_bits(shape);
  return flags != 0 && std::ranges::all_of(shape.names, [&](const Enumerator& each) {
           const std::uint64_t bits = enum_bits(shape, each.value);
           return (bits & ~flags) == 0 || (std::popcount(flags) > 1 && is_mask_over(bits, flags));
         });
}

bool looks_like_flags(const Shape& shape) noexcept {
  if (!could_be_flags(shape)) return false;
  // The names are in order of value. `run` is how far they count up from 1 without a gap.
  std::int64_t run = 0;
  for (const Enumerator& each : shape.names) run += each.value == run + 1 ? 1 : 0;
  if (run >= 5) return false;
  if (run == 0 || flag_bits(shape) >= std::bit_ceil(static_cast<std::uint64_t>(run) + 1))
    return true;
  const Enumerator* const zero = enumerator_with(shape, 0);
  return run <= 2 && (zero == nullptr || equal_ignoring_case(zero->name, "none"));
}

bool is_meaningful(const Shape& shape, std::uint64_t bits) noexcept {
  return shape.names.empty() || enumerator_with(shape, bits) != nullptr ||
         (is_flags(shape) && (bits & ~flag_bits(shape)) == 0);
}

std::string unnamed_text(const Shape& shape, const Value& number) {
  const std::uint64_t bits = enum_bits(shape, number);
  if (!is_meaningful(shape, bits)) return shape.own_name + '(' + to_string(number) + ')';
  std::string text;
  for (std::uint64_t rest = bits & flag_bits(shape); rest != 0; rest &= rest - 1) {
    const std::uint64_t lowest = std::uint64_t{1} << std::countr_zero(rest);
    text.append(text.empty() ? "" : "|").append(enumerator_with(shape, lowest)->name);
  }
  return text.empty() ? to_string(number) : text;
}

std::optional<std::uint64_t> parse_names(const Shape& shape, std::string_view text) {
  if (text.find('|') != std::string_view::npos && !is_flags(shape)) return std::nullopt;
  std::uint64_t bits = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view name = text.substr(start, text.find('|', start) - start);
    const Enumerator* const found = find_enumerator(shape, trimmed(name));
    if (found == nullptr) return std::nullopt;
    bits |= enum_bits(shape, found->value);
    start += name.size() + 1;
  }
  return bits;
}

std::optional<std::string_view> cast_operand(const Shape& shape, std::string_view text) {
  const std::size_t open = text.find('(');
  if (open == std::string_view::npos || !text.ends_with(')') ||
      !equal_ignoring_case(trimmed(text.substr(0, open)), shape.own_name)) {
    return std::nullopt;
  }
  return trimmed(text.substr(open + 1, text.size() - open - 2));
}

}  // namespace inlay::detail
