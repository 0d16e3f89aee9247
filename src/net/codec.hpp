// One type's values as bits. Handles are kept apart, since each receiver is told different ones.
#pragma once

#include <span>

#include "net/bits.hpp"
#include "net/leaves.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// One encoded value, or one link. A link's target is its first handle.
struct EncodedValue {
  BitWriter bits;
  std::vector<Entity> handles;

  friend bool operator==(const EncodedValue&, const EncodedValue&) = default;
};

/// Encodes one type as bits, in one loop over its leaves. A leaf that is not a number or a handle,
/// such as a string or a vector, is sent as the bytes of a save, unless a number within it is
/// quantised.
class Codec {
 public:
  explicit Codec(const Shape& shape);

  [[nodiscard]] const Shape& shape() const noexcept { return *shape_; }
  [[nodiscard]] std::span<const Leaf> leaves() const noexcept { return leaves_; }

  // As Protocol::Entry's calls of these names.
  void quantise(std::string_view path, double low, double high, double step);
  void wrap(std::string_view path, double period);

  /// The settings that both peers must have, as bytes to be hashed.
  [[nodiscard]] std::string settings() const;

  /// Appends to both parts of the piece. Throws on a value that could not be read back.
  void encode(const void* value, EncodedValue& piece) const;

  /// Reads over a live value, which stays valid. `handles` are those of the piece.
  bool decode(BitReader& in, std::span<const Entity> handles, void* value, Budget& budget) const;

  /// Writes a piece from its handle `first` on, as `tell(handle)` gives them.
  template <class Tell>
  void write(const EncodedValue& piece, std::size_t first, BitWriter& out, Tell tell) const {
    if (has_handles_) out.put_gamma(piece.handles.size() - first);
    for (const Entity handle : std::span(piece.handles).subspan(first))
      out.put_handle(tell(handle));
    out.append(piece.bits);
  }

  /// Reads what `write` wrote, with each handle as `map(handle)` gives it.
  template <class Map>
  bool read(BitReader& in, void* value, Budget& budget, Map map) const {
    std::vector<Entity> handles = read_handles(in);
    for (Entity& handle : handles) handle = map(handle);
    return decode(in, handles, value, budget);
  }

  /// The same into a new value, with its handles as they are. The type need not have a default
  /// constructor. Null if it fails.
  std::shared_ptr<TemporaryValue> read_new(BitReader& in, Budget& budget) const;

 private:
  std::vector<Entity> read_handles(BitReader& in) const;
  [[nodiscard]] bool survives_rounding(const void* value) const;

  const Shape* shape_;
  bool has_handles_;
  bool has_default_;
  /// Whether a number within a custom type is quantised, which that type may then refuse.
  bool may_refuse_rounding_ = false;
  std::vector<Leaf> leaves_;
};

}  // namespace inlay::detail
