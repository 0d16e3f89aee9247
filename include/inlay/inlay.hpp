// Every module of inlay::inlay, the library that needs only the standard library.
#pragma once

#include <inlay/core.hpp>
#include <inlay/dynamic.hpp>
#include <inlay/reflect.hpp>
#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>
#include <inlay/spatial.hpp>
