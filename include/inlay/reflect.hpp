// The reflect module: schemas, properties, components made at run time, cloning and printing.
#pragma once

#include <inlay/reflect/by_name.hpp>
#include <inlay/reflect/clone.hpp>
#include <inlay/reflect/print.hpp>
#include <inlay/reflect/property.hpp>
#include <inlay/reflect/schema.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>
#include <inlay/relation.hpp>
