// The binary and JSON forms of a save. docs/formats.md describes both.
#pragma once

#include "io/internal/loader.hpp"

namespace inlay::detail {

inline constexpr std::size_t binary_header_size = 40;

/// Whether the bytes start as a binary save does, as far as there are any.
bool looks_binary(std::string_view bytes) noexcept;

/// How many bytes a header says will follow it.
std::uint64_t size_after_header(std::string_view header) noexcept;

Result<std::string> write_binary(const World& world, const SavePlan& plan,
                                 const SaveOptions& options);
Result<void> read_binary(std::string_view bytes, Loader& loader);

Result<std::string> write_json_save(const World& world, const SavePlan& plan,
                                    const SaveOptions& options);
Result<void> read_json_save(std::string_view bytes, Loader& loader);

}  // namespace inlay::detail
