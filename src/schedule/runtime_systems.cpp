#include <inlay/schedule/events.hpp>

#include "core/internal/columns.hpp"
#include "schedule/internal/systems.hpp"
#include "schedule/runner.hpp"

namespace inlay::detail {

World& SystemRun::world() const noexcept { return *context_.storage->owner; }

Commands& SystemRun::commands() const noexcept { return *context_.commands; }

void* SystemRun::resource(const TypeInfo& type, bool writes) const {
  // Only a system that does not write Time is given a stand-in.
  if (context_.time != nullptr && same_type(type, type_info<Time>)) {
    return const_cast<Time*>(context_.time);
  }
  const ColumnView column = find_column(world(), type);
  return writes ? column.edit_resource() : column.resource();
}

EventId SystemRun::send(std::size_t queue, void* event, EventId cause) const {
  Channel& channel = context_.channels[queue];
  const Envelope envelope = take_envelope(context_, channel, cause);
  append_erased(*channel.kind, *channel.queue, *channel.runtime, event, envelope);
  return envelope.id;
}

void SystemRun::fail(const std::string& what) const { fail_in_system(context_, what); }

System add_runtime_system(Schedule& schedule, std::string_view name, SystemDeclaration declaration,
                          Function<void(const SystemRun&)> body) {
  // The needs point into the declaration, so the body keeps that where it is.
  auto kept = std::make_unique<const SystemDeclaration>(std::move(declaration));
  Requirements requirements;
  for (const auto& query : kept->queries) requirements.add_query(query->terms());
  for (const auto& [type, writes] : kept->resources) {
    requirements.accesses.push_back({Access::resource, type, writes, {}});
  }
  for (const auto& [kind, writes] : kept->queues) requirements.add_channel(*kind, writes);
  requirements.commands = kept->commands;
  requirements.reads_world = kept->reads_world;
  requirements.writes_world = kept->writes_world;

  Body run([declared = std::move(kept), call = std::move(body)](SystemContext& context) {
    const SystemRun own(context);
    for (const auto& query : declared->queries) query->attach(own.world(), &context);
    const OnExit detach([&] {
      for (const auto& query : declared->queries) query->detach();
    });
    call(own);
    return true;
  });
  runner_of(schedule).add(name, std::move(run), std::move(requirements));
  return schedule.system(name);
}

}  // namespace inlay::detail
