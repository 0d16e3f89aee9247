#include "net/codec.hpp"

#include <cmath>
#include <cstring>

#include "io/internal/binary_values.hpp"
#include "net/handles.hpp"
#include "reflect/internal/draft.hpp"
#include "reflect/internal/fill.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

/// A bit may stand for eight bytes, so what a message turns into needs a limit of its own.
constexpr std::size_t most_leaf_bytes = 64 << 20;

const Shape& integer_of(const Shape& shape) noexcept {
  return shape.kind == Form::enumeration ? inner_of(shape) : shape;
}

std::uint64_t bits_at(const Shape& shape, const void* place) noexcept {
  std::uint64_t bits = 0;
  std::memcpy(&bits, place, shape.bytes);
  return bits;
}

std::uint64_t mask_of(std::size_t bits) noexcept { return ~std::uint64_t{0} >> (64 - bits); }

/// Takes 0, -1, 1, -2 and so on to 0, 1, 2, 3, so that a small number has few bits.
std::uint64_t zigzag(std::uint64_t bits, std::size_t width) noexcept {
  return (bits << 1 ^ (bits >> (width - 1) != 0 ? ~std::uint64_t{0} : 0)) & mask_of(width);
}

/// The number that a count of steps stands for.
double dequantised(const Leaf& leaf, double steps) noexcept { return leaf.low + steps * leaf.step; }

void encode_floating(const Leaf& leaf, const void* place, bool is_exact, BitWriter& out) {
  if (leaf.bits != 0) {
    // The highest code says that the exact value follows.
    const std::uint64_t escape = mask_of(leaf.bits);
    const auto is_in_range = [&](double any) { return any >= leaf.low && any <= leaf.high; };
    const double number = load_floating(*leaf.shape, place);
    const double steps = std::floor((number - leaf.low) / leaf.step + 0.5);
    bool fits = !is_exact && is_in_range(number);
    if (fits) {
      // Rounding to a step, or from that to a float, may cross an end of the range.
      const double rounded = dequantised(leaf, steps);
      fits = is_in_range(leaf.shape->bytes == sizeof(float)
                             ? static_cast<double>(static_cast<float>(rounded))
                             : rounded);
    }
    out.put(fits ? static_cast<std::uint64_t>(steps) : escape, leaf.bits);
    if (fits) return;
  }
  out.put(bits_at(*leaf.shape, place), static_cast<unsigned>(8 * leaf.shape->bytes));
}

/// Within the bytes, each handle stands as its position in the piece's list, counting from 1. A
/// null key stays null, so that the receiver can tell it from the key of an entity that it does not
/// know.
void encode_whole(const Shape& shape, const void* value, std::size_t first_handle,
                  EncodedValue& piece) {
  std::string bytes;
  Outcome problem = encode_value(shape, value, bytes);
  if (!problem && facts_of(shape).has_entities) {
    const TemporaryValue copy(shape);
    copy_over(shape, copy.get(), value);
    std::vector<Entity> found;
    change_entities(shape, copy.get(),
                    Function<void(Entity&)>([&](Entity& handle) { found.push_back(handle); }));
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    const EntityChange to_position([&](Entity& handle) {
      const auto position =
          static_cast<std::size_t>(std::ranges::lower_bound(found, handle) - found.begin());
      handle = Entity::from_bits(piece.handles.size() - first_handle + position + 1);
    });
    change_entities(shape, copy.get(), to_position, EntityChange([&](Entity& key) {
                      if (key) to_position(key);
                    }));
    piece.handles.insert(piece.handles.end(), found.begin(), found.end());
    bytes.clear();
    problem = encode_value(shape, copy.get(), bytes);
    piece.bits.put_gamma(found.size());
  }
  if (problem) fail("send: " + shape.name() + ": " + problem->what);
  piece.bits.put_text(bytes);
}

struct LeafEncoder {
  EncodedValue& piece;
  /// Whether quantised numbers are sent unrounded.
  bool is_exact = false;
  std::size_t first_handle = piece.handles.size();

  void encode(std::span<const Leaf> leaves, const void* value) const {
    for (const Leaf& leaf : leaves) {
      const void* const place = leaf.in(value);
      const Shape& shape = integer_of(*leaf.shape);
      switch (shape.kind) {
        case Form::boolean:
          piece.bits.put_flag(bits_at(shape, place) != 0);
          break;
        case Form::unsigned_integer:
          piece.bits.put_number(bits_at(shape, place));
          break;
        case Form::signed_integer:
          piece.bits.put_number(zigzag(bits_at(shape, place), 8 * shape.bytes));
          break;
        case Form::real:
          encode_floating(leaf, place, is_exact, piece.bits);
          break;
        case Form::entity:
          piece.handles.push_back(load_unaligned<Entity>(place));
          break;
        default:
          leaf.has_quantised_parts ? encode_parts(leaf, place)
                                   : encode_whole(shape, place, first_handle, piece);
      }
    }
  }

