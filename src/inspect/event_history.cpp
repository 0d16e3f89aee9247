#include "inspect/event_history.hpp"

#include <algorithm>
#include <set>

#include "io/internal/tables.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t most_of_a_type = 1000;
constexpr std::size_t most_of_a_type_in_a_tick = 32;
constexpr std::size_t most_causes = 8;
constexpr std::size_t longest_value = 300;

std::string id_text(EventId id) {
  return std::to_string(id.origin) + ':' + std::to_string(id.counter);
}
JsonDoc json_id(EventId id) { return id ? JsonDoc(id_text(id)) : JsonDoc(); }

/// The events that one queue has gained in this tick, by their positions in its log.
struct NewEvents {
  std::string type;
  const Shape& list;
  const void* values;
  const EventLog& log;

  [[nodiscard]] std::uint64_t end() const { return log.first + length_of(list, values); }
  [[nodiscard]] std::uint64_t end_of_kept() const {
    return std::min(end(), log.settled + most_of_a_type_in_a_tick);
  }

  /// Those that are kept: the first few, and any others that are among `causes`.
  [[nodiscard]] std::vector<std::uint64_t> kept(const std::set<EventId>& causes) const {
    std::vector<std::uint64_t> positions;
    for (std::uint64_t at = log.settled; at < end_of_kept(); ++at) positions.push_back(at);
    for (std::size_t i = 0; end_of_kept() != end() && !causes.empty() && i < log.runs.size(); ++i) {
      const auto& [start, first] = log.runs[i];
      const std::uint64_t length =
          (i + 1 < log.runs.size() ? log.runs[i + 1].position : end()) - start;
      const EventId limit{first.id.origin, first.id.counter + length};
      for (auto id = causes.lower_bound(first.id); id != causes.end() && *id < limit; ++id) {
        const std::uint64_t at = start + (id->counter - first.id.counter);
        if (at >= end_of_kept()) positions.push_back(at);
      }
    }
    return positions;
  }

  [[nodiscard]] std::string text(std::uint64_t position) const {
    std::string whole;
    const Result<void> printed = catching([&] {
      whole = text_of(inner_of(list),
                      element_of(list, values, static_cast<std::size_t>(position - log.first)));
    });
    if (!printed) return printed.error().what();
    return whole.size() > longest_value ? whole.substr(0, longest_value) + "..." : whole;
  }
};

std::vector<NewEvents> new_events(const World& world, const Schema& schema) {
  std::vector<NewEvents> queues;
  for (const ColumnView column : all_columns(world)) {
    if (!is_queue(column.type()) || column.resource() == nullptr) continue;
    const auto [subject, role] = registry_of(schema).identify(column.type());
    if (subject == nullptr) continue;
    const Shape& queue = *auxiliary_of(*subject, role);
    const Field& field = events_field(queue);
    queues.push_back(
        {role == StorageRole::events ? subject->name() : TableKey{subject->name(), role, {}}.name(),
         shape_of(*field.type), field_of(field, column.resource()),
         log_in(queue, column.resource())});
  }
  return queues;
}

}  // namespace

void EventHistory::add_tick(const World& world, const Schema& schema, std::uint64_t serial) {
  const std::vector<NewEvents> queues = new_events(world, schema);
  std::set<EventId> causes;
  for (const NewEvents& queue : queues) {
    for (std::uint64_t at = queue.log.settled; at < queue.end_of_kept(); ++at) {
      if (const EventId cause = envelope_at(queue.log, at).cause) causes.insert(cause);
    }
  }
  std::vector<Entry> found;
  for (const NewEvents& queue : queues) {
    const std::vector<std::uint64_t> kept = queue.kept(causes);
    for (const std::uint64_t at : kept) {
      found.push_back({.event = std::make_shared<const Event>(
                           Event{envelope_at(queue.log, at), queue.type, queue.text(at)}),
                       .serial = serial});
    }
    if (!kept.empty())
      found.back().left_out =
          static_cast<std::size_t>(queue.end() - queue.log.settled) - kept.size();
  }
  // A cause is sent before its effect, so has the lower id.
  std::ranges::sort(found, {}, [](const Entry& entry) { return entry.event->envelope.id; });
  const std::lock_guard lock(mutex_);
  for (Entry& entry : found) add(std::move(entry));
}

