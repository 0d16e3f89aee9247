#include <inlay/sql.hpp>

#include <cmath>
#include <cstdio>

#include "inspect/http.hpp"
#include "inspect/live.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr SqlOptions query_limits{.max_seconds = 2, .max_bytes = 64 << 20, .max_rows = 1000};
/// A statement that writes holds the game up, so it must have been this quick on a copy.
constexpr double longest_write = 0.25;

std::string json_cell(const Value& cell) {
  if (const auto* const text = cell.get_if<std::string>()) return json_string(*text);
  if (cell.is_null()) return "null";
  const bool is_exact =
      std::abs(cell.as<double>()) <= (cell.get_if<double>() != nullptr ? 1e308 : 0x1p53);
  return is_exact ? to_string(cell) : json_string(to_string(cell));
}

std::string json_rows(const SqlRows& result) {
  return json_object(
      {{"columns", json_list(result.columns, json_string)},
       {"rows", json_list(result.rows, [](const auto& row) { return json_list(row, json_cell); })},
       {"truncated", json_flag(result.truncated)},
       {"changed", std::to_string(result.changed)}});
}

std::optional<std::uint64_t> tick_in(const Arguments& arguments, const char* name = "tick") {
  return arguments.has(name) ? std::optional(arguments.count(name, 0)) : std::nullopt;
}

}  // namespace

class InspectorCore {
 public:
  static Result<std::unique_ptr<InspectorCore>> start(std::unique_ptr<SceneSource> source,
                                                      const InspectorOptions& options) {
    auto core = std::make_unique<InspectorCore>();
    core->game = source->game();
    core->source_ = std::move(source);
    core->read_only_ = options.read_only || core->game == nullptr;
    auto started = HttpServer::start(
        options.address, options.port,
        [own = core.get()](bool is_post, const std::string& name, const Arguments& arguments) {
          Answer answer;
          const Result<void> ran = catching(
              [&] { answer = is_post ? own->post(name, arguments) : own->get(name, arguments); });
          return ran ? answer : refusal(400, ran.error().what());
        });
    if (!started) return started.error();
    core->server = std::move(*started);
    if (options.print_url) {
      std::printf("inspector at %s\n", core->server->url.c_str());
      std::fflush(stdout);
    }
    return core;
  }

  ~InspectorCore() {
    if (game != nullptr) game->stop();
    server.reset();
  }

  LiveGame* game = nullptr;
  std::unique_ptr<HttpServer> server;

 private:
  Answer get(const std::string& name, const Arguments& arguments) {
    if (game != nullptr) {
      game->note_request();
      if (name == "events") return {game->recent_events()};
      if (name == "memory")
        return {game->run(false, [&](World& world) { return report_memory(world, game->schema); })};
      if (name == "systems")
        return {game->run(false, [&](World&) { return report_systems(game->options.schedule); })};
      if (name == "blueprints")
        return {
            game->run(false, [&](World&) { return blueprint_names(game->options.blueprints); })};
    }
    if (name == "events") return {json_object({{"events", "[]"}})};
    if (name == "systems") return {report_systems(nullptr)};
    if (name == "blueprints") return {blueprint_names(nullptr)};

    const std::lock_guard lock(scenes_);
    const Scene scene = source_->open(tick_in(arguments), 0);
    const std::pair<const char*, std::string (*)(const Scene&, const Arguments&)> reads[] = {
        {"entities", list_entities}, {"entity", show_entity}, {"resources", list_resources},
        {"types", describe_types},   {"map", list_points},    {"pick", pick_point}};
    for (const auto& [own, read] : reads) {
      if (name == own) return {read(scene, arguments)};
    }
    if (name == "status") return {status(scene)};
    if (name == "diff")
      return {differences(source_->open(tick_in(arguments, "from"), 1), scene, arguments)};
    if (name == "memory") return {report_memory(scene.world, scene.schema)};
    if (name == "save")
      return {*save_bytes(scene.world, scene.schema), 200, "application/octet-stream"};
    return refusal(404, "there is no such call, or it needs POST.");
  }

  Answer post(const std::string& name, const Arguments& arguments) {
    if (name == "sql") return query(arguments);
    if (read_only_) return refusal(403, "this inspector is read-only.");
    if (const Edit edit = find_edit(name)) {
      return {game->run(true, [&](World& world) {
        return edit(world, game->schema, game->options.blueprints, arguments);
      })};
    }
    if (name == "pause") {
      game->pause(arguments.flag("paused"));
    } else if (name == "step") {
      game->step();
    } else if (name == "restore") {
      game->go_back(arguments.count("tick", UINT64_MAX));
    } else if (name == "system") {
      game->switch_system(arguments.text("name"), arguments.flag("on"));
    } else if (name == "history") {
      game->history_every =
          std::max(static_cast<std::uint32_t>(arguments.count("every", 1, UINT32_MAX)), 1U);
    } else {
      return refusal(404, "there is no such call, or it needs GET.");
    }
    return {"{}"};
  }

