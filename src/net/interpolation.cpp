#include "net/interpolation.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "io/internal/binary_values.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_samples = 20;
/// The most ticks over which a change is spread, when updates may be missing.
constexpr double longest_interpolation = 8;

using Quaternion = std::array<double, 4>;

double dot(const Quaternion& left, const Quaternion& right) noexcept {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Spherical linear interpolation, the short way. Empty unless both are rotations: of unit length,
/// but for what quantising or drift may do. Half of a dual quaternion, for example, is not one.
std::optional<Quaternion> slerp(const Quaternion& from, const Quaternion& to, double share) {
  const auto length_of = [](const Quaternion& rotation) {
    const double length = std::sqrt(dot(rotation, rotation));
    // One that is as near as a float gets is left as it is.
    return std::abs(length - 1) < 2e-7 ? 1 : length;
  };
  const double from_length = length_of(from);
  const double to_length = length_of(to);
  if (!(std::abs(from_length - 1) < 0.25 && std::abs(to_length - 1) < 0.25)) return std::nullopt;

  const double cosine = dot(from, to) / (from_length * to_length);
  const double angle = std::acos(std::min(std::abs(cosine), 1.0));
  const auto weight = [&](double part) {
    return angle < 1e-3 ? part : std::sin(part * angle) / std::sin(angle);
  };
  // q and -q are one rotation.
  const double from_weight = std::copysign(weight(1 - share), cosine) / from_length;
  const double to_weight = weight(share) / to_length;
  Quaternion between{};
  for (std::size_t i = 0; i < between.size(); ++i)
    between[i] = from_weight * from[i] + to_weight * to[i];
  return between;
}

/// Goes the short way round a circle, and stays in the range that the two numbers are from. That is
/// taken to end at a multiple of half the period, as 0 to 360 and -180 to 180 do.
double around(double from, double to, double share, const Leaf& leaf) {
  const double period = leaf.period;
  const double between = from + share * std::remainder(to - from, period);
  const double low = std::min(from, to);
  const double high = std::max(from, to);
  if (between >= low && between <= high) return between;
  const double above = between < low ? between + period : between;
  if (high - low > period) return between < low ? above : between - period;

  // The way leads up from `high` to `low + period`, past the end of the range.
  const double half = period / 2;
  const double end =
      std::min(std::max(half * std::round((high + low + period) / period), high), low + period);
  if (above >= end) return above - period;
  const bool rounds_to_end =
      leaf.shape->bytes == sizeof(float) && static_cast<float>(above) >= static_cast<float>(end);
  return rounds_to_end ? end - period : above;
}

// A quaternion's leaf is a floating-point number, or a custom type that is read as one.

double load_number(const Shape& shape, const void* place) {
  return shape.kind == Form::real ? load_floating(shape, place)
                                  : load_number(inner_of(shape), Proxy(shape, place).get());
}

void store_number(const Shape& shape, void* place, double number) {
  if (shape.kind == Form::real) return store_floating(shape, place, number);
  const Proxy proxy(shape, place);
  store_number(inner_of(shape), proxy.get(), number);
  shape.operations.from_proxy(place, proxy.get());
}

/// A map's values, by the bytes of their keys. Keys that repeat are told apart by their order.
std::map<std::string, void*> values_by_key(const Shape& map, const void* place) {
  std::map<std::string, void*> values;
  std::map<std::string, std::size_t> key_counts;
  const ValueView view({&map, place});
  for (std::size_t i = 0; i < view.size(); i += 2) {
    std::string key;
    encode_value(inner_of(map), view[i].value, key);
    values.emplace(key + std::to_string(key_counts[key]++), const_cast<void*>(view[i + 1].value));
  }
  return values;
}

/// Writes the numbers that lie between those of `from` and `to` into a third value, the latest. It
/// keeps that one's structure: a part that `from` lacks stands still at its value in `to`, and one
/// that `to` lacks is left alone.
struct Blend {
  double share = 0;
  /// The leaf whose parts are being blended, and the Blend that reached it.
  const Leaf* outer_leaf = nullptr;
  const Blend* outer = nullptr;

  void leaves(std::span<const Leaf> all, const void* from, const void* to, void* value) const {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Leaf& leaf = all[i];
      if (leaf.starts_quaternion && quaternion(all.subspan(i, 4), from, to, value)) {
        i += 3;
      } else if (leaf.shape->kind == Form::real) {
        number(leaf, leaf.in(from), leaf.in(to), leaf.in(value));
      } else if (leaf.recurs || !leaf.parts.empty()) {
        Blend{share, leaf.recurs ? outer_like(leaf) : &leaf, this}.parts(leaf.in(from), leaf.in(to),
                                                                         leaf.in(value));
      }
    }
  }

  [[nodiscard]] const Leaf* outer_like(const Leaf& leaf) const noexcept {
    return outer_leaf->shape == leaf.shape ? outer_leaf : outer->outer_like(leaf);
  }

  void number(const Leaf& leaf, const void* from, const void* to, void* value) const {
    const double start = load_floating(*leaf.shape, from);
    const double end = load_floating(*leaf.shape, to);
    if (!std::isfinite(end - start)) return;
    store_floating(
        *leaf.shape, value,
        leaf.period != 0 ? around(start, end, share, leaf) : start + share * (end - start));
  }

  bool quaternion(std::span<const Leaf> four, const void* from, const void* to, void* value) const {
    const auto load = [&](const void* whole) {
      Quaternion numbers{};
      for (std::size_t i = 0; i < four.size(); ++i)
        numbers[i] = load_number(*four[i].shape, four[i].in(whole));
      return numbers;
    };
    const std::optional<Quaternion> between = slerp(load(from), load(to), share);
    for (std::size_t i = 0; between && i < four.size(); ++i)
      store_number(*four[i].shape, four[i].in(value), (*between)[i]);
    return between.has_value();
  }

  void parts(const void* from, const void* to, void* value) const {
    const Shape& shape = *outer_leaf->shape;
    if (shape.kind == Form::custom) return custom(shape, from, to, value);
    if (shape.kind == Form::map) return entries(shape, from, to, value);
    // Elements are matched by position, which means nothing once a list's length has changed.
    const ValueView latest({&shape, value});
    const ValueView end({&shape, to});
    if (end.count() != latest.count()) return;
    const ValueView start({&shape, ValueView({&shape, from}).count() == end.count() ? from : to});
    for (std::size_t i = 0; i < latest.size(); ++i)
      leaves(outer_leaf->parts_for(latest.count()), start[i].value, end[i].value,
             const_cast<void*>(latest[i].value));
  }

  void custom(const Shape& shape, const void* from, const void* to, void* value) const {
    const Proxy start(shape, from);
    const Proxy between(shape, value);
    leaves(outer_leaf->parts, start.get(), Proxy(shape, to).get(), between.get());
    // A type that refuses what lies between two values goes from one to the next.
    if (!shape.operations.from_proxy(value, between.get()))
      shape.operations.from_proxy(value, start.get());
  }

  void entries(const Shape& shape, const void* from, const void* to, void* value) const {
    const std::map<std::string, void*> starts = values_by_key(shape, from);
    const std::map<std::string, void*> ends = values_by_key(shape, to);
    for (const auto& [key, latest] : values_by_key(shape, value)) {
      if (ends.contains(key))
        leaves(outer_leaf->parts, (starts.contains(key) ? starts : ends).at(key), ends.at(key),
               latest);
    }
  }
};

}  // namespace

