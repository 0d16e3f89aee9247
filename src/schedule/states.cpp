#include "schedule/states.hpp"

#include <algorithm>
#include <cstring>

#include "schedule/binding.hpp"
#include "schedule/locals.hpp"

namespace inlay::detail {
namespace {

/// Empty for a null pointer.
std::optional<std::uint64_t> state_at(const void* value, const TypeInfo& type) noexcept {
  if (value == nullptr) return std::nullopt;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, value, type.size);
  return bytes;
}

void overwrite_state(Column& column, std::uint64_t bytes) noexcept {
  if (void* const place = edit_resource_in<void>(column)) {
    std::memcpy(place, &bytes, column.type.size);
  }
}

void put_state(Column& column, std::uint64_t bytes) {
  if (column.resource != nullptr) return overwrite_state(column, bytes);
  auto build = [&](void* place) { std::memcpy(place, &bytes, column.type.size); };
  put_resource(column.state, part_calling(column.type, build), "run");
}

[[noreturn]] void fail_no_state(const std::string& user, const TypeInfo& type) {
  fail(user + " depends on the state " + std::string(type.name) +
       ", but the world has no such resource. Call add_state on the schedule.");
}

/// Counts every request as read, and returns the last.
std::optional<std::uint64_t> take_request(World& world, StateRecord& record) {
  if (!record.first) return std::nullopt;
  prepare_channels(world, record.reader, tick_of(world));
  if (!skip_events(record.reader)) return std::nullopt;
  const Channel& requests = record.reader.requirements.channels.front();
  const EventBuffer& values = requests.queue->values;
  std::uint64_t newest = 0;
  std::memcpy(&newest, requests.kind->at(values, values.size() - 1), requests.kind->element->size);
  return newest;
}

bool is_driven(const State& state, const TypeInfo& type) noexcept {
  return std::ranges::any_of(state.columns, [&](const auto& column) {
    return column->type.role == TypeRole::system_local && column->resource != nullptr &&
           column->type.subject.ends_with(driver_suffix) &&
           same_type(value_type_of_local(column->type), type);
  });
}

void destroy_entities_of(World& world, ColumnView column, std::uint64_t state) {
  for (const Entity entity : column.entities()) {
    if (state_at(column.find(entity), column.type()) == state) world.destroy(entity);
  }
}

}  // namespace

bool change_state(State& state, StateRecord& record, const RunTransition& run) {
  require_unlocked(state, "run");
  World& world = *state.owner;
  const TypeInfo& type = *record.type;
  const bool drives = record.first.has_value();
  Column& current = column_for(state, type);
  Column& entered = local_column(state, type, record.entered_key, record.reader.of_frame);
  if (current.resource == nullptr && drives) put_state(current, *record.first);
  // A frame may come before the first tick.
  if (current.resource == nullptr && !record.reader.of_frame) {
    fail_no_state("run: a system's on_enter or on_exit", type);
  }

  // A command may restore or load the world, which then says for itself what has been entered. So
  // each half of a change ends by looking at `entered` again.
  const std::optional<std::uint64_t> old = state_at(entered.resource, type);
  std::optional<std::uint64_t> next = state_at(current.resource, type);
  if (!old) {
    if (!next) return false;
    run({&record, *next, true});
    if (entered.resource == nullptr) put_state(entered, *next);
    return true;
  }

  if (const auto requested = take_request(world, record)) next = requested;
  if (next == old) return false;
  const auto is_unchanged = [&] { return state_at(entered.resource, type) == old; };
  {
    // Exit systems see the old state. If one throws, the resource keeps the request.
    if (drives) overwrite_state(current, *old);
    const OnExit move_on([&] {
      if (drives && is_unchanged()) overwrite_state(current, *next);
    });
    run({&record, *old, false});
    if (!is_unchanged()) return true;
    if (drives || !is_driven(state, type))
      destroy_entities_of(*state.owner, ColumnView(current), *old);
  }
  remove_resource(state, entered.type);
  change_state(state, record, run);
  return true;
}

Body state_condition(std::span<const StateValue> states, Requirements& requirements) {
  const TypeInfo* const type = states.front().type;
  requirements.accesses.push_back({Access::resource, type, false, {}});
  return Body([type, wanted = std::vector(states.begin(), states.end())](SystemContext& context) {
    const auto current = state_at(find_column(*context.storage, *type).resource, *type);
    if (current) return std::ranges::count(wanted, *current, &StateValue::bytes) != 0;
    // Only a tick has no stand-in for Time. Drawing may come before the first tick.
    if (context.time != nullptr) return false;
    fail_no_state("run: \"" + std::string(context.name) + '"', *type);
  });
}

}  // namespace inlay::detail
