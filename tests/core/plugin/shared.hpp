// What the host and its plugins agree on.
#pragma once

#include <inlay/core.hpp>

#include <string>

struct Mass {
  int grams;
};
struct Label {
  std::string text;
};

#define PLUGIN_EXPORT extern "C" [[gnu::visibility("default")]]