  static std::string blueprint_names(const Blueprints* blueprints) {
    return json_object(
        {{"blueprints",
          blueprints != nullptr ? json_list(blueprints->names(), json_string) : "[]"}});
  }

  [[nodiscard]] std::string status(const Scene& scene) const {
    return json_object(
        {{"tick", std::to_string(scene.tick)},
         {"entities", std::to_string(scene.world.size())},
         {"live", json_flag(game != nullptr)},
         {"paused", json_flag(game != nullptr && game->paused)},
         {"read_only", json_flag(read_only_)},
         {"history_every", std::to_string(game != nullptr ? game->history_every.load() : 0)},
         {"ticks",
          json_list(source_->ticks(), [](std::uint64_t tick) { return std::to_string(tick); })}});
  }

  static std::string differences(const Scene& from, const Scene& to, const Arguments& arguments) {
    const auto limit = static_cast<std::size_t>(arguments.count("limit", 200, 10'000));
    const Differences found =
        *diff(from.world, from.schema, to.world, to.schema, {.max_differences = limit + 1});
    return json_object(
        {{"from", std::to_string(from.tick)},
         {"tick", std::to_string(to.tick)},
         {"truncated", json_flag(found.size() > limit)},
         {"differences", json_list(std::span(found).first(std::min(found.size(), limit)),
                                   [](const Difference& each) {
                                     return json_object({{"id", json_entity(each.entity)},
                                                         {"path", json_string(each.path)},
                                                         {"left", json_string(each.left)},
                                                         {"right", json_string(each.right)}});
                                   })}});
  }

  /// Each statement runs on a copy first. Only one that changed that goes on to the game.
  Answer query(const Arguments& arguments) {
    const std::string& statement = arguments.text("sql");
    const bool may_write = !read_only_ && !arguments.has("tick");
    if (game != nullptr) game->note_request();
    std::unique_lock lock(scenes_);
    const Scene scene = source_->open(tick_in(arguments), 0);
    Sql sql =
        may_write ? Sql(scene.world, scene.schema) : Sql(std::as_const(scene.world), scene.schema);
    const auto start = std::chrono::steady_clock::now();
    const SqlRows rows = *sql.run(statement, {}, query_limits);
    if (rows.changed == 0) return {json_rows(rows)};
    if (std::chrono::steady_clock::now() - start > std::chrono::duration<double>(longest_write)) {
      fail(
          "it would hold the game up for more than a quarter of a second. Change fewer rows at a "
          "time.");
    }
    lock.unlock();
    SqlOptions limits = query_limits;
    limits.max_seconds = 2 * longest_write;
    return {game->run(true, [&](World& world) {
      return json_rows(*Sql(world, game->schema).run(statement, {}, limits));
    })};
  }

  std::unique_ptr<SceneSource> source_;
  bool read_only_ = false;
  /// Guards the source, and the scenes that it has opened.
  std::mutex scenes_;
};

}  // namespace detail

Inspector::Inspector(std::unique_ptr<detail::InspectorCore> core) noexcept
    : core_(std::move(core)) {}
Inspector::Inspector(Inspector&& other) noexcept = default;
Inspector& Inspector::operator=(Inspector&& other) noexcept = default;
Inspector::~Inspector() = default;

Result<Inspector> Inspector::from(Result<std::unique_ptr<detail::InspectorCore>> core) {
  if (!core) return core.error();
  return Inspector(std::move(*core));
}

Result<Inspector> Inspector::start(World& world, const Schema& schema,
                                   const InspectorOptions& options) {
  return from(detail::InspectorCore::start(
      std::make_unique<detail::LiveGame>(world, schema, options), options));
}

Result<Inspector> Inspector::start(OpenedSave save, const InspectorOptions& options) {
  return from(detail::InspectorCore::start(detail::save_source(std::move(save)), options));
}

Result<Inspector> Inspector::start(Recording recording, const InspectorOptions& options) {
  return from(
      detail::InspectorCore::start(detail::recording_source(std::move(recording)), options));
}

bool Inspector::update() { return core_->game == nullptr || core_->game->update(); }

const std::string& Inspector::url() const noexcept { return core_->server->url; }

}  // namespace inlay
