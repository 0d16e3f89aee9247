#include "inspect/router.hpp"

#include "inspect/calls.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/walk.hpp"
#include "sql/internal/refusal.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

/// How long a query may take, on a server's thread and on the game's.
constexpr double longest_query = 2;
constexpr double longest_stall = 0.25;
/// After this long, `series` answers with the points that it has.
constexpr std::chrono::milliseconds series_slice(150);

constexpr SqlOptions query_limits(double seconds) {
  return {.max_seconds = seconds, .max_bytes = 64 << 20, .max_rows = 1000};
}

thread_local bool has_met_converter = false;

void stop_at_converter() {
  has_met_converter = true;
  fail("a converter needs the game's thread.");
}

}  // namespace

template <class Work>
auto Router::read(Work work) {
  if (game_ == nullptr || game_->options.converters_on_any_thread) return work(longest_query);
  decltype(work(0.0)) result;
  has_met_converter = false;
  set_converter_hook(stop_at_converter);
  const std::exception_ptr thrown = attempt([&] { result = work(longest_query); });
  set_converter_hook(nullptr);
  // The flag decides, since `work` may have caught the hook's error.
  if (has_met_converter) {
    game_->run([&](World&) { result = work(longest_stall); });
  } else if (thrown) {
    std::rethrow_exception(thrown);
  }
  return result;
}

Answer Router::answer(bool is_post, const std::string& name, const Arguments& arguments) {
  if (game_ != nullptr) game_->note_request();
  Answer answer;
  const Result<void> ran =
      catching([&] { answer = is_post ? post(name, arguments) : get(name, arguments); });
  return ran ? answer : error_answer(400, ran.error().what());
}

Answer Router::get(const std::string& name, const Arguments& arguments) {
  if (name == "ping")
    return json_answer({{"since_update", game_ != nullptr ? game_->seconds_since_update() : 0}});
  if (name == "events" || name == "systems" || name == "blueprints" ||
      (game_ != nullptr && (name == "memory" || name == "dependents")))
    return json_answer(report(name, arguments));

  const std::optional<std::uint64_t> tick = arguments.optional_count("tick");
  if (name == "diff") {
    const std::lock_guard querying(side_mutexes_[WorldSource::querying]);
    const std::lock_guard browsing(side_mutexes_[WorldSource::browsing]);
    const WorldAtTick to = source_->open(tick, WorldSource::browsing);
    const WorldAtTick from = source_->open(arguments.optional_count("from"), WorldSource::querying);
    return json_answer(read([&](double) { return list_differences(from, to, arguments); }));
  }

  const std::lock_guard lock(side_mutexes_[WorldSource::browsing]);
  const WorldAtTick view = source_->open(tick, WorldSource::browsing);
  const std::pair<const char*, JsonDoc (*)(const WorldAtTick&, const Arguments&)> calls[] = {
      {"entities", list_entities}, {"entity", show_entity}, {"resources", list_resources},
      {"types", describe_types},   {"map", list_points},    {"pick", pick_point}};
  for (const auto& call : calls) {
    if (name == call.first)
      return json_answer(read([&](double) { return call.second(view, arguments); }));
  }
  if (name == "status") return json_answer(status(view));
  if (name == "dependents")
    return json_answer(list_dependents(view.world, view.schema, arguments.entity(view.world)));
  if (name == "memory") {
    JsonDoc memory = report_memory(view.world, view.schema);
    memory["tick"] = view.tick;
    return json_answer(std::move(memory));
  }
  if (name == "save") {
    return {read([&](double) { return *save_bytes(view.world, view.schema); }), 200,
            "application/octet-stream"};
  }
  return error_answer(404, "there is no such call, or it needs POST.");
}

/// What no kept state has. For a file, it is an empty list.
JsonDoc Router::report(const std::string& name, const Arguments& arguments) const {
  JsonDoc json = {{name, JsonDoc::array()}};
  if (game_ == nullptr) return json;
  if (name == "events") return game_->events.list(arguments);
  const InspectorOptions& options = game_->options;
  game_->run([&](World& world) {
    if (name == "memory") json = report_memory(world, game_->schema);
    if (name == "dependents") json = list_dependents(world, game_->schema, arguments.entity(world));
    if (name == "systems" && options.schedule != nullptr) json = report_systems(*options.schedule);
    if (name == "blueprints" && options.blueprints != nullptr)
      json[name] = options.blueprints->names();
    if (name != "blueprints") json["tick"] = game_->present_tick();
  });
  return json;
}

