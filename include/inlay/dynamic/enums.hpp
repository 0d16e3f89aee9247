#pragma once

#include <inlay/core/result.hpp>
#include <inlay/reflect/schema.hpp>

#include <string_view>
#include <vector>

namespace inlay::dynamic {

/// As Schema::define, for an enum, which can then be a component or the type of a field. It is an
/// i32, or an i64 if a value needs that, and starts as zero. `flags` lets its values be combined,
/// as an `operator|` does for a C++ enum. It takes 1 to 4,096 names, each with a value of its own,
/// and cannot be redefined.
///
///     dynamic::define_enum(schema, "Mood", {{"calm", 0}, {"angry", 1}}).value();
///     schema.define("Mind", {{"mood", "Mood", "angry"}}).value();
Result<const Type*> define_enum(Schema& schema, std::string_view name,
                                std::vector<Enumerator> enumerators, bool flags = false);

}  // namespace inlay::dynamic
