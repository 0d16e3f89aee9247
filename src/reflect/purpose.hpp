// Tells a user's components from those that the library keeps on entities.
#pragma once

#include <inlay/core/detail/erased.hpp>
#include <inlay/relation/hierarchy.hpp>

#include <string>

namespace inlay::detail {

enum class Purpose : unsigned char {
  component,
  name,
  /// The source's end of a relation.
  link,
  /// The hierarchy, the target's end of a relation, a change mark, or a client's mark on a copy.
  bookkeeping,
};

inline Purpose purpose_of(const TypeInfo& type) noexcept {
  if (same_type(type, type_info<Name>)) return Purpose::name;
  if (same_type(type, type_info<AheadOfParent>) || same_type(type, type_info<Siblings>)) {
    return Purpose::bookkeeping;
  }
  if (type.transient && type.name.starts_with("inlay::detail::")) return Purpose::bookkeeping;
  if (type.follows == nullptr && type.on_leave == nullptr) return Purpose::component;
  return type.name.starts_with("inlay::detail::Link") ? Purpose::link : Purpose::bookkeeping;
}

/// The C++ name of a component, or of the relation that a link is of.
inline std::string user_name_of(const TypeInfo& type) {
  if (purpose_of(type) != Purpose::link) return std::string(type.name);
  const std::size_t start = type.name.find('<') + 1;
  return std::string(type.name.substr(start, type.name.size() - start - 1));
}

}  // namespace inlay::detail
