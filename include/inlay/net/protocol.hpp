#pragma once

#include <inlay/reflect/schema.hpp>
#include <inlay/schedule/event_tap.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <string>

namespace inlay {

namespace detail {

struct NegotiatedProtocol;
struct ProtocolDefinition;

/// The role in which a protocol declares a type.
enum class Traffic : unsigned char { component, event, request, input, resource };

/// Calls `hear(event, envelope)` for each event sent since the last call, even if a restore or a
/// load has undone it, and not for those that one has put back. If `hear` throws, the later events
/// wait for the next call.
using EventDrain =
    std::function<void(const std::function<void(const void*, const Envelope&)>& hear)>;

template <class T>
EventDrain tap_events(World& world) {
  const auto sent = std::make_shared<std::deque<std::pair<T, Envelope>>>();
  const auto listener = std::make_shared<QueueListener>(
      world, queue_kind<T>, QueueListener::Follows::sends,
      QueueListener::Hear([sent](const void* queue, std::size_t index, const Envelope& envelope) {
        sent->emplace_back(event_at<T>(queue, index), envelope);
      }));
  return [sent, listener](const auto& hear) {
    listener->catch_up();
    while (!sent->empty()) {
      const OnExit drop([&] { sent->pop_front(); });
      hear(&sent->front().first, sent->front().second);
    }
  };
}

}  // namespace detail

/// What a server and its clients send each other. Both must declare the same, in any order. Each
/// type is one of the schema's. All but components and resources need a default constructor. A
/// Server or a Client takes a copy.
///
///     inlay::Protocol protocol(schema, "space 1.0");
///     protocol.component<Position>().quantise("x", -4000, 4000, 0.05).interpolate();
///     protocol.resource<Score>();
///     protocol.event<Explosion>();        // from the server to clients
///     protocol.request<inlay::Create>();  // from a client to the server, which replies
///     protocol.input<Stick>();            // from a client to the server, in every tick
class Protocol {
 public:
  /// Sets how one type is sent. `field` is a path to one floating-point number, as in "at.x", or to
  /// all that are within a part, as in "at", or "" for the whole type. It sees through optionals
  /// and TypeBuilder::as, and "[]" stands for every element. A call throws if there is no such
  /// number. An Entry must not outlive its protocol.
  class Entry {
   public:
    /// Sends each number as the nearest multiple of `step` above `low`, in as few bits as the range
    /// needs, which may be up to 32. A value outside the range is sent whole, and so is one that
    /// would be outside it, or that its type would refuse, once rounded. Throws on a number in a
    /// map.
    Entry quantise(std::string_view field, double low, double high, double step) const;

    /// Has clients keep the component's recent values, for Client::smoothed. Throws if it has no
    /// floating-point number.
    Entry interpolate() const;

    /// Interpolates a field, such as an angle, the short way round a circle of this size. The
    /// result stays in the values' own range, if that starts at zero or is centred on it.
    Entry wrap(std::string_view field, double period) const;

    /// Sends the component only to the entity's owner: see Server::set_ownership. To every other
    /// client, the entity lacks it.
    Entry owner_only() const;

   private:
    friend class Protocol;
    Entry(detail::ProtocolDefinition& text, std::size_t position) noexcept
        : definition_(&text), position_(position) {}

    detail::ProtocolDefinition* definition_;
    std::size_t position_;
  };

  /// Peers whose names differ do not connect, so put the game's version in it. The schema must
  /// outlive the protocol's declarations.
  Protocol(const Schema& schema, std::string_view name);
  /// `other` may only be assigned to or destroyed.
  Protocol(Protocol&& other) noexcept;
  Protocol& operator=(Protocol&& other) noexcept;
  ~Protocol();

  // Each throws if the type is declared twice in one role. There may be 64 components.

  /// A component or a relation that clients are sent.
  template <class T>
  Entry component() {
    return add(detail::Traffic::component, detail::type_info<T>, nullptr);
  }

  /// Clients are also sent entities' names, or their parents. The order of children is not sent.
  void names();
  void hierarchy();

  /// A resource that every client is sent. A client's world has it while the server's does.
  template <class T>
  Entry resource() {
    return add(detail::Traffic::resource, detail::type_info<T>, nullptr);
  }

  /// An event that is sent on to clients, once and in order, even across a reconnection. If it has
  /// handles and the server has a visibility rule, only those that can see the first get it.
  template <class T>
  Entry event() {
    return add(detail::Traffic::event, detail::type_info<T>, &detail::tap_events<T>);
  }

  /// An event that clients may send to the server, which answers each with a Reply.
  template <class T>
  Entry request() {
    return add(detail::Traffic::request, detail::type_info<T>, nullptr, &detail::queue_kind<T>);
  }

  /// The one component that a client sets in each tick, on the entity that it controls.
  template <class T>
  Entry input() {
    return add(detail::Traffic::input, detail::type_info<T>, nullptr);
  }

 private:
  friend struct detail::NegotiatedProtocol;

  Entry add(detail::Traffic traffic, const detail::TypeInfo& type,
            detail::EventDrain (*tap)(World&), const detail::QueueKind* queue = nullptr);

  std::unique_ptr<detail::ProtocolDefinition> definition_;
};

}  // namespace inlay
