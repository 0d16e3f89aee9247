// What a system's parameters declare, and what they are given when it runs.
#pragma once

#include <inlay/core/commands.hpp>
#include <inlay/schedule/detail/event_queue.hpp>
#include <inlay/schedule/time.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace inlay::detail {

/// One use of one type.
struct Access {
  enum Space : unsigned char { components, resource, events };

  Space space = components;
  const TypeInfo* type = nullptr;
  bool writes = false;
  /// The terms that every component used belongs to a match of. Empty if it may be any.
  std::span<const TermInfo> filter;
};

/// A system's end of one event queue.
struct Channel {
  const QueueKind* kind = nullptr;
  bool writes = false;

  ColumnHead* column = nullptr;
  EventLog* log = nullptr;
  /// The Queue that `log` starts.
  void* events = nullptr;
  Port* port = nullptr;

  /// A reader's place while its system runs, and where in the log's cursors that was last found.
  std::uint64_t position = 0;
  std::size_t cursor = 0;

  /// A writer whose next event has this id and cause needs no new envelope.
  std::uint64_t expected_id = 0;
  EventId expected_cause;
};

struct Needs {
  /// Takes the query's terms, and its Added and Changed.
  void add_query(std::span<const TermInfo> terms);
  /// Returns its position in `channels`.
  std::size_t add_channel(const QueueKind& kind, bool writes);

  std::vector<Access> accesses;
  std::vector<Channel> channels;
  /// The type of each Mark term.
  std::vector<const TypeInfo*> marks;
  /// Run on a world that is not const, before the system first runs in it.
  std::vector<void (*)(World&)> setups;
  bool commands = false;
  bool reads_world = false;
  bool writes_world = false;
};

struct SystemContext : SystemAccess {
  Storage* storage = nullptr;
  std::string_view name;
  Commands* commands = nullptr;
  std::span<Channel> channels;
  /// Stands in for the resource when the world is const.
  const Time* time = nullptr;
  /// The envelope of its next event, and the end of its range of ids.
  Envelope next;
  std::uint64_t end_id = 0;
  bool runs_alone = false;
  struct Splitter* splitter = nullptr;
};

/// Specialised for each type that a system can take, with:
/// - `static constexpr bool only_reads`: whether a run_if condition may take it;
/// - `void declare(Needs&)`, called once;
/// - `fetch(SystemContext&)`, which gives the argument.
template <class P>
struct Parameter;

/// The queue of the part of a par_each that this thread is running. Its commands are run, in entity
/// order, when the loop ends.
CommandQueue& buffered_actions();

[[noreturn]] void fail_in_system(const SystemContext& context, const std::string& what);

}  // namespace inlay::detail
