#include "net/codec.hpp"

#include <cmath>
#include <cstring>

#include "io/internal/binary_values.hpp"
#include "net/handles.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

/// A longer array is sent as its bytes.
constexpr std::size_t longest_flat_array = 16;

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

void encode_floating(const Codec::Leaf& leaf, const void* value, BitWriter& out) {
  if (leaf.bits != 0) {
    // The highest code says that the exact value follows.
    const std::uint64_t escape = mask_of(leaf.bits);
    const double steps = std::floor((leaf.read(value) - leaf.low) / leaf.step + 0.5);
    const bool fits = steps >= 0 && steps < static_cast<double>(escape);
    out.put(fits ? static_cast<std::uint64_t>(steps) : escape, leaf.bits);
    if (fits) return;
  }
  out.put(bits_at(*leaf.shape, static_cast<const char*>(value) + leaf.offset),
          static_cast<unsigned>(8 * leaf.shape->bytes));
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
    copy_fields(shape, copy.get(), {&shape, value}, nullptr);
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

}  // namespace

double Codec::Leaf::read(const void* value) const noexcept {
  return load_floating(*shape, static_cast<const char*>(value) + offset);
}

void Codec::Leaf::write(void* value, double number) const noexcept {
  store_floating(*shape, static_cast<char*>(value) + offset, number);
}

Codec::Codec(const Shape& shape) : shape_(&shape), has_handles_(facts_of(shape).has_entities) {
  add_leaves(shape, "", 0);
}

void Codec::add_leaves(const Shape& shape, const std::string& path, std::size_t offset) {
  if (shape.kind == Form::record) {
    require_described(shape);
    for (const Field& field : shape.members) {
      add_leaves(shape_of(*field.type), path + (path.empty() ? "" : ".") + field.name,
                 offset + field.offset);
    }
  } else if (shape.kind == Form::array && shape.extent <= longest_flat_array) {
    for (std::size_t i = 0; i < shape.extent; ++i) {
      add_leaves(inner_of(shape), path + '[' + std::to_string(i) + ']',
                 offset + i * inner_of(shape).bytes);
    }
  } else {
    leaves_.push_back({path, &shape, offset});
  }
}

Codec::Leaf& Codec::float_field(std::string_view path, const char* call) {
  const Leaf* const found = find_named(leaves_, path, &Leaf::path);
  if (found != nullptr && found->shape->kind == Form::real) return const_cast<Leaf&>(*found);
  fail(std::string(call) + ": " + shape_->name() + " has no real number " + shown(path) + '.' +
       (found == nullptr ? suggest(leaves_, path, &Leaf::path) : ""));
}

void Codec::encode(const void* value, EncodedValue& piece) const {
  const std::size_t first_handle = piece.handles.size();
  for (const Leaf& leaf : leaves_) {
    const void* const place = static_cast<const char*>(value) + leaf.offset;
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
        encode_floating(leaf, value, piece.bits);
        break;
      case Form::entity:
        piece.handles.push_back(load_unaligned<Entity>(place));
        break;
      default:
        encode_whole(shape, place, first_handle, piece);
    }
  }
}

bool Codec::decode(BitReader& in, std::span<const Entity> handles, void* value,
                   Budget& budget) const {
  std::size_t used = 0;
  Placeholders placeholders;
  const auto handle_at = [&](std::uint64_t position) {
    return position < handles.size() ? handles[static_cast<std::size_t>(position)] : Entity{};
  };
  for (const Leaf& leaf : leaves_) {
    void* const place = static_cast<char*>(value) + leaf.offset;
    const Shape& shape = integer_of(*leaf.shape);
    const auto store = [&](std::uint64_t bits) { std::memcpy(place, &bits, shape.bytes); };
    if (shape.kind == Form::boolean) {
      store(in.get(1));
    } else if (shape.kind == Form::unsigned_integer || shape.kind == Form::signed_integer) {
      const std::uint64_t bits = in.number(mask_of(8 * shape.bytes));
      store(shape.kind == Form::unsigned_integer ? bits : bits >> 1 ^ (0 - (bits & 1)));
    } else if (shape.kind == Form::real) {
      const std::uint64_t code = in.get(leaf.bits);
      const bool whole = leaf.bits == 0 || code == mask_of(leaf.bits);
      whole ? store(in.get(static_cast<unsigned>(8 * shape.bytes)))
            : leaf.write(value, leaf.low + static_cast<double>(code) * leaf.step);
    } else if (shape.kind == Form::entity) {
      store_unaligned(place, handle_at(used++));
    } else {
      const bool has_handles = facts_of(shape).has_entities;
      if (has_handles) used += static_cast<std::size_t>(in.gamma(handles.size()));
      const std::string bytes = in.text();
      ByteReader whole(bytes);
      if (!decode_value(shape, place, whole, budget)) {
        return whole.problem() == too_large ? in.refuse_as_too_large() : in.refuse();
      }
      if (has_handles) {
        map_handles(shape, place, placeholders,
                    [&](Entity position) { return handle_at(position.bits() - 1); });
      }
    }
  }
  return in.ok();
}

}  // namespace inlay::detail
