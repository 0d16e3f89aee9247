#include "io/internal/binary_values.hpp"

#include <algorithm>

#include "reflect/internal/fill.hpp"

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

/// Makes each bool true or false in `count` plain values that lie `stride` bytes apart, and returns
/// whether all already were. It goes down the type once, however many values there are.
bool normalize_bools(ValueRef first, std::size_t count, std::size_t stride) {
  const Shape& shape = *first.shape;
  bool valid = true;
  for (std::size_t i = 0; shape.kind == Form::boolean && i < count; ++i) {
    unsigned char& byte = (&as_mutable<unsigned char>(first.value))[i * stride];
    valid &= std::exchange(byte, byte & 1) <= 1;
  }
  for (const Field& field : shape.members) {
    const Shape& type = shape_of(*field.type);
    if (!type.facts.has_bools) continue;
    valid &= normalize_bools({&type, field_of(field, first.value)}, count, stride);
  }
  for (std::size_t i = 0; i < shape.extent; ++i) {
    valid &= normalize_bools({&inner_of(shape), element_of(shape, first.value, i)}, count, stride);
  }
  return valid;
}

/// The bytes hold the parts in order, so one cursor serves for a value and all of its parts.
class ByteSource : public FillSource {
 public:
  explicit ByteSource(ByteReader& in) noexcept : in_(in) {}

  bool whole(const Shape& shape, void* place) const { return elements(shape, place, 1); }
  bool elements(const Shape& element, void* place, std::size_t count) const {
    return element.facts.plain && decode_plain(element, place, count, in_);
  }

  /// Every other scalar is plain, and comes here only if reading it has failed.
  Outcome scalar(const Shape& shape, void* place, bool) const {
    if (shape.kind == Form::string) as_mutable<std::string>(place) = in_.text();
    return outcome();
  }

  Outcome open(const Shape& shape, const void*, std::size_t& count) const {
    if (shape.kind == Form::array || shape.kind == Form::variant) {
      count = shape.kind == Form::array
                  ? shape.extent
                  : static_cast<std::size_t>(in_.varint(shape.inner.size() - 1));
    } else {
      count = static_cast<std::size_t>(in_.varint(shape.kind == Form::optional ? 1 : SIZE_MAX));
      // This refuses a false count before anything is allocated for it.
      in_.has_room_for(count, inner_of(shape).facts.packed);
    }
    return outcome();
  }

  [[nodiscard]] ByteSource part(const Shape&, std::size_t) const noexcept { return *this; }

  void begin_custom() { start_ = position(); }

  /// `from` has consumed the proxy, so its bytes are read again.
  [[nodiscard]] Problem refused_by(const Shape& custom) const {
    ByteReader again({start_, position()});
    const TemporaryValue proxy(inner_of(custom));
    Budget unlimited(UINT64_MAX);
    return decode_value(inner_of(custom), proxy.get(), again, unlimited)
               ? refusal_of(custom, {&inner_of(custom), proxy.get()})
               : Problem{"a value is not a valid " + custom.name() + '.'};
  }

 private:
  [[nodiscard]] Outcome outcome() const { return in_.ok() ? Outcome() : Problem{in_.problem()}; }

  [[nodiscard]] const char* position() const { return in_.bytes(0).data(); }

  ByteReader& in_;
  /// Where the custom value that is being read begins.
  const char* start_ = nullptr;
};

}  // namespace

Outcome encode_value(const Shape& shape, const void* value, std::string& out) {
  Encoder encoder(out);
  walk(shape, value, encoder);
  return std::move(encoder.problem);
}

Outcome encode_block(const Shape& shape, ColumnView column, std::uint32_t block, Word slots,
                     std::string& out) {
  if (facts_of(shape).packed == 0) return {};
  if (is_plain_array(&shape, column, block)) {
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

bool decode_value(const Shape& shape, void* place, ByteReader& in, Budget& budget,
                  ZeroFilled* parts) {
  if (facts_of(shape).plain) return decode_plain(shape, place, 1, in);
  const Outcome problem = read_value(shape, place, in, budget, parts);
  return !problem || in.refuse(problem->what);
}

Outcome read_value(const Shape& shape, void* place, ByteReader& in, Budget& budget,
                   ZeroFilled* parts) {
  if (facts_of(shape).plain) {
    return decode_plain(shape, place, 1, in) ? Outcome() : Problem{in.problem()};
  }
  ByteSource source(in);
  return fill(shape, place, source, {&budget, parts});
}

bool decode_plain(const Shape& shape, void* place, std::size_t count, ByteReader& in) {
  const Facts& facts = facts_of(shape);
  // One value cannot overflow the product, so it is spared a division.
  if (facts.packed == 0 || (count != 1 && !in.has_room_for(count, facts.packed))) return in.ok();
  const char* from = in.bytes(count * facts.packed).data();
  if (!in.ok()) return false;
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
  return !facts.has_bools || normalize_bools({&shape, place}, count, shape.bytes) ||
         in.refuse("a bool is neither 0 nor 1.");
}

}  // namespace inlay::detail
