// One type's values as bits. Handles are kept apart, since each receiver is told different ones.
#pragma once

#include <span>

#include "net/bits.hpp"
#include "reflect/internal/walk.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// One encoded value, or one link. A link's target is its first handle.
struct EncodedValue {
  BitWriter bits;
  std::vector<Entity> handles;

  friend bool operator==(const EncodedValue&, const EncodedValue&) = default;
};

/// Encodes one type as bits. The constructor flattens nested structs and short arrays into a list
/// of leaves, so that encoding is one loop and each floating-point field can be quantised on its
/// own. A leaf that is not a number or a handle, such as a string or a vector, is sent as the bytes
/// of a save.
class Codec {
 public:
  /// A part that is not flattened further.
  struct Leaf {
    std::string path;
    const Shape* shape = nullptr;
    std::size_t offset = 0;
    // For a floating-point number. It is quantised if it has bits.
    unsigned bits = 0;
    double low = 0;
    double step = 0;
    double period = 0;

    [[nodiscard]] double read(const void* value) const noexcept;
    void write(void* value, double number) const noexcept;
  };

  explicit Codec(const Shape& shape);

  [[nodiscard]] const Shape& shape() const noexcept { return *shape_; }
  [[nodiscard]] std::span<const Leaf> leaves() const noexcept { return leaves_; }

  /// Throws, in the name of `call`, if there is no such field.
  Leaf& float_field(std::string_view path, const char* call);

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
    std::vector<Entity> handles(has_handles_ ? static_cast<std::size_t>(in.gamma(in.left())) : 0);
    for (Entity& handle : handles) handle = map(in.handle());
    return decode(in, handles, value, budget);
  }

 private:
  void add_leaves(const Shape& shape, const std::string& path, std::size_t offset);

  const Shape* shape_;
  bool has_handles_;
  std::vector<Leaf> leaves_;
};

}  // namespace inlay::detail
