// Built with NDEBUG, and linked both alone and with a file that lacks it.
// usage: PROGRAM on|off
#include <inlay/core.hpp>

#include <string_view>

int main(int, char** arguments) {
  static_assert(inlay::WorldOptions{}.memory == nullptr, "options can be a constant");
  const inlay::World world;
  const inlay::WorldOptions options;
  return options.checks == (std::string_view(arguments[1]) == "on") ? 0 : 1;
}
