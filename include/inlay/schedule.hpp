// The schedule module: systems, stages, states, threads, events, change tracking and entity locks.
#pragma once

#include <inlay/core.hpp>
#include <inlay/schedule/changes.hpp>
#include <inlay/schedule/detail/parallel.hpp>
#include <inlay/schedule/entity_locks.hpp>
#include <inlay/schedule/event_tap.hpp>
#include <inlay/schedule/events.hpp>
#include <inlay/schedule/executor.hpp>
#include <inlay/schedule/fixed_step.hpp>
#include <inlay/schedule/local.hpp>
#include <inlay/schedule/notices.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/random.hpp>
#include <inlay/schedule/requests.hpp>
#include <inlay/schedule/res.hpp>
#include <inlay/schedule/schedule.hpp>
#include <inlay/schedule/system.hpp>
#include <inlay/schedule/time.hpp>
#include <inlay/schedule/tracker.hpp>
