// A message goes to an entity by its id, on whichever rank that is. A system sends one as an event,
// and the next exchange puts it in its target's Inbox.
//
//     void hunt(inlay::EventWriter<Message<Bite>> bites) { bites.send({sheep, wolf, Bite{}}); }
//     void bleed(inlay::Query<const Inbox<Bite>> bitten);
#pragma once

#include <inlay/core/global_id.hpp>
#include <inlay/reflect/schema.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inlay::mpi {

template <class T>
struct Message {
  GlobalId to;
  /// The entity whose turn it is. This decides the order of delivery, so it cannot be null.
  GlobalId from;
  T body{};
};

/// A component that an entity has until a tick has run, if messages came for it. They are in the
/// order of their senders' ids, and each sender's are in the order sent. It is never empty.
template <class T>
struct Inbox {
  std::vector<Message<T>> messages;
  /// The tick that it is for.
  std::uint64_t tick = 0;
};

/// Adds Message<T> and Inbox<T> to a schema, as `name` followed by "Message" and by "Inbox".
template <class T>
void add_message(Schema& schema, std::string_view name) {
  schema.add<Message<T>>(std::string(name) + "Message").usage(Usage::event);
  schema.add<Inbox<T>>(std::string(name) + "Inbox");
}

}  // namespace inlay::mpi
