// A server's handling of requests: it decodes each, asks the game's rule whether to allow it, and
// queues the reply for the client. An allowed request's reply comes later, from the RequestTracker.
#pragma once

#include "net/client_session.hpp"
#include "net/request_tracker.hpp"

namespace inlay::detail {

class RequestHandler {
 public:
  RequestHandler(World& world, const NegotiatedProtocol& protocol)
      : rules(protocol.requests.size()), tracker(world, protocol), world_(world, "Server") {}

  /// Reads a request, after its first byte, and adds it to `arrivals` if it is allowed. Returns
  /// false if it is malformed. If the rule or decoding throws, the request is refused and that
  /// passes through.
  bool read(ClientSession& session, BitReader& in, Inputs& arrivals) {
    const std::uint64_t number = in.number(session.last_request + 1);
    const auto position = static_cast<std::size_t>(in.gamma(rules.size()));
    if (number == 0 || position == rules.size()) return false;
    // It was sent again after a reconnection. Its reply is on its way, or is yet to be given.
    if (number <= session.last_request) return true;
    if (!session.unanswered.empty() && number - *session.unanswered.begin() >= request_window)
      return false;

    const Declaration& type = session.replica.protocol.requests[position];
    Inputs one;
    const EventId id{session.peer, request_ids + number};
    const InputItem item{.act = InputItem::event,
                         .value = {},
                         .sender = session.peer,
                         .id = tracker.id_in_world(id)};
    const void* request = nullptr;
    FirstFailure failure;
    failure.attempt([&] { request = session.decode(type, in, one, item); });
    if (!in.ok() && !in.is_too_large() && in.refusal().empty()) return false;
    session.last_request = number;
    session.unanswered.insert(number);

    const auto& rule = rules[position];
    Reply verdict = refuse(in.is_too_large()    ? "it takes more than the limit of 1 MiB in memory"
                           : !in.ok()           ? in.refusal()
                           : request == nullptr ? "reading the " + type.shape().name() + " threw"
                           : rule ? "the server's rule for " + type.shape().name() + " threw"
                                  : "the server allows no " + type.shape().name());
    if (request != nullptr && rule)
      failure.attempt([&] { verdict = rule(*world_, request, session.peer); });
    if (verdict.granted) {
      tracker.track(id, position, one, request);
      arrivals.add(one);
    } else {
      queue_reply(session, {id, std::move(verdict)});
    }
    failure.rethrow();
    return true;
  }

  void queue_reply(ClientSession& session, RequestTracker::OutgoingReply outgoing) {
    auto& [id, reply, envelope] = outgoing;
    session.unanswered.erase(id.counter - request_ids);
    reply.request = id;
    reply.reason.resize(std::min(reply.reason.size(), largest_value));
    // A reply that no system gave has the origin UINT32_MAX.
    if (!envelope) envelope = Envelope{{UINT32_MAX, ++last_own_reply_}, id, tick_of(*world_)};
    session.replies.push_back({0, *envelope, {}});
    session.replica.protocol.events[0].codec.encode(&reply, session.replies.back().payload);
  }

  /// One for each of the protocol's requests. An empty one refuses all.
  std::vector<std::function<Reply(const World&, const void*, PeerId)>> rules;
  RequestTracker tracker;

 private:
  WorldRef world_;
  std::uint64_t last_own_reply_ = 0;
};

}  // namespace inlay::detail
