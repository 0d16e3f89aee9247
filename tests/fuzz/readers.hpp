// Every reader of outside data, as a function that any bytes may be given to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

struct Reader {
  std::string_view name;
  /// Throws, or crashes, only on a bug. Returns whether the bytes were accepted.
  bool (*read)(std::string_view bytes);
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
};

std::vector<Reader> readers();

/// Those of the messages that peers send.
std::vector<Reader> message_readers();

}  // namespace fuzz
