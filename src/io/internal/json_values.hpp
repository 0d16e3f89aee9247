// Values as JSON, for JSON saves, SQL cells and the inspector. What is written reads back bit for
// bit. docs/formats.md has the table.
#pragma once

#include "io/internal/json_tree.hpp"
#include "reflect/internal/draft.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// How a handle that is not null is written: as "41v3", or as its bits. Both are read.
enum class JsonHandles : unsigned char { text, integers };

/// Appends a value, on one line. Returns why it could not be read back, or nothing.
Outcome write_json(const Shape& shape, const void* value, std::string& out,
                   JsonHandles handles = JsonHandles::text);

void write_json_string(std::string_view text, std::string& out);
void write_json_entity(Entity entity, std::string& out);

/// Reads over a live value, which stays valid, or over a Draft and its parts. Every field must be
/// given.
Outcome read_json(const Shape& shape, void* place, Json json, Budget& budget,
                  ZeroFilled* parts = nullptr);

/// The same from text.
Outcome read_json_text(const Shape& shape, void* place, std::string_view text, Budget& budget,
                       ZeroFilled* parts = nullptr);

/// What write_json_string wrote, or nothing if it is not that.
std::optional<std::string> read_json_string(Json json);

}  // namespace inlay::detail