JsonDoc Router::status(const WorldAtTick& view) const {
  JsonDoc json = {{"tick", view.tick},           {"entities", view.world.size()},
                  {"live", game_ != nullptr},    {"paused", false},
                  {"read_only", is_read_only()}, {"history_every", 0},
                  {"ticks", JsonDoc::array()},   {"serials", JsonDoc::array()}};
  for (const auto [tick, serial] : source_->ticks()) {
    json["ticks"].push_back(tick);
    json["serials"].push_back(serial);
  }
  if (game_ != nullptr) json.update(game_->status());
  return json;
}

Answer Router::post(const std::string& name, const Arguments& arguments) {
  if (name == "sql") return json_answer(query(arguments));
  if (name == "series") return json_answer(series(arguments));
  if (is_read_only()) return error_answer(403, "this inspector is read-only.");
  JsonDoc answer = JsonDoc::object();
  if (is_edit(name)) {
    game_->edit(describe_edit(name, arguments), [&](World& world) {
      answer = apply_edit(name, arguments, world, game_->schema, game_->options.blueprints);
      return true;
    });
  } else if (name == "undo") {
    game_->undo(arguments.optional_count("id"));
  } else if (name == "redo") {
    game_->redo();
  } else if (name == "pause") {
    game_->pause(arguments.flag("paused"));
  } else if (name == "step") {
    game_->step();
  } else if (name == "restore") {
    game_->go_back(arguments.count("tick", UINT64_MAX));
  } else if (name == "system") {
    game_->switch_system(arguments.text("name"), arguments.flag("on"));
  } else if (name == "history") {
    game_->history_every =
        std::max(static_cast<std::uint32_t>(arguments.count("every", 1, UINT32_MAX)), 1U);
  } else {
    return error_answer(404, "there is no such call, or it needs GET.");
  }
  return json_answer(std::move(answer));
}

/// A statement is given to a kept state first. That refuses one that writes, before running any of
/// it, and then it runs on the game.
JsonDoc Router::query(const Arguments& arguments) {
  const std::string& statement = arguments.text("sql");
  const std::optional<std::uint64_t> tick = arguments.optional_count("tick");
  std::unique_lock lock(side_mutexes_[WorldSource::querying]);
  const WorldAtTick view = source_->open(tick, WorldSource::querying);
  JsonDoc answer;
  const Result<void> ran = catching([&] {
    answer = read([&](double seconds) {
      return json_rows(*Sql(view.world, view.schema).run(statement, {}, query_limits(seconds)),
                       view.tick);
    });
  });
  lock.unlock();
  if (ran) return answer;
  if (is_read_only() || !std::string_view(ran.error().what()).ends_with(write_refusal)) ran.value();
  if (tick) fail("a past tick can only be read. A statement that writes needs the present.");
  game_->edit("SQL " + shown(statement), [&](World& world) {
    const SqlRows rows = *Sql(world, game_->schema).run(statement, {}, query_limits(longest_stall));
    answer = json_rows(rows, game_->present_tick());
    return rows.changed != 0;
  });
  return answer;
}

JsonDoc Router::series(const Arguments& arguments) {
  const std::vector<std::string> wanted = arguments.list("ticks");
  const std::set<std::string> chosen(wanted.begin(), wanted.end());
  const std::lock_guard lock(side_mutexes_[WorldSource::querying]);
  const auto deadline = std::chrono::steady_clock::now() + series_slice;
  JsonDoc points = JsonDoc::array();
  const std::vector<KeptTick> kept = source_->ticks();
  for (auto at = kept.rbegin(); at != kept.rend(); ++at) {
    if (!chosen.empty() && !chosen.contains(std::to_string(at->tick))) continue;
    if (!points.empty() && std::chrono::steady_clock::now() > deadline)
      return {{"points", std::move(points)}, {"complete", false}};
    std::optional<WorldAtTick> view;
    // The state may have been forgotten meanwhile.
    if (!catching([&] { view.emplace(source_->open(at->tick, WorldSource::querying)); })) continue;
    points.push_back(read(
        [&](double seconds) { return sample_value(*view, arguments, query_limits(seconds)); }));
  }
  return {{"points", std::move(points)}, {"complete", true}};
}

}  // namespace inlay::detail
