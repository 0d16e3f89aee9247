#include "common/inspection.hpp"

#include <inlay/inspect.hpp>

#include "common/cast.hpp"

namespace demo {

void add_inspect_options(app::Flags& flags, InspectOptions& options) {
  flags.add_integer("--inspect", options.port, 0, 65'535,
                    "Serve the inspector on this port, or with 0 on any. A headless run then keeps "
                    "real time, until it is interrupted or for --ticks");
  flags.add_switch("--read-only", options.read_only, "Let the inspector change nothing");
}

Inspection::Inspection([[maybe_unused]] inlay::World& world,
                       [[maybe_unused]] const inlay::Schema& schema,
                       [[maybe_unused]] inlay::Schedule* schedule, InspectOptions options) {
  if (options.port < 0) return;
#ifdef WITH_INSPECTOR
  const Cast* const cast = world.try_resource<Cast>();
  const auto inspector = std::make_shared<inlay::Inspector>(
      *inlay::Inspector::start(world, schema,
                               {.port = static_cast<std::uint16_t>(options.port),
                                .schedule = schedule,
                                .blueprints = cast ? &cast->blueprints : nullptr,
                                .read_only = options.read_only}));
  update_ = [inspector] { return inspector->update(); };
  run_ = [inspector](const std::function<void()>& tick) { return inspector->pause_on_error(tick); };
#else
  throw std::runtime_error("this build has no inspector, which needs libmicrohttpd and SQLite.");
#endif
}

}  // namespace demo
