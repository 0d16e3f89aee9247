#include "net/request_tracker.hpp"

#include "history/internal/inputs.hpp"
#include "io/internal/binary_values.hpp"
#include "reflect/internal/auxiliary.hpp"

namespace inlay::detail {
namespace {

constexpr const char* removed_by_restore = "the server restored or loaded its world before it ran";

std::string encoded_request(const Declaration& type, const void* value) {
  std::string bytes;
  encode_value(type.shape(), value, bytes);
  return bytes;
}

}  // namespace

RequestTracker::RequestTracker(World& world, const NegotiatedProtocol& protocol)
    : world_(world, "Server"),
      protocol_(protocol),
      drain_replies_(protocol.events[0].tap(world)),
      hook_(world,
            {LifecycleEvent::tick_beginning, LifecycleEvent::tick_ended,
             LifecycleEvent::world_resetting, LifecycleEvent::world_reset,
             LifecycleEvent::rerun_ended},
            [this](const LifecycleEvent& event) { notify(event); }) {
  for (const Declaration& type : protocol.requests) {
    const auto hear = [this](const void* queue, std::size_t index, const Envelope& envelope) {
      const auto found = pending_.find(envelope.id);
      if (found == pending_.end()) return;
      Pending& request = found->second;
      request.applied = true;
      request.position = static_cast<const EventLog*>(queue)->first + index;
      request.readers_done = 0;
    };
    listeners_.emplace_back(world, *type.queue, QueueListener::Follows::sends,
                            QueueListener::Hear(hear));
  }
  search_queues();
}

EventId RequestTracker::id_in_world(EventId id) const {
  // No client ever sends enough requests to reach such a number.
  while (foreign_.contains(id)) id.counter += std::uint64_t{1} << 48;
  return id;
}

void RequestTracker::track(EventId id, std::size_t type, const Inputs& input, const void* value) {
  pending_.emplace(
      id_in_world(id),
      Pending{id, type, encoded_request(protocol_.requests[type], value), last_value(input)});
}

void RequestTracker::forget(PeerId peer) {
  pending_.erase(pending_.lower_bound({peer, 0}), pending_.upper_bound({peer, UINT64_MAX}));
}

const EventLog* RequestTracker::log_of(std::size_t type) const {
  return static_cast<const EventLog*>(
      find_column(*world_, protocol_.requests[type].queue->queue).resource());
}

std::size_t RequestTracker::count_readers_done(const Pending& request) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      log_of(request.type)->cursors,
      [&](const EventCursor& cursor) { return cursor.position > request.position; }));
}

Reply RequestTracker::refuse_unread(const Pending& request) const {
  return refuse("no system reads " + protocol_.requests[request.type].shape().name());
}

void RequestTracker::catch_up() {
  for (QueueListener& listener : listeners_) listener.catch_up();
  drain_replies_([&](const void* event, const Envelope& envelope) {
    const auto found = pending_.find(as<Reply>(event).request);
    if (found == pending_.end()) return;
    Pending& request = found->second;
    if (request.reply && !std::exchange(request.reply_is_undone, false)) return;
    OutgoingReply answer{request.id, as<Reply>(event), envelope};
    if (envelope.cause == found->first) answer.envelope->cause = request.id;
    if (!request.reply) {
      request.reply = replies_.size();
      replies_.emplace_back();
    }
    replies_[*request.reply] = std::move(answer);
  });
}

/// The queues may or may not have dropped this tick's events yet.
void RequestTracker::end_tick() {
  has_ticked_ = true;
  catch_up();
  for (auto& [id, request] : pending_) {
    if (!request.position) continue;
    request.readers_done = count_readers_done(request);
    if (request.readers_done < log_of(request.type)->cursors.size()) continue;
    request.position.reset();
    request.fallback = request.readers_done == 0 ? refuse_unread(request)
                       : request.read_in_failed_tick
                           ? refuse("a system threw in the tick that read it")
                           : grant();
  }
}

void RequestTracker::look_for_failed_tick() {
  if (is_in_system(*world_)) return;
  catch_up();
  for (auto& [id, request] : pending_) {
    if (request.position && count_readers_done(request) > request.readers_done)
      request.read_in_failed_tick = true;
  }
}

/// Finds the requests again, in queues that a restore or a load has replaced.
void RequestTracker::search_queues() {
  foreign_.clear();
  for (auto& [id, request] : pending_) {
    request.position.reset();
    request.reply_is_undone = request.reply.has_value();
  }
  for (std::size_t type = 0; type < protocol_.requests.size(); ++type) {
    const EventLog* const log = log_of(type);
    if (log == nullptr) continue;
    const Declaration& declaration = protocol_.requests[type];
    const Field& field = events_field(*auxiliary_of(declaration.shape(), StorageRole::events));
    for (std::size_t i = 0; i < length_of(shape_of(*field.type), field_of(field, log)); ++i) {
      const EventId id = envelope_at(*log, log->first + i).id;
      if (id.counter < request_ids) continue;
      const auto found = pending_.find(id);
      const void* const value = element_of(shape_of(*field.type), field_of(field, log), i);
      if (found == pending_.end() || found->second.type != type ||
          found->second.bytes != encoded_request(declaration, value)) {
        foreign_.insert(id);
        continue;
      }
      Pending& request = found->second;
      request.position = log->first + i;
      request.readers_done = count_readers_done(request);
      request.fallback.reset();
    }
  }
  for (auto& [id, request] : pending_) {
    if (!request.position || request.readers_done == 0) request.read_in_failed_tick = false;
  }
  // A pending request whose id now belongs to another is answered at once, so that it cannot be
  // given the other's reply.
  for (const EventId id : foreign_) {
    const auto lost = pending_.extract(id);
    if (!lost || lost.mapped().reply) continue;
    replies_.push_back(
        {lost.mapped().id, lost.mapped().fallback.value_or(refuse(removed_by_restore))});
  }
}

void RequestTracker::notify(const LifecycleEvent& event) {
  if (event.kind == LifecycleEvent::tick_ended) return end_tick();
  if (event.kind == LifecycleEvent::world_reset) return search_queues();
  look_for_failed_tick();
}

/// The reply to a request that no system has answered. Empty while the request may yet run.
std::optional<Reply> RequestTracker::default_reply(const Pending& request) const {
  if (request.position) {
    // In a world that runs no schedule, no tick will end.
    if (has_ticked_ || !log_of(request.type)->cursors.empty()) return std::nullopt;
    return refuse_unread(request);
  }
  if (request.fallback) return request.fallback;
  if (request.applied) return refuse(removed_by_restore);
  if (request.input.expired()) return refuse("the server did not apply it");
  return std::nullopt;
}

std::vector<RequestTracker::OutgoingReply> RequestTracker::take_replies() {
  look_for_failed_tick();
  catch_up();
  std::erase_if(pending_, [&](const auto& entry) {
    const Pending& request = entry.second;
    if (request.reply) return true;
    std::optional<Reply> reply = default_reply(request);
    if (reply) replies_.push_back({request.id, std::move(*reply)});
    return reply.has_value();
  });
  return std::exchange(replies_, {});
}

}  // namespace inlay::detail
