#include "io/internal/binary_values.hpp"

#include <algorithm>

#include "core/internal/changes.hpp"
#include "io/internal/filling.hpp"

namespace inlay::detail {
namespace {

void encode_plain(const Shape& shape, const void* values, std::size_t count, std::string& out) {
  const Facts& facts = facts_of(shape);
  const char* from = static_cast<const char*>(values);
  if (is_dense(facts, shape.bytes)) {
    out.append(from, count * shape.bytes);
    return;
  }
  out.resize(out.size() + count * facts.packed);
  char* to = out.data() + out.size() - count * facts.packed;
  for (; count > 0; --count, from += shape.bytes) {
    for (const ByteRun& run : facts.runs) to = std::copy_n(from + run.offset, run.size, to);
  }
}

class Encoder final : public Visitor {
 public:
  explicit Encoder(std::string& out) noexcept : out_(out) {}

  bool plain(const Shape& shape, const void* values, std::size_t count) override {
    encode_plain(shape, values, count, out_);
    return true;
  }

  /// Every other scalar is plain.
  void scalar(const Shape&, const void* value) override { put_text(out_, as<std::string>(value)); }

  void open(const Shape& shape, std::size_t count) override {
    if (++depth_ > deepest_value) problem = Problem{std::string(too_deep)};
    if (shape.kind == Form::record || shape.kind == Form::array) return;
    put_varint(out_, count);
    if (count != 0 && !problem) problem = why_unfillable(shape);
  }

  void close(const Shape&) override { --depth_; }

  Outcome problem;

 private:
  std::string& out_;
  int depth_ = 0;
};

/// Makes each bool of a plain value true or false, and returns whether all already were.
bool settle_bools(const Shape& shape, void* value) noexcept {
  if (!shape.facts.has_bools) return true;
  if (shape.kind == Form::boolean) {
    auto& byte = *static_cast<unsigned char*>(value);
    return std::exchange(byte, byte & 1) <= 1;
  }
  bool settled = true;
  for (const Field& field : shape.members) {
    settled &= settle_bools(shape_of(*field.type), field_of(field, value));
  }
  for (std::size_t i = 0; i < shape.extent; ++i) {
    settled &= settle_bools(inner_of(shape), element_of(shape, value, i));
  }
  return settled;
}

class Decoder {
 public:
  Decoder(ByteReader& in, Budget& budget) noexcept : in_(in), budget_(budget) {}

  bool any(const Shape& shape, void* place, int depth) {
    if (facts_of(shape).plain) return decode_plain(shape, place, 1, in_);
    if (shape.kind == Form::string) {
      as_mutable<std::string>(place) = in_.text();
      return in_.ok();
    }
    if (shape.kind == Form::custom) {
      const Scratch proxy(inner_of(shape));
      return any(inner_of(shape), proxy.get(), depth) &&
             (shape.operations.from_proxy(place, proxy.get()) ||
              in_.refuse("a value is not a valid " + shape.name() + '.'));
    }
    if (depth >= deepest_value) return in_.refuse(too_deep);
    if (shape.kind != Form::record) return container(shape, place, depth + 1);
    return std::ranges::all_of(shape.members, [&](const Field& field) {
      return any(shape_of(*field.type), field_of(field, place), depth + 1);
    });
  }

 private:
  bool container(const Shape& shape, void* place, int depth) {
    if (shape.kind == Form::array) return elements(shape, place, shape.extent, depth);
    const bool is_variant = shape.kind == Form::variant;
    const std::uint64_t count = in_.varint(is_variant                     ? shape.inner.size() - 1
                                           : shape.kind == Form::optional ? 1
                                                                          : SIZE_MAX);
    if (!in_.has_room_for(count, is_variant ? 0 : inner_of(shape).facts.packed)) return false;
    if (const Outcome problem = make_room_in(shape, place, count, budget_)) {
      return in_.refuse(problem->what);
    }
    const auto size = static_cast<std::size_t>(count);
    if (is_variant)
      return any(inner_of(shape, size), shape.operations.item(shape, place, 0), depth);
    if (shape.kind != Form::set && shape.kind != Form::map) {
      return elements(shape, place, size, depth);
    }
    const auto read = [&](const Shape& part, void* at, std::size_t) {
      return any(part, at, depth);
    };
    for (std::size_t i = 0; i < size; ++i) {
      if (add_entry(shape, place, read) != true) return in_.refuse("a key is given twice.");
    }
    return true;
  }

  bool elements(const Shape& shape, void* place, std::size_t count, int depth) {
    const Shape& element = inner_of(shape);
    if (count != 0 && element.facts.plain && (shape.contiguous || shape.kind == Form::array)) {
      return decode_plain(element, element_of(shape, place, 0), count, in_);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (!any(element, element_of(shape, place, i), depth)) return false;
    }
    return true;
  }

  ByteReader& in_;
  Budget& budget_;
};

}  // namespace

Outcome encode_value(const Shape& shape, const void* value, std::string& out) {
  Encoder encoder(out);
  walk(shape, value, encoder);
  return std::move(encoder.problem);
}

Outcome encode_block(const Shape& shape, ColumnView column, std::uint32_t block, Word slots,
                     std::string& out) {
  const Facts& facts = facts_of(shape);
  const TypeInfo& type = column.type();
  if (facts.packed == 0) return {};
  if (facts.plain && !type.indirect && !type.tag) {
    while (slots != 0) {
      const std::uint32_t first = lowest_bit(slots);
      const auto count = static_cast<std::size_t>(std::countr_one(slots >> first));
      encode_plain(shape, column.value(index_at(block, first)), count, out);
      slots &= slots + bit_at(first);
    }
    return {};
  }
  Encoder encoder(out);
  for (const std::uint32_t slot : SetBits(slots)) {
    walk(shape, column.value(index_at(block, slot)), encoder);
  }
  return std::move(encoder.problem);
}

bool decode_value(const Shape& shape, void* place, ByteReader& in, Budget& budget) {
  return Decoder(in, budget).any(shape, place, 0);
}

bool decode_plain(const Shape& shape, void* place, std::size_t count, ByteReader& in) {
  const Facts& facts = facts_of(shape);
  if (facts.packed == 0 || !in.has_room_for(count, facts.packed)) return in.ok();
  const char* from = in.bytes(count * facts.packed).data();
  char* const to = static_cast<char*>(place);
  if (is_dense(facts, shape.bytes)) {
    std::memcpy(to, from, count * shape.bytes);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      for (const ByteRun& run : facts.runs) {
        std::memcpy(to + i * shape.bytes + run.offset, from, run.size);
        from += run.size;
      }
    }
  }
  for (std::size_t i = 0; facts.has_bools && i < count; ++i) {
    if (!settle_bools(shape, to + i * shape.bytes)) in.refuse("a bool is neither 0 nor 1.");
  }
  return in.ok();
}

}  // namespace inlay::detail
