// Takes each message to its target's rank, and puts it in the target's Inbox.
//
// That is done before entities migrate, while the owner of each ghost is still known, and an Inbox
// then moves like any other component. A message to an entity that the sender's rank has neither
// itself nor as a ghost goes by way of the id's home: see Directory.
#pragma once

#include "mpi/directory.hpp"

namespace inlay::detail {

class Delivery {
 public:
  Delivery(World& world, Communicator& ranks, const Placement& placement);
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery();

  void add_type(const MessageType& type);
  /// Throws if add_message gave the schema a type that has not been added here.
  void require_all_types(const Schema& schema) const;

  /// Whether any has been sent since the last delivery.
  [[nodiscard]] bool has_waiting();
  void drop_waiting();
  void deliver();

 private:
  /// A message is this, and then its body.
  struct Header {
    GlobalId to;
    GlobalId from;
    std::uint64_t size = 0;
    /// A position in `types_`.
    std::uint32_t type = 0;
    int origin = 0;
  };

  struct Arrival {
    Header header;
    Entity target;
    /// Where its body is in `bodies_`.
    std::size_t body = 0;
    /// In the order of arrival.
    std::size_t number = 0;
  };

  /// Keeps the messages whose targets this rank owns, and calls `pass_on(to, bytes)` for the rest.
  template <class PassOn>
  void accept(std::string_view messages, PassOn pass_on);
  void fill_inboxes();

  World& world_;
  Communicator& ranks_;
  const Placement& placement_;
  std::vector<MessageType> types_;
  /// A frame schedule, so that its readers are no part of the world's state.
  Schedule readers_;
  Directory directory_;
  std::string waiting_;
  std::vector<Arrival> arrivals_;
  std::string bodies_;
};

}  // namespace inlay::detail
