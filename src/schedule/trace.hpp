#pragma once

#include <map>
#include <string>
#include <vector>

#include "schedule/system_record.hpp"

namespace inlay::detail {

/// Runs of systems, for a file in Chrome's trace event format.
class Trace {
 public:
  void start();
  [[nodiscard]] bool is_on() const noexcept { return on_; }

  /// Records the system's latest run.
  void add(const SystemRecord& system, const std::string& stage, std::thread::id thread);

  Result<void> save(const std::string& path);

 private:
  struct Span {
    std::uint64_t system = 0;
    std::size_t thread = 0;
    std::int64_t start_nanoseconds = 0;
    std::int64_t nanoseconds = 0;
  };

  bool on_ = false;
  bool started_ = false;
  Clock::time_point start_;
  std::vector<Span> spans_;
  /// By a system's id, the start of the JSON object that all its spans share.
  std::map<std::uint64_t, std::string> heads_;
  /// Numbers threads in the order first seen.
  std::map<std::thread::id, std::size_t> threads_;
};

}  // namespace inlay::detail
