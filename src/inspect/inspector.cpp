#include <inlay/sql.hpp>

#include <cmath>
#include <cstdio>

#include "inspect/file_source.hpp"
#include "inspect/http.hpp"
#include "inspect/live.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr SqlOptions query_limits{.max_seconds = 2, .max_bytes = 64 << 20, .max_rows = 1000};
/// A statement that writes holds the game up, so it must have been this quick on a copy.
constexpr double longest_write = 0.25;

/// A number that JavaScript could not hold exactly, or that is not finite, is sent as text.
JsonDoc json_cell(const Value& cell) {
  if (const auto* const text = cell.get_if<std::string>()) return *text;
  if (cell.is_null()) return nullptr;
  const bool is_float = cell.get_if<double>() != nullptr;
  if (std::abs(cell.as<double>()) > (is_float ? 1e308 : 0x1p53)) return to_string(cell);
  return is_float ? JsonDoc(cell.as<double>()) : JsonDoc(cell.as<std::int64_t>());
}

Answer rows_answer(const SqlRows& result) {
  JsonDoc rows = JsonDoc::array();
  for (const std::vector<Value>& row : result.rows)
    std::transform(row.begin(), row.end(), std::back_inserter(rows.emplace_back(JsonDoc::array())),
                   json_cell);
  return json_answer({{"columns", result.columns},
                      {"rows", std::move(rows)},
                      {"truncated", result.truncated},
                      {"changed", result.changed}});
}

std::optional<std::uint64_t> tick_in(const Arguments& arguments, const char* name = "tick") {
  return arguments.has(name) ? std::optional(arguments.count(name, 0)) : std::nullopt;
}

}  // namespace

/// Routes each call of the API to the source of worlds, or to the running game.
class InspectorCore {
 public:
  /// `live` is the source if that is a running game, and otherwise null.
  static Result<Inspector> start(std::unique_ptr<WorldSource> source, LiveGame* live,
                                 const InspectorOptions& options) {
    auto core = std::make_unique<InspectorCore>();
    core->game = live;
    core->source_ = std::move(source);
    core->read_only_ = options.read_only || core->game == nullptr;
    auto started = HttpServer::start(
        options.address, options.port,
        [own = core.get()](bool is_post, const std::string& name, const Arguments& arguments) {
          Answer answer;
          const Result<void> ran = catching(
              [&] { answer = is_post ? own->post(name, arguments) : own->get(name, arguments); });
          return ran ? answer : error_answer(400, ran.error().what());
        });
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

  LiveGame* game = nullptr;
  std::unique_ptr<HttpServer> server;

 private:
  Answer get(const std::string& name, const Arguments& arguments) {
    if (game != nullptr) game->note_request();
    if (name == "events" || name == "systems" || name == "blueprints" ||
        (name == "memory" && game != nullptr))
      return json_answer(report(name));

    const std::lock_guard lock(source_mutex_);
    const WorldAtTick view = source_->open(tick_in(arguments), 0);
    const std::pair<const char*, JsonDoc (*)(const WorldAtTick&, const Arguments&)> reads[] = {
        {"entities", list_entities}, {"entity", show_entity}, {"resources", list_resources},
        {"types", describe_types},   {"map", list_points},    {"pick", pick_point}};
    for (const auto& [own, read] : reads) {
      if (name == own) return json_answer(read(view, arguments));
    }
    if (name == "status") return json_answer(status(view));
    if (name == "diff")
      return json_answer(
          differences(source_->open(tick_in(arguments, "from"), 1), view, arguments));
    if (name == "memory") return json_answer(report_memory(view.world, view.schema));
    if (name == "save")
      return {*save_bytes(view.world, view.schema), 200, "application/octet-stream"};
    return error_answer(404, "there is no such call, or it needs POST.");
  }

  /// What only a running game has. For a file, it is an empty list.
  [[nodiscard]] JsonDoc report(const std::string& name) const {
    JsonDoc json = {{name, JsonDoc::array()}};
    if (game == nullptr) return json;
    if (name == "events") return game->recent_events();
    const InspectorOptions& options = game->options;
    game->run(false, [&](World& world) {
      if (name == "memory") json = report_memory(world, game->schema);
      if (name == "systems" && options.schedule != nullptr)
        json = report_systems(*options.schedule);
      if (name == "blueprints" && options.blueprints != nullptr)
        json[name] = options.blueprints->names();
    });
    return json;
  }

  Answer post(const std::string& name, const Arguments& arguments) {
    if (name == "sql") return query(arguments);
    if (read_only_) return error_answer(403, "this inspector is read-only.");
    JsonDoc answer = JsonDoc::object();
    if (is_edit(name)) {
      game->run(true, [&](World& world) {
        answer = apply_edit(name, arguments, world, game->schema, game->options.blueprints);
      });
    } else if (name == "pause") {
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
      return error_answer(404, "there is no such call, or it needs GET.");
    }
    return json_answer(std::move(answer));
  }

  [[nodiscard]] JsonDoc status(const WorldAtTick& view) const {
    return {{"tick", view.tick},
            {"entities", view.world.size()},
            {"live", game != nullptr},
            {"paused", game != nullptr && game->paused},
            {"read_only", read_only_},
            {"history_every", game != nullptr ? game->history_every.load() : 0},
            {"ticks", source_->ticks()}};
  }

  static JsonDoc differences(const WorldAtTick& from, const WorldAtTick& to,
                             const Arguments& arguments) {
    const auto limit = static_cast<std::size_t>(arguments.count("limit", 200, 10'000));
    const Differences found =
        *diff(from.world, from.schema, to.world, to.schema, {.max_differences = limit + 1});
    JsonDoc list = JsonDoc::array();
    for (const Difference& each : std::span(found).first(std::min(found.size(), limit))) {
      list.push_back({{"id", json_entity(each.entity)},
                      {"path", each.path},
                      {"left", each.left},
                      {"right", each.right}});
    }
    return {{"from", from.tick},
            {"tick", to.tick},
            {"truncated", found.size() > limit},
            {"differences", std::move(list)}};
  }

  /// A statement runs on a copy of the world first. If it changed the copy, it runs on the game
  /// too.
  Answer query(const Arguments& arguments) {
    const std::string& statement = arguments.text("sql");
    const bool may_write = !read_only_ && !arguments.has("tick");
    if (game != nullptr) game->note_request();
    std::unique_lock lock(source_mutex_);
    const WorldAtTick view = source_->open(tick_in(arguments), 0);
    Sql sql =
        may_write ? Sql(view.world, view.schema) : Sql(std::as_const(view.world), view.schema);
    const auto start = std::chrono::steady_clock::now();
    SqlRows rows = *sql.run(statement, {}, query_limits);
    if (rows.changed == 0) return rows_answer(rows);
    if (std::chrono::steady_clock::now() - start > std::chrono::duration<double>(longest_write)) {
      fail(
          "it would hold the game up for more than a quarter of a second. Change fewer rows at a "
          "time.");
    }
    lock.unlock();
    SqlOptions limits = query_limits;
    limits.max_seconds = 2 * longest_write;
    game->run(true,
              [&](World& world) { rows = *Sql(world, game->schema).run(statement, {}, limits); });
    return rows_answer(rows);
  }

  std::unique_ptr<WorldSource> source_;
  bool read_only_ = false;
  /// Guards the source, and the worlds that it has opened.
  std::mutex source_mutex_;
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

const std::string& Inspector::url() const noexcept { return core_->server->url; }

}  // namespace inlay
