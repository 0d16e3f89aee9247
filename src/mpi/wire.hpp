// Numbers and bytes in a buffer. The ranks run one program, so values go as they lie in memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace inlay::detail {

template <class T>
void append_plain(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T take_plain(std::string_view& in) noexcept {
  T value;
  std::memcpy(&value, in.data(), sizeof value);
  in.remove_prefix(sizeof value);
  return value;
}

inline void append_bytes(std::string& out, std::string_view bytes) {
  append_plain(out, std::uint64_t{bytes.size()});
  out += bytes;
}

inline std::string_view take_bytes(std::string_view& in) {
  const auto size = static_cast<std::size_t>(take_plain<std::uint64_t>(in));
  const std::string_view bytes = in.substr(0, size);
  in.remove_prefix(size);
  return bytes;
}

}  // namespace inlay::detail