void EventHistory::add(Entry entry) {
  const Event& event = *entry.event;
  if (const auto cause = entries_.find(event.envelope.cause); cause != entries_.end()) {
    entry.causes = cause->second.causes;
    entry.causes.insert(entry.causes.begin(), cause->second.event);
    entry.causes.resize(std::min(entry.causes.size(), most_causes));
  }
  if (!entries_.try_emplace(event.envelope.id, std::move(entry)).second) return;
  std::deque<EventId>& ids = by_type_[event.type];
  ids.push_back(event.envelope.id);
  if (ids.size() <= most_of_a_type) return;
  entries_.erase(ids.front());
  ids.pop_front();
}

void EventHistory::forget_from(std::uint64_t tick, std::uint64_t serial) {
  const std::lock_guard lock(mutex_);
  for (auto& [type, ids] : by_type_) {
    for (; !ids.empty(); ids.pop_back()) {
      const auto last = entries_.find(ids.back());
      if (last->second.event->envelope.tick < tick && last->second.serial < serial) break;
      entries_.erase(last);
    }
  }
}

JsonDoc EventHistory::json_event(const Event& event) {
  return {{"id", json_id(event.envelope.id)},
          {"cause", json_id(event.envelope.cause)},
          {"tick", event.envelope.tick},
          {"sender", event.envelope.sender},
          {"type", event.type},
          {"value", event.value}};
}

JsonDoc EventHistory::list(const Arguments& arguments) const {
  const std::uint64_t before = arguments.count("tick", UINT64_MAX);
  const std::vector<std::string> hidden = arguments.list("without");
  const std::string search(trimmed(arguments.text_or("search", "")));
  const std::string wanted = arguments.text_or("event", "");

  // The game's thread waits for the lock, so all else is done on a copy.
  std::vector<Entry> entries;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, entry] : entries_) {
      if (entry.event->envelope.tick < before) entries.push_back(entry);
    }
  }
  std::map<std::string, std::pair<std::size_t, std::size_t>> counts;
  for (const Entry& entry : entries) {
    ++counts[entry.event->type].first;
    counts[entry.event->type].second += entry.left_out;
  }
  JsonDoc types = JsonDoc::array();
  for (const auto& [name, count] : counts)
    types.push_back({{"name", name}, {"kept", count.first}, {"left_out", count.second}});

  const auto is_wanted = [&](const auto& event) { return id_text(event->envelope.id) == wanted; };
  std::erase_if(entries, [&](const Entry& entry) {
    const Event& event = *entry.event;
    if (!wanted.empty())
      return !is_wanted(entry.event) && std::ranges::none_of(entry.causes, is_wanted);
    return std::ranges::count(hidden, event.type) != 0 ||
           !contains_ignoring_case(event.type + ' ' + event.value, search);
  });
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::pair(entry.event->envelope.tick, entry.event->envelope.id);
  });

  const std::size_t end =
      entries.size() -
      std::min<std::size_t>(arguments.count("offset", 0, UINT32_MAX), entries.size());
  JsonDoc events = JsonDoc::array();
  for (std::size_t i = end - std::min<std::size_t>(arguments.count("limit", 300, 10'000), end);
       i < end; ++i) {
    JsonDoc& causes = events.emplace_back(json_event(*entries[i].event))["causes"] =
        JsonDoc::array();
    for (const auto& cause : entries[i].causes) causes.push_back(json_event(*cause));
  }
  return {{"events", std::move(events)}, {"total", entries.size()}, {"types", std::move(types)}};
}

}  // namespace inlay::detail
