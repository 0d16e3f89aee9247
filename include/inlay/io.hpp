// The io module: saves, upgrades of old saves, and blueprints. Link inlay::io.
#pragma once

#include <inlay/io/blueprints.hpp>
#include <inlay/io/global_hash.hpp>
#include <inlay/io/opened_save.hpp>
#include <inlay/io/save.hpp>
#include <inlay/io/text.hpp>
#include <inlay/io/upgrades.hpp>
#include <inlay/reflect.hpp>
