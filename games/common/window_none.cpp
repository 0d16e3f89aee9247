#include "common/window.hpp"

namespace demo {

OpenedWindow open_window(const std::string& /*title*/, int /*width*/, int /*height*/) {
  return {nullptr, "no display, as this build has no SDL2 (install libsdl2-dev and build again)"};
}

}  // namespace demo
