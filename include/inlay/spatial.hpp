// The spatial module: neighbour search in continuous space and on a grid.
#pragma once

#include <inlay/schedule.hpp>
#include <inlay/spatial/grid.hpp>
#include <inlay/spatial/grid_space.hpp>
#include <inlay/spatial/halo.hpp>
#include <inlay/spatial/neighbours.hpp>
#include <inlay/spatial/space.hpp>
