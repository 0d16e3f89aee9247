// Values as bytes: fields in order with no padding, and a count before the parts of a container.
#pragma once

#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "reflect/walk.hpp"

namespace inlay::detail {

/// Appends a value. Returns why it could not be read back, or nothing.
std::string encode_value(const Shape& shape, const void* value, std::string& out);

/// Appends a column's values in some slots of a block, and returns likewise.
std::string encode_block(const Shape& shape, const ColumnHead& column, std::uint32_t block,
                         Word slots, std::string& out);

/// Reads over a live value, which stays valid whatever the bytes are.
bool decode_value(const Shape& shape, void* place, ByteReader& in, Budget& budget);

/// The same for neighbouring values of a plain type.
bool decode_plain(const Shape& shape, void* place, std::size_t count, ByteReader& in);

}  // namespace inlay::detail
