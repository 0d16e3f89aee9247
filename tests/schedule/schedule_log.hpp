#pragma once

#include <gtest/gtest.h>

#include <inlay/schedule.hpp>

#include <string>
#include <utility>

/// A world and a schedule, whose systems write to a log.
class ScheduleLog : public testing::Test {
 protected:
  /// Adds a system that adds its name to the log.
  inlay::System note(const std::string& name) {
    return schedule.add(name, [this, name] { log += name; });
  }

  /// Returns the log, and empties it.
  std::string run(int ticks = 1) {
    for (int i = 0; i < ticks; ++i) schedule.run(world, 0.5F);
    return std::exchange(log, {});
  }

  std::string log;
  inlay::World world;
  inlay::Schedule schedule;
};