  void encode_parts(const Leaf& leaf, const void* place) const {
    const Shape& shape = *leaf.shape;
    if (shape.kind == Form::custom) return encode(leaf.parts, Proxy(shape, place).get());
    const ValueView view({&shape, place});
    if (shape.kind != Form::array) {
      const Outcome problem = view.count() != 0 ? why_unfillable(shape) : Outcome();
      if (problem) fail("send: " + shape.name() + ": " + problem->what);
      piece.bits.put_number(view.count());
    }
    for (std::size_t i = 0; i < view.size(); ++i)
      encode(leaf.parts_for(view.count()), view[i].value);
  }
};

/// Numbers and handles are stored in place. Any other leaf is turned into the bytes of a save,
/// since what loads those knows how to build every kind of container and custom type.
struct LeafDecoder {
  const Shape& type;
  BitReader& in;
  std::span<const Entity> handles;
  Budget& budget;
  std::size_t used = 0;
  Placeholders placeholders = {};

  bool decode(std::span<const Leaf> leaves, void* value) {
    for (const Leaf& leaf : leaves) {
      const Shape& shape = integer_of(*leaf.shape);
      if (shape.kind <= Form::real) {
        read_number(leaf, shape, leaf.in(value));
      } else if (shape.kind == Form::entity) {
        store_unaligned(leaf.in(value), handle_at(used++));
      } else if (!load(shape, leaf.path, leaf.in(value), bytes_of({&leaf, 1}))) {
        return false;
      }
    }
    return in.ok();
  }

  [[nodiscard]] Entity handle_at(std::uint64_t position) const noexcept {
    return position < handles.size() ? handles[static_cast<std::size_t>(position)] : Entity{};
  }

  void read_number(const Leaf& leaf, const Shape& shape, void* place) const {
    const auto store = [&](std::uint64_t bits) { std::memcpy(place, &bits, shape.bytes); };
    if (shape.kind == Form::boolean) {
      store(in.get(1));
    } else if (shape.kind == Form::real) {
      const std::uint64_t code = in.get(leaf.bits);
      const bool whole = leaf.bits == 0 || code == mask_of(leaf.bits);
      whole ? store(in.get(static_cast<unsigned>(8 * shape.bytes)))
            : store_floating(shape, place, dequantised(leaf, static_cast<double>(code)));
    } else {
      const std::uint64_t bits = in.number(mask_of(8 * shape.bytes));
      store(shape.kind == Form::unsigned_integer ? bits : bits >> 1 ^ (0 - (bits & 1)));
    }
  }

  /// Each handle in them stands as its position, as in `encode_whole`.
  std::string bytes_of(std::span<const Leaf> leaves) {
    std::string bytes;
    append_bytes(leaves, bytes);
    return bytes;
  }

  void append_bytes(std::span<const Leaf> leaves, std::string& bytes) {
    for (const Leaf& leaf : leaves) {
      const Shape& shape = integer_of(*leaf.shape);
      if (shape.kind <= Form::real) {
        bytes.resize(bytes.size() + shape.bytes);
        read_number(leaf, shape, &bytes[bytes.size() - shape.bytes]);
      } else if (shape.kind == Form::entity) {
        put_fixed(bytes, std::uint64_t{++used});
      } else if (leaf.has_quantised_parts) {
        append_parts(leaf, bytes);
      } else {
        if (facts_of(shape).has_entities)
          used += static_cast<std::size_t>(in.gamma(handles.size()));
        bytes += in.text();
      }
    }
  }

  void append_parts(const Leaf& leaf, std::string& bytes) {
    const Shape& shape = *leaf.shape;
    const bool is_variant = shape.kind == Form::variant;
    std::size_t count = shape.kind == Form::array ? shape.extent : 1;
    if (shape.kind != Form::array && shape.kind != Form::custom) {
      // Each element takes at least one bit.
      count = static_cast<std::size_t>(in.number(is_variant ? shape.inner.size() - 1 : in.left()));
      put_varint(bytes, count);
    }
    for (std::size_t i = 0; i < (is_variant ? 1 : count) && in.ok(); ++i) {
      append_bytes(leaf.parts_for(count), bytes);
      if (bytes.size() > most_leaf_bytes) in.refuse_as_too_large();
    }
  }

  /// `path` leads from `type` to this part of it.
  bool load(const Shape& shape, std::string_view path, void* place, const std::string& bytes,
            ZeroFilled* parts = nullptr) {
    if (!in.ok()) return false;
    ByteReader whole(bytes);
    Outcome problem = read_value(shape, place, whole, budget, parts);
    if (!problem && facts_of(shape).has_entities) {
      // A type's own `from` function may refuse a null handle.
      const Result<void> mapped = catching([&] {
        map_handles(shape, place, placeholders,
                    [&](Entity position) { return handle_at(position.bits() - 1); });
      });
      if (!mapped) problem = Problem{mapped.error().what()};
    }
    if (!problem) return true;
    if (problem->what == too_large) return in.refuse_as_too_large();
    if (!whole.ok()) return in.refuse();
    const char* const dot = path.empty() || path.starts_with('[') ? "" : ".";
    return in.refuse_value(problem->within(path).text(type.name() + dot));
  }
};

