#include <cstdio>

#include "inspect/file_source.hpp"
#include "inspect/http.hpp"
#include "inspect/router.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {

class InspectorCore {
 public:
  InspectorCore(std::unique_ptr<WorldSource> source, LiveGame* live)
      : game(live), router_(std::move(source), live) {}
  InspectorCore(const InspectorCore&) = delete;
  InspectorCore& operator=(const InspectorCore&) = delete;

  /// `live` is the source if that is a running game, and otherwise null.
  static Result<Inspector> start(std::unique_ptr<WorldSource> source, LiveGame* live,
                                 const InspectorOptions& options) {
    auto core = std::make_unique<InspectorCore>(std::move(source), live);
    auto started = HttpServer::start(options.address, options.port,
                                     std::bind_front(&Router::answer, &core->router_));
    if (!started) return started.error();
    core->server = std::move(*started);
    if (options.print_url) {
      std::printf("inspector at %s\n", core->server->url.c_str());
      std::fflush(stdout);
    }
    return Inspector(std::move(core));
  }

  ~InspectorCore() {
    if (game != nullptr) game->stop();
    server.reset();
  }

  LiveGame* game;
  std::unique_ptr<HttpServer> server;

 private:
  Router router_;
};

}  // namespace detail

Inspector::Inspector(std::unique_ptr<detail::InspectorCore> core) noexcept
    : core_(std::move(core)) {}
Inspector::Inspector(Inspector&& other) noexcept = default;
Inspector& Inspector::operator=(Inspector&& other) noexcept = default;
Inspector::~Inspector() = default;

Result<Inspector> Inspector::start(World& world, const Schema& schema,
                                   const InspectorOptions& options) {
  auto game = std::make_unique<detail::LiveGame>(world, schema, options);
  detail::LiveGame* const live = game.get();
  return detail::InspectorCore::start(std::move(game), live, options);
}

Result<Inspector> Inspector::start(OpenedSave save, const InspectorOptions& options) {
  return detail::InspectorCore::start(std::make_unique<detail::FileSource>(std::move(save)),
                                      nullptr, options);
}

Result<Inspector> Inspector::start(Recording recording, const InspectorOptions& options) {
  return detail::InspectorCore::start(std::make_unique<detail::FileSource>(std::move(recording)),
                                      nullptr, options);
}

bool Inspector::update() { return core_->game == nullptr || core_->game->update(); }

bool Inspector::pause_on_error(const std::function<void()>& tick) {
  detail::LiveGame* const game = core_->game;
  if (game == nullptr || game->options.read_only) return tick(), true;
  const std::exception_ptr thrown = detail::attempt(std::cref(tick));
  if (thrown) game->note_failure(thrown);
  return !thrown;
}

const std::string& Inspector::url() const noexcept { return core_->server->url; }

}  // namespace inlay
