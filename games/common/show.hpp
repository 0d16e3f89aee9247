#pragma once

#include "common/canvas.hpp"
#include "common/sound.hpp"

namespace demo {

/// How a game presents one kind of event.
struct Show {
  Sound sound;
  int sparks;
  Color color;
};

}  // namespace demo
