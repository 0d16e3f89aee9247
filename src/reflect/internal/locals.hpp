// How a schema knows the type of a system's Local.
#pragma once

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

using ShapesByName = std::map<std::string, const Shape*, std::less<>>;

/// The types that a Local may have with nothing added to a schema: the primitives, and vectors of
/// them. They have a schema to themselves, so a game may also add any of them under a name.
const ShapesByName& built_in_locals();

struct LocalType {
  std::string name;
  const Shape* shape = nullptr;
};

/// `local` is the type of a Local's column. Fails if its value is neither built in nor added.
Result<LocalType> type_of_local(const Registry& registry, const TypeInfo& local);

/// Such as `"main/wave" keeps a Local<int>`.
std::string describe_local(const TypeInfo& local);

}  // namespace inlay::detail
