// What a system's parameters declare when it is added, and what they are given when it runs.
#pragma once

#include <inlay/core/commands.hpp>
#include <inlay/schedule/detail/event_queue.hpp>
#include <inlay/schedule/time.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace inlay::detail {

/// One use of one type by a system. The schedule compares these to tell which systems may run side
/// by side.
struct Access {
  enum Space : unsigned char { components, resource, events };

  Space space = components;
  const TypeInfo* type = nullptr;
  bool writes = false;
  /// The terms of the query that the components are reached through. Two queries that no entity can
  /// match together do not conflict. Empty if the system may reach any entity.
  std::span<const TermInfo> filter;
};

/// A system's connection to one event queue, as a reader or as a writer.
struct Channel {
  const QueueKind* kind = nullptr;
  bool writes = false;
  /// In a schedule that counts no ticks, a reader has a queue of its own, which holds copies.
  class Inbox* inbox = nullptr;

  /// These three point into the world that the system is bound to.
  ColumnHead* column = nullptr;
  Queue* queue = nullptr;
  QueueRuntime* runtime = nullptr;

  /// A reader's position in the queue while its system runs. It is stored in the world afterwards.
  std::uint64_t position = 0;
  /// The index at which the reader's cursor was last found in the queue's log, which saves a
  /// search.
  std::size_t cursor = 0;

  /// A writer's fast path: an event with this id and cause continues the queue's last EventRun, so
  /// only its value needs to be appended. Zero forces the slow path.
  std::uint64_t expected_id = 0;
  EventId expected_cause;
};

/// One Local of a system.
struct LocalSlot {
  /// Its type, and how to build its first value.
  Part value;
  /// Tells it from the system's others, in saves too.
  std::string name;
  /// In the world that the system is bound to. Its resource is the value.
  ColumnHead* column = nullptr;
};

/// Everything that a system's parameters and conditions declare when it is added.
struct Requirements {
  /// Declares the accesses of a query's terms, and a change mark for each Added and Changed.
  void add_query(std::span<const TermInfo> terms);
  /// Returns the channel's index in `channels`. Equal channels are shared.
  std::size_t add_channel(const QueueKind& kind, bool writes);
  /// Returns its index in `locals`.
  std::size_t add_local(const Part& value);

  std::vector<Access> accesses;
  std::vector<Channel> channels;
  std::vector<LocalSlot> locals;
  /// The type of each Mark term.
  std::vector<const TypeInfo*> marks;
  /// Run on a world that is not const, before the system first runs in it.
  std::vector<void (*)(World&)> setups;
  /// Whether it takes `Commands&`, `const World&` and `World&`.
  bool commands = false;
  bool reads_world = false;
  bool writes_world = false;
};

/// What a system's arguments are made from each time it runs. The schedule keeps one for each
/// system, so a Query or an EventWriter can simply point to it.
struct SystemContext : SystemAccess {
  Storage* storage = nullptr;
  std::string_view name;
  Commands* commands = nullptr;
  std::span<Channel> channels;
  /// The first Local of the body or the condition that is being called.
  const LocalSlot* locals = nullptr;
  /// Stands in for the Time resource when the world is const, or the schedule counts no ticks.
  const Time* time = nullptr;
  /// The envelope of the system's next event, and the end of the range of ids reserved for this
  /// run.
  Envelope next;
  std::uint64_t end_id = 0;
  /// It takes `World&`.
  bool runs_alone = false;
  /// Runs its par_each and par_reduce.
  struct ParallelLoop* parallel_loop = nullptr;
};

/// Specialised for each type that a system can take, with:
/// - `static constexpr bool only_reads`: whether a run_if condition may take it;
/// - `void declare(Requirements&)`, called once;
/// - `fetch(SystemContext&)`, which gives the argument.
template <class P>
struct Parameter;

/// Inside a par_each, the calling thread's buffer for work that must wait, such as sending an
/// event. The buffers are run in entity order when the loop ends.
CommandQueue& buffered_actions();

[[noreturn]] void fail_in_system(const SystemContext& context, const std::string& what);

}  // namespace inlay::detail
