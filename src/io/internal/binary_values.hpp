// Values as bytes, for saves, hashes, recordings and the parts of network messages that are not
// sent as bits. Fields come in order with no padding, and a container starts with a varint: its
// length, or a variant's alternative. Plain data is copied a run of bytes at a time.
#pragma once

#include "core/internal/columns.hpp"
#include "reflect/internal/draft.hpp"
#include "support/bytes.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// Whether a block's values are plain, and those of neighbouring slots are neighbours in memory.
inline bool is_plain_array(const Shape* shape, ColumnView column, std::uint32_t block) {
  return shape != nullptr && facts_of(*shape).plain && column.array(block) != nullptr;
}

/// Appends a value. Returns why it could not be read back, or nothing.
Outcome encode_value(const Shape& shape, const void* value, std::string& out);

/// Appends a column's values in some slots of a block, and returns likewise.
Outcome encode_block(const Shape& shape, ColumnView column, std::uint32_t block, Word slots,
                     std::string& out);

/// Reads over a live value, which stays valid whatever the bytes are, or over a Draft and its
/// parts.
bool decode_value(const Shape& shape, void* place, ByteReader& in, Budget& budget,
                  ZeroFilled* parts = nullptr);

/// The same, but it returns the problem, with the path to the part at fault. `in` may still be ok.
Outcome read_value(const Shape& shape, void* place, ByteReader& in, Budget& budget,
                   ZeroFilled* parts = nullptr);

/// As decode_value, for neighbouring values of a plain type.
bool decode_plain(const Shape& shape, void* place, std::size_t count, ByteReader& in);

}  // namespace inlay::detail
