// A blueprint as it was written, in any format, before its names have been looked up.
#pragma once

#include <inlay/core/detail/values.hpp>
#include <inlay/reflect/value.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace inlay::detail {

/// A value that is kept to be copied.
struct Prototype {
  /// Builds copies. Its type is null if there is no value.
  Part part;
  std::shared_ptr<const void> value;
};

// Each `line` is zero for a blueprint that was made in code.

struct PropertyText {
  /// Within the component. Empty for all of it.
  std::string path;
  Value value;
  std::size_t line = 0;
};

struct ComponentText {
  /// Empty if Blueprint::with gave the `whole` value, which has its own type.
  std::string type;
  Prototype whole;
  std::vector<PropertyText> properties;
  /// Set for a link.
  std::optional<std::string> target;
  std::size_t line = 0;
};

struct BlueprintText {
  std::string name;
  std::string base;
  std::optional<std::string> entity_name;
  std::vector<ComponentText> components;
  std::vector<BlueprintText> children;
  std::size_t line = 0;
};

}  // namespace inlay::detail
