#pragma once

#include <gmock/gmock.h>
#include <httplib.h>
#include <inlay/inspect.hpp>
#include <nlohmann/json.hpp>

#include <future>

#include "io/town.hpp"

struct Reply {
  int status = 0;
  std::string text;

  nlohmann::json operator[](const char* key) const { return nlohmann::json::parse(text).at(key); }
};

inline std::uint16_t port_in(const std::string& address) {
  return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

/// A game, and a client that it goes on running for.
class Inspected : public testing::Test {
 protected:
  void start(inlay::InspectorOptions options = {}, const inlay::Schema& types = town::schema()) {
    options.schedule = &rules;
    options.print_url = false;
    inspector = *inlay::Inspector::start(world, types, options);
  }

  void frame() {
    if (!is_updating || !inspector->update() || !is_running) return;
    if (recorder) recorder->record().value();
    inspector->pause_on_error([&] { rules.run(world, 0.5F); });
  }

  Reply send(httplib::Request request, bool with_token = true) {
    const std::string& address = inspector->url();
    if (with_token)
      request.set_header("Authorization", "Bearer " + address.substr(address.find('=') + 1));
    auto answer = std::async(std::launch::async, [&] {
      httplib::Client client("127.0.0.1", port_in(address));
      client.set_read_timeout(60);
      const httplib::Result result = client.send(request);
      return result ? Reply{result->status, result->body} : Reply{};
    });
    while (answer.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) frame();
    return answer.get();
  }

  static httplib::Request request(const char* method, const std::string& path,
                                  const std::string& body = {},
                                  const httplib::Headers& headers = {}) {
    httplib::Request made;
    made.method = method;
    made.path = path;
    made.body = body;
    made.headers = headers;
    return made;
  }

  Reply get(const std::string& call) { return send(request("GET", "/api/" + call)); }
  Reply post(const std::string& call, const nlohmann::json& body = nlohmann::json::object()) {
    return send(request("POST", "/api/" + call, body.dump()));
  }
  std::uint64_t tick() const { return world.resource<inlay::Time>().tick; }

  /// Leaves the game paused, after this many more ticks.
  void step(int ticks = 1) {
    is_running = true;
    post("pause", {{"paused", true}});
    for (int i = 0; i < ticks; ++i) post("step");
  }

  /// Ends the recording, and returns the text of the world that it replays to.
  std::string replayed_text(const std::filesystem::path& file, inlay::Schedule fresh) {
    recorder->finish().value();
    inlay::World again;
    inlay::Playback replay =
        *inlay::Playback::start(again, town::schema(), *inlay::Recording::open(file),
                                [&](inlay::World& running) { fresh.run(running, 0.5F); });
    while (!replay.ended()) replay.step().value();
    return town::text_of(again);
  }

  /// For a test that needs more types than the town's. It outlives the inspector.
  inlay::Schema schema = town::make_schema();
  inlay::World world = town::make_world(20);
  inlay::Schedule rules = town::make_rules();
  const inlay::Entity hero = world.build("<b>hero</b>").with(Position{1, 2}).spawn();
  const std::string id = to_string(hero);
  /// Whether the game calls `update`, and whether ticks run, while a request is answered.
  bool is_updating = true;
  bool is_running = false;
  std::optional<inlay::Recorder> recorder;
  std::optional<inlay::Inspector> inspector;
};
