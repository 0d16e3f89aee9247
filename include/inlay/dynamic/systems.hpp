// Systems and events by run-time types.
#pragma once

#include <inlay/core/commands.hpp>
#include <inlay/dynamic/values.hpp>
#include <inlay/reflect/by_name.hpp>
#include <inlay/reflect/schema.hpp>
#include <inlay/relation/relations.hpp>
#include <inlay/schedule/envelope.hpp>
#include <inlay/schedule/schedule.hpp>

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace inlay {
namespace detail {
struct DynamicSystem;
class SystemRun;
}  // namespace detail

namespace dynamic {

/// As Schema::define, for a type that can also be sent as an event. Snapshots and saves hold its
/// unread events, each of which takes an allocation. C++ types need only Schema::add.
Result<const Type*> define_event(Schema& schema, std::string_view name,
                                 const std::vector<FieldDefinition>& fields,
                                 std::string_view description = {});

/// World::send. Typed and dynamic systems share one queue for each type. Throws unless the type is
/// a TypeTraits::event.
Result<EventId> send(World& world, const Init& event, EventId cause = {});

/// All that a system touches, which is what a typed system says by its parameters. Systems that do
/// not conflict run side by side.
struct SystemAccess {
  /// The terms of each query.
  std::vector<std::vector<QueryTerm>> queries = {};
  std::vector<const Type*> reads_resources = {};
  /// It may read these too.
  std::vector<const Type*> writes_resources = {};
  std::vector<const Type*> reads_events = {};
  std::vector<const Type*> sends_events = {};
  /// As a `Commands&` parameter.
  bool commands = false;
  /// As a `const World&` parameter: it waits for every system that writes.
  bool reads_world = false;
  /// As a `World&` parameter: it runs alone.
  bool writes_world = false;
};

/// What a system is given. It is good only during that run, and on its thread. Each call throws
/// unless the system's SystemAccess declares what it uses.
class SystemContext {
 public:
  SystemContext(const SystemContext&) = delete;
  SystemContext& operator=(const SystemContext&) = delete;
  ~SystemContext() = default;

  /// By its position in SystemAccess::queries. A copy throws if it is used between runs.
  [[nodiscard]] const NamedQuery& query(std::size_t position) const;

  /// Throws if there is none.
  [[nodiscard]] ConstRef resource(const Type& type) const;
  [[nodiscard]] ConstRef try_resource(const Type& type) const;
  /// Throws if there is none. It marks the resource changed.
  [[nodiscard]] Ref edit_resource(const Type& type) const;

  /// Calls `callback(event, envelope)` for each event that this system has not read, in the order
  /// sent. If that throws, the later ones wait for the next call, as do those sent meanwhile.
  void read(const Type& type, const std::function<void(ConstRef, const Envelope&)>& callback) const;

  /// Systems that run later in the tick see the event at once.
  Result<EventId> send(const Init& event, EventId cause = {}) const;

  /// They are applied when the stage ends. See dynamic::spawn, set and remove.
  [[nodiscard]] Commands& commands() const;

  /// For the calls that read links and parents. It needs no declaration, because only a system that
  /// runs alone can change those.
  [[nodiscard]] Relations relations() const noexcept;

  /// Needs `reads_world` or `writes_world`.
  [[nodiscard]] const World& world() const;
  /// Needs `writes_world`.
  [[nodiscard]] World& edit_world() const;

 private:
  friend struct detail::DynamicSystem;
  SystemContext(const detail::DynamicSystem& system, const detail::SystemRun& run) noexcept
      : system_(system), run_(run) {}

  const detail::DynamicSystem& system_;
  const detail::SystemRun& run_;
};

/// Schedule::add. The schema must outlive the system. Throws if a term or a type in `access` is
/// wrong, or the name is empty or taken.
///
///     dynamic::add_system(schedule, "regenerate", {.queries = {{QueryTerm::write(mana)}}},
///                         [](const dynamic::SystemContext& context) {
///                           context.query(0).each_block(...);
///                         });
System add_system(Schedule& schedule, std::string_view name, const SystemAccess& access,
                  std::function<void(const SystemContext&)> body);

}  // namespace dynamic
}  // namespace inlay