/// Sets Leaf::has_quantised_parts, and returns whether any number is quantised.
bool mark_quantised(std::span<Leaf> leaves) noexcept {
  bool any = false;
  for (Leaf& leaf : leaves) {
    leaf.has_quantised_parts = mark_quantised(leaf.parts);
    any = any || leaf.has_quantised_parts || leaf.bits != 0;
  }
  return any;
}

void put_settings(std::string& out, std::span<const Leaf> leaves) {
  for (const Leaf& leaf : leaves) {
    put_varint(out, leaf.bits);
    put_fixed(out, leaf.low);
    put_fixed(out, leaf.step);
    if (!leaf.has_quantised_parts) continue;
    put_text(out, leaf.path);
    put_settings(out, leaf.parts);
  }
}

}  // namespace

Codec::Codec(const Shape& shape)
    : shape_(&shape),
      has_handles_(facts_of(shape).has_entities),
      has_default_(has_default(shape)),
      leaves_(flatten(shape)) {}

void Codec::quantise(std::string_view path, double low, double high, double step) {
  const std::vector<Leaf*> numbers = numbers_at(*shape_, leaves_, path, "quantise");
  const double steps = std::ceil((high - low) / step);
  if (!(step > 0 && steps >= 1 && steps < UINT32_MAX - 1))
    fail("quantise: the range of " + numbers[0]->path + " must hold from 1 to 2^32 steps.");
  if (const auto held = std::ranges::find(numbers, true, &Leaf::is_in_map); held != numbers.end()) {
    fail("quantise: " + (*held)->path + " of " + shape_->name() +
         " is in a map, whose numbers are always sent whole.");
  }
  for (Leaf* const leaf : numbers) {
    leaf->bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(steps) + 1));
    leaf->low = low;
    leaf->high = high;
    leaf->step = step;
  }
  mark_quantised(leaves_);
  may_refuse_rounding_ = any_leaf(leaves_, [](const Leaf& leaf) {
    return leaf.has_quantised_parts && leaf.shape->kind == Form::custom;
  });
}

void Codec::wrap(std::string_view path, double period) {
  const std::vector<Leaf*> numbers = numbers_at(*shape_, leaves_, path, "wrap");
  if (!(period > 0 && std::isfinite(period)))
    fail("wrap: the period of " + numbers[0]->path + " must be positive.");
  for (Leaf* const leaf : numbers) leaf->period = period;
}

std::string Codec::settings() const {
  std::string bytes;
  put_settings(bytes, leaves_);
  return bytes;
}

void Codec::encode(const void* value, EncodedValue& piece) const {
  LeafEncoder{piece, may_refuse_rounding_ && !survives_rounding(value)}.encode(leaves_, value);
}

bool Codec::survives_rounding(const void* value) const {
  EncodedValue trial;
  LeafEncoder{trial}.encode(leaves_, value);
  BitReader in(trial.bits.bytes());
  Budget unlimited(UINT64_MAX);
  LeafDecoder decoder{*shape_, in, trial.handles, unlimited};
  // Other leaves, such as a texture that is loaded by name, may not be for a server to build.
  return std::ranges::all_of(leaves_, [&](const Leaf& leaf) {
    const std::string bytes = decoder.bytes_of({&leaf, 1});
    if (!leaf.has_quantised_parts) return true;
    Draft draft(*leaf.shape);
    return decoder.load(*leaf.shape, leaf.path, draft.get(), bytes, draft.parts());
  });
}

std::vector<Entity> Codec::read_handles(BitReader& in) const {
  std::vector<Entity> handles(has_handles_ ? static_cast<std::size_t>(in.gamma(in.left())) : 0);
  for (Entity& handle : handles) handle = in.handle();
  return handles;
}

std::shared_ptr<TemporaryValue> Codec::read_new(BitReader& in, Budget& budget) const {
  const std::vector<Entity> handles = read_handles(in);
  LeafDecoder decoder{*shape_, in, handles, budget};
  if (has_default_) {
    auto value = std::make_shared<TemporaryValue>(*shape_);
    if (!decoder.decode(leaves_, value->get())) value.reset();
    return value;
  }
  Draft draft(*shape_);
  if (!decoder.load(*shape_, "", draft.get(), decoder.bytes_of(leaves_), draft.parts()))
    return nullptr;
  return std::make_shared<TemporaryValue>(*shape_, draft.get());
}

bool Codec::decode(BitReader& in, std::span<const Entity> handles, void* value,
                   Budget& budget) const {
  return LeafDecoder{*shape_, in, handles, budget}.decode(leaves_, value);
}

}  // namespace inlay::detail