void PacketGaps::add(std::uint64_t packet, std::uint64_t tick) noexcept {
  if (packet <= packet_ || tick < tick_) return;
  const std::uint64_t missing = packet - std::exchange(packet_, packet) - 1;
  const std::uint64_t passed = tick - std::exchange(tick_, tick);
  incomplete_ <<= static_cast<std::size_t>(std::min<std::uint64_t>(passed, ticks_kept));
  // The ticks in between account for one packet each. Any more may be from the tick at either end.
  const bool has_more = missing != 0 && missing >= passed;
  for (std::size_t age = 0; age < ticks_kept && age <= passed; ++age) {
    if (has_more || (age != 0 && age != passed)) incomplete_[age] = true;
  }
}

std::uint64_t PacketGaps::earliest_change(std::uint64_t after, std::uint64_t sent) const noexcept {
  if (sent > tick_ || after >= sent) return sent;
  for (std::uint64_t age = std::min<std::uint64_t>(tick_ - after, ticks_kept) - 1;
       age > tick_ - sent; --age) {
    if (incomplete_[static_cast<std::size_t>(age)]) return tick_ - age;
  }
  return sent;
}

void Samples::add(std::uint64_t tick, std::shared_ptr<const TemporaryValue> value,
                  const PacketGaps& gaps, double drawn) {
  const auto place = std::ranges::lower_bound(samples_, tick, {}, &Sample::tick);
  if (tick <= removed_ || (place != samples_.end() && place->tick == tick)) return;
  if (!value) {
    removed_ = tick;
    samples_.erase(samples_.begin(), place);
    return;
  }
  const std::uint64_t before = place != samples_.begin() ? place[-1].tick : tick;
  const auto end = static_cast<double>(tick);
  double start = std::max(static_cast<double>(gaps.earliest_change(before, tick)) - 1,
                          end - longest_interpolation);
  // What has been drawn standing still must not turn out to have moved already.
  if (place == samples_.end()) start = std::min(std::max(start, drawn), end - 1);
  samples_.insert(place, {tick, start, std::move(value)});
  if (samples_.size() > most_samples) samples_.erase(samples_.begin());
}

void Samples::interpolate(std::span<const Leaf> leaves, double tick, void* value) const {
  const auto later = std::ranges::find_if(
      samples_, [&](const Sample& sample) { return static_cast<double>(sample.tick) > tick; });
  if (later == samples_.end()) {
    // It stands still, but a quaternion that was quantised must be given unit length all the same.
    if (any_leaf(leaves, [](const Leaf& leaf) { return leaf.starts_quaternion; }))
      Blend{}.leaves(leaves, value, value, value);
    return;
  }
  const Sample& from = later != samples_.begin() ? later[-1] : *later;
  const double start = std::max(later->start, static_cast<double>(from.tick));
  const double length = std::max(static_cast<double>(later->tick) - start, 1.0);
  const double share = std::max(1 - (static_cast<double>(later->tick) - tick) / length, 0.0);
  Blend{share}.leaves(leaves, from.value->get(), later->value->get(), value);
}

}  // namespace inlay::detail
