// What the host and its plugins agree on.
#pragma once

#include <inlay/core.hpp>
#include <inlay/reflect.hpp>

#include <string>

struct Mass {
  int grams;
};
struct Label {
  std::string text;
};

/// A resource that carries a save from one build of the plugin to the next.
struct Saved {
  std::string bytes;
};
template <>
struct inlay::Traits<Saved> {
  static constexpr bool transient = true;
};

/// A resource through which the host lends its schema.
struct LentSchema {
  inlay::Schema* schema;
};

#define PLUGIN_EXPORT extern "C" [[gnu::visibility("default")]]
