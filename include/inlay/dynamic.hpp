// A world by run-time types, for script bindings, editors and serialisers. Where a typed call takes
// a template argument, its namesake in inlay::dynamic takes a `const Type&` from a Schema, and does
// the same. The type may be a C++ one that was added, or one that was defined at run time.
//
// Misuse throws Error. A Value that does not fit its type gives a failed Result. Either way,
// nothing has changed. Queries are NamedQuery, and paths into a value are Property.
#pragma once

#include <inlay/dynamic/enums.hpp>
#include <inlay/dynamic/links.hpp>
#include <inlay/dynamic/redefine.hpp>
#include <inlay/dynamic/systems.hpp>
#include <inlay/dynamic/trackers.hpp>
#include <inlay/dynamic/values.hpp>
#include <inlay/dynamic/world.hpp>
#include <inlay/reflect.hpp>
