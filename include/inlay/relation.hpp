// The relation module: the hierarchy, typed relations, value indexes and sorted visits.
#pragma once

#include <inlay/relation/entity_list.hpp>
#include <inlay/relation/hierarchy.hpp>
#include <inlay/relation/index.hpp>
#include <inlay/relation/links.hpp>
#include <inlay/relation/relations.hpp>
#include <inlay/relation/via.hpp>
#include <inlay/relation/visits.hpp>
#include <inlay/schedule.hpp>
