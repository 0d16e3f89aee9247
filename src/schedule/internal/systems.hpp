// Systems whose parameters are chosen at run time, for the modules above the kernel. A schedule
// orders them by the same rules as those that it reads off a function's signature.
#pragma once

#include <inlay/schedule/schedule.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/internal/queries.hpp"

namespace inlay::detail {

struct SystemDeclaration {
  struct Resource {
    const TypeInfo* type = nullptr;
    bool writes = false;
  };

  struct EventQueue {
    const QueueKind* kind = nullptr;
    bool writes = false;
  };

  /// Each is attached to the world for as long as the system runs.
  std::vector<std::shared_ptr<RuntimeQuery>> queries;
  std::vector<Resource> resources;
  /// No two read, or write, the same queue.
  std::vector<EventQueue> queues;
  bool commands = false;
  bool reads_world = false;
  bool writes_world = false;
};

/// One run of a system. The caller keeps to what that system declared.
class SystemRun {
 public:
  explicit SystemRun(SystemContext& context) noexcept : context_(context) {}

  [[nodiscard]] World& world() const noexcept;
  [[nodiscard]] Commands& commands() const noexcept;
  /// Null if there is none. If `writes`, it is marked as changed.
  [[nodiscard]] void* resource(const TypeInfo& type, bool writes) const;

  // `queue` is a position in SystemDeclaration::queues.

  /// It may move from `event`.
  EventId send(std::size_t queue, void* event, EventId cause) const;

  /// Calls `visit(event, envelope)` for each event that is unread when this call begins. An
  /// event counts as read once its visit has begun.
  template <class Visit>
  void read(std::size_t queue, Visit visit) const {
    Channel& channel = context_.channels[queue];
    const EventLog& log = channel.queue->log;
    const std::uint64_t end = log.first + channel.queue->values.size();
    while (channel.position < end) {
      const std::uint64_t position = channel.position++;
      visit(channel.kind->at(channel.queue->values, static_cast<std::size_t>(position - log.first)),
            envelope_at(log, position));
    }
  }

  /// Throws, in the name of the system.
  [[noreturn]] void fail(const std::string& what) const;

 private:
  SystemContext& context_;
};

System add_runtime_system(Schedule& schedule, std::string_view name, SystemDeclaration declaration,
                          Function<void(const SystemRun&)> body);

}  // namespace inlay::detail
