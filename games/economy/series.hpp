#pragma once

#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "economy/week.hpp"

namespace economy {

/// The time series of a run: a CSV file with one row for each tick, in order. Its calls throw if
/// the file cannot be written.
class Series {
 public:
  /// Replaces the file.
  explicit Series(std::string path);

  /// Continues the file from the week of a save, and drops its later rows. If the earlier ones do
  /// not lead up to that week, it moves the file aside, says so, and starts a new one.
  Series(std::string path, const Week& saved);

  /// If the run has gone back, the week replaces those from its tick on.
  void add(const Week& week);

  /// Drops the weeks after `tick`, and makes sure that the rest have reached the file.
  void finish(std::uint64_t tick);

  /// The latest few thousand weeks.
  [[nodiscard]] std::span<const Week> recent() const { return recent_; }

 private:
  void drop_after(std::uint64_t tick);
  void rewrite(std::span<const Week> weeks);
  void remember(const Week& week);
  void flush();

  std::string path_;
  std::ofstream file_;
  std::uint64_t last_tick_ = 0;
  std::vector<Week> recent_;
};

}  // namespace economy
