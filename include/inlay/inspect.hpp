// The inspect module: a page in the browser that shows and changes a running world. Link
// inlay::inspect. docs/inspector.md describes the page and its API.
#pragma once

#include <inlay/history.hpp>
#include <inlay/schedule/schedule.hpp>

#include <functional>
#include <memory>
#include <string>

namespace inlay {

namespace detail {
class InspectorCore;
}

struct InspectorOptions {
  /// Zero takes any that is free.
  std::uint16_t port = 0;
  /// The traffic is not encrypted, so think twice before leaving loopback.
  std::string address = "127.0.0.1";
  /// Its systems are shown, and can be switched. It must outlive the inspector.
  Schedule* schedule = nullptr;
  /// They can be spawned from the page. They must outlive the inspector.
  const Blueprints* blueprints = nullptr;
  /// Refuses every change, and pausing too.
  bool read_only = false;
  /// Whether the URL is printed on stdout, at once.
  bool print_url = true;
  /// While the page is open, a state is kept for scrubbing after this many ticks, within a budget
  /// that is counted as a Timeline's is. The states for undo, and those for redo, may each take a
  /// quarter of that as well.
  std::uint32_t history_every = 15;
  std::size_t history_bytes = std::size_t{256} << 20;
  /// Lets the server's threads call the converters that were given to TypeBuilder::as. Otherwise a
  /// request that needs one is answered inside `update`, and the game waits for it.
  bool converters_on_any_thread = false;
};

/// A web server, on threads of its own. They read snapshots, and the world itself is touched only
/// inside `update`. The constructors, destructors and converters of the game's types run only on
/// the game's thread. It follows a world that is moved. The schema must outlive it.
///
///     auto inspector = *inlay::Inspector::start(world, schema, {.schedule = &schedule});
///     while (playing) {
///       if (inspector.update()) schedule.run(world, dt);
///     }
class Inspector {
 public:
  /// Fails if the port is in use. Throws if the world already has an inspector.
  static Result<Inspector> start(World& world, const Schema& schema,
                                 const InspectorOptions& options = {});

  /// Each shows a file's contents, read-only, and needs no `update`. Of a recording, the page
  /// scrubs through the keyframes.
  static Result<Inspector> start(OpenedSave save, const InspectorOptions& options = {});
  static Result<Inspector> start(Recording recording, const InspectorOptions& options = {});

  /// `other` may only be assigned to or destroyed.
  Inspector(Inspector&& other) noexcept;
  Inspector& operator=(Inspector&& other) noexcept;
  /// Waits for requests that are being answered, for at most a few seconds.
  ~Inspector();

  /// Call it before each tick, and keep calling it while paused. It carries out what the page has
  /// asked for, and returns whether the tick should run. Each edit is passed to note_edit. Throws
  /// inside a loop, an observer or a system.
  bool update();

  /// Calls `tick`, and returns true. If that throws, it pauses the game, prints the message on
  /// stderr and returns false. The page then shows the message and the half-run tick, and offers to
  /// go back. A read-only inspector could not resume the game, so it lets the exception through.
  ///
  ///     if (inspector.update()) inspector.pause_on_error([&] { schedule.run(world, dt); });
  bool pause_on_error(const std::function<void()>& tick);

  /// As in "http://127.0.0.1:7777/?token=...". Whoever has it has the world.
  [[nodiscard]] const std::string& url() const noexcept;

 private:
  friend class detail::InspectorCore;
  explicit Inspector(std::unique_ptr<detail::InspectorCore> core) noexcept;

  std::unique_ptr<detail::InspectorCore> core_;
};

}  // namespace inlay
