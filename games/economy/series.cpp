#include "economy/series.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "economy/csv.hpp"

namespace economy {
namespace {

/// A long run remembers at least this many of its latest weeks.
constexpr std::ptrdiff_t weeks_remembered = 5000;

/// Compares only what was traded, which stays the same if a modeller edits the agents in a save.
bool same_week(const Week& one, const Week& other) {
  return one.tick == other.tick && one.price == other.price && one.wage == other.wage &&
         one.sold == other.sold;
}

/// Returns the file's new name.
std::string move_aside(const std::string& path) {
  for (int number = 1;; ++number) {
    std::string name = path + '.' + std::to_string(number);
    if (std::filesystem::exists(name)) continue;
    std::filesystem::rename(path, name);
    return name;
  }
}

/// The rows of the file that lead up to a save.
std::vector<Week> weeks_up_to(const Week& saved, const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  const inlay::Result<std::vector<Week>> weeks = read_weeks(path, saved.tick);
  if (weeks && (weeks->empty() || same_week(weeks->back(), saved))) return *weeks;
  const std::string cause =
      weeks ? path + " has no row that matches the save's tick " + std::to_string(saved.tick) + '.'
            : weeks.error().what();
  const std::string new_name = move_aside(path);
  std::cerr << "economy: " << cause << " It is kept as " << new_name
            << ", and a new series begins.\n";
  return {};
}

}  // namespace

Series::Series(std::string path) : path_(std::move(path)) { rewrite({}); }

Series::Series(std::string path, const Week& saved) : path_(std::move(path)) {
  const std::vector<Week> weeks = weeks_up_to(saved, path_);
  rewrite(weeks);
  for (const Week& week : weeks) remember(week);
}

void Series::add(const Week& week) {
  drop_after(week.tick - 1);
  write_row(file_, week);
  remember(week);
}

void Series::finish(std::uint64_t tick) {
  drop_after(tick);
  flush();
}

void Series::drop_after(std::uint64_t tick) {
  if (last_tick_ <= tick) return;
  last_tick_ = tick;
  std::erase_if(recent_, [&](const Week& week) { return week.tick > tick; });
  // What has gone down a pipe cannot be taken back.
  if (!std::filesystem::is_regular_file(path_)) return;
  flush();
  file_.close();
  rewrite(read_weeks(path_, tick).value());
}

void Series::rewrite(std::span<const Week> weeks) {
  file_.open(path_);
  write_header(file_);
  for (const Week& week : weeks) write_row(file_, week);
  flush();
}

void Series::remember(const Week& week) {
  if (std::ssize(recent_) == 2 * weeks_remembered) {
    recent_.erase(recent_.begin(), recent_.end() - weeks_remembered);
  }
  recent_.push_back(week);
  last_tick_ = week.tick;
}

void Series::flush() {
  if (!file_.flush()) {
    throw std::runtime_error("cannot write '" + path_ + "': " + std::strerror(errno));
  }
}

}  // namespace economy
