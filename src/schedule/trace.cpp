#include "schedule/trace.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "support/text.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_spans = 1'000'000;

/// Without printf, whose decimal mark follows the locale.
std::string microseconds(std::int64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + '.' +
         std::to_string(1000 + nanoseconds % 1000).substr(1);
}

}  // namespace

void Trace::start() {
  *this = {};
  on_ = started_ = true;
  start_ = Clock::now();
  threads_.emplace(std::this_thread::get_id(), 0);
}

void Trace::add(const SystemRecord& system, const std::string& stage, std::thread::id thread) {
  if (spans_.size() == most_spans) return;
  std::string& head = heads_[system.id];
  if (head.empty()) {
    head = "{\"name\":" + in_quotes(valid_utf8(system.name)) +
           ",\"cat\":" + in_quotes(valid_utf8(stage)) + R"(,"ph":"X","pid":1)";
  }
  spans_.push_back({system.id, threads_.emplace(thread, threads_.size()).first->second,
                    std::chrono::nanoseconds(system.started - start_).count(),
                    static_cast<std::int64_t>(system.last * 1e9)});
}

Result<void> Trace::save(const std::string& path) {
  if (!started_) fail("save_trace: nothing has been recorded. Call start_trace first.");
  on_ = false;
  std::string text = "{\"traceEvents\":[";
  for (const Span& span : spans_) {
    text.append(&span == spans_.data() ? "\n" : ",\n").append(heads_[span.system]);
    text.append(",\"tid\":").append(std::to_string(span.thread));
    text.append(",\"ts\":").append(microseconds(span.start_nanoseconds));
    text.append(",\"dur\":").append(microseconds(span.nanoseconds)).append("}");
  }
  text += "\n]}\n";

  std::FILE* const file = std::fopen(path.c_str(), "wb");
  const bool written =
      file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const int cause = errno;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    return Error(path + ": cannot write the trace: " +
                 std::generic_category().message(written ? errno : cause));
  }
  *this = {};
  return {};
}

}  // namespace inlay::detail
