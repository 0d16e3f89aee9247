#include <httplib.h>
#include <inlay/history.hpp>
#include <inlay/inspect.hpp>

#include <semaphore>
#include <thread>

#include "harness/catalog.hpp"
#include "swarm/game.hpp"

namespace bench {
namespace {

/// The page reads again every 0.4 seconds. The ticks here run flat out, so it goes by their count.
constexpr std::size_t ticks_per_refresh = 24;
constexpr std::size_t ticks_per_sample = 120;

/// Makes the requests of a page that shows the map and one entity.
class Page {
 public:
  Page(const std::string& address, inlay::Entity shown)
      : thread_([this, address, shown] { read(address, shown); }) {}

  void refresh() { due_.release(); }

  /// The game must go on answering until the last request is done.
  void close(inlay::Inspector& inspector) {
    closing_ = true;
    refresh();
    while (!closed_) inspector.update();
    thread_.join();
  }

 private:
  void read(const std::string& address, inlay::Entity shown) {
    httplib::Client client(address.substr(0, address.rfind('/')));
    client.set_bearer_token_auth(address.substr(address.find('=') + 1));
    const std::string calls[] = {"ping", "status", "entities?tree=true&limit=150",
                                 "entity?fields=true&id=" + to_string(shown), "map?field=Position"};
    for (due_.acquire(); !closing_; due_.acquire()) {
      for (const std::string& call : calls) {
        const httplib::Result answer = client.Get("/api/" + call);
        if (!answer || answer->status != 200) throw std::runtime_error(call + " failed");
      }
    }
    closed_ = true;
  }

  std::counting_semaphore<> due_{1};
  std::atomic<bool> closing_ = false;
  std::atomic<bool> closed_ = false;
  std::thread thread_;
};

enum class Watched { not_at_all, by_nobody, by_a_page };

template <Watched How>
void time_ticks(Trial& trial) {
  inlay::World world = swarm::new_game({static_cast<std::uint32_t>(trial.entities())});
  inlay::Schedule rules = swarm::make_rules();
  std::optional<inlay::Inspector> inspector;
  std::optional<Page> page;
  if (How != Watched::not_at_all) {
    inspector =
        *inlay::Inspector::start(world, swarm::schema(), {.schedule = &rules, .print_url = false});
  }
  if (How == Watched::by_a_page)
    page.emplace(inspector->url(), world.query<const swarm::Hive>().entities().front());

  // The first samples are a warm-up, in which the page connects and its history fills.
  const std::size_t warm_up = trial.quick() ? 0 : 20;
  for (std::size_t sample = 0; sample < warm_up + trial.samples(); ++sample) {
    for (std::size_t tick = 1; tick <= ticks_per_sample; ++tick) {
      trial.time([&] {
        if (!inspector || inspector->update()) swarm::tick(rules, world, swarm::autopilot(world));
      });
      if (page && tick % ticks_per_refresh == 0) page->refresh();
    }
    sample < warm_up ? trial.discard_sample()
                     : trial.end_sample(ticks_per_sample * trial.entities());
  }
  if (page) page->close(*inspector);
  trial.check(inlay::hash(world, swarm::schema()));
}

const Registration inspect_inlay([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"inspect-idle", "a tick of swarm, with an inspector that nobody is connected to",
        "ns per entity", "inlay", 100'000},
       {"inspect-open", "a tick of swarm, with the inspector's page open", "ns per entity", "inlay",
        100'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"inspect-idle", "inlay", time_ticks<Watched::by_nobody>},
                          {"inspect-idle", "no-inspector", time_ticks<Watched::not_at_all>},
                          {"inspect-open", "inlay", time_ticks<Watched::by_a_page>},
                          {"inspect-open", "no-inspector", time_ticks<Watched::not_at_all>}});
  catalog.targets.push_back({"inspect-idle", Goal::within, 1.01, {"no-inspector"}});
  catalog.targets.push_back({"inspect-open", Goal::within, 1.1, {"no-inspector"}});
});

}  // namespace
}  // namespace bench
