// Users' text, made safe to put in other formats.
#pragma once

#include <string>
#include <string_view>

namespace inlay::detail {

/// With U+FFFD in place of each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

/// In double quotes, escaped as JSON is. Bytes above 127 stay as they are.
std::string in_quotes(std::string_view text);

}  // namespace inlay::detail
