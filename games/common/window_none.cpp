#include "common/window.hpp"

namespace demo {

bool is_key_name(const std::string&) { return true; }

OpenedWindow open_window(const std::string& /*title*/, int /*width*/, int /*height*/) {
  return {nullptr, "no display, as this build has no SDL2 (install libsdl2-dev and build again)"};
}

}  // namespace demo
