#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>

#include "common/controls.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "economy/assignments.hpp"
#include "economy/chart.hpp"
#include "economy/economy.hpp"
#include "economy/options.hpp"
#include "economy/series.hpp"

namespace {

using economy::Options;
using Seconds = std::chrono::duration<double>;

auto now() { return std::chrono::steady_clock::now(); }

constexpr float frame_seconds = 1.F / 60;

/// The world is loaded before the session starts, so that a recording has the new seed and
/// parameters.
demo::SessionOptions without_load(demo::SessionOptions options) {
  options.load.clear();
  return options;
}

void save_graph(const inlay::Schedule& rules, const std::string& path) {
  std::ofstream file(path);
  if (!(file << rules.graph() << std::flush)) {
    throw std::runtime_error("cannot write '" + path + "': " + std::strerror(errno));
  }
}

class Simulation {
 public:
  explicit Simulation(const Options& options)
      : options_(options),
        world_(economy::first_world(options)),
        rules_(economy::make_rules(options.threads)),
        session_(world_, {"economy", economy::schema(), rules_, 1, frame_seconds},
                 without_load(options)),
        series_(options.load.empty() ? economy::Series(options.csv)
                                     : economy::Series(options.csv, economy::latest_week(world_))) {
    if (!options.trace.empty()) rules_.start_trace();
  }

  [[nodiscard]] std::uint64_t ticks_done() const { return session_.ticks_done(); }
  [[nodiscard]] bool goes_on(bool has_window) { return session_.goes_on(has_window); }

  void tick(bool paused) {
    if (!session_.wants_tick() || paused || (session_.playback() && session_.playback()->ended()))
      return;
    const auto start = now();
    if (!session_.tick()) return;
    busy_ += now() - start;
    series_.add(economy::latest_week(world_));
  }

  const demo::Canvas& draw(demo::Canvas& canvas) const {
    const std::uint32_t households = world_.resource<economy::Bank>().households;
    if (series_.recent().empty()) {
      economy::draw_chart(std::array{economy::latest_week(world_)}, households, canvas);
    } else {
      economy::draw_chart(series_.recent(), households, canvas);
    }
    return canvas;
  }

  void finish(demo::Canvas& canvas) {
    const economy::Week week = economy::latest_week(world_);
    series_.finish(week.tick);
    demo::save_png(draw(canvas), options_.screenshot);
    if (!options_.trace.empty()) rules_.save_trace(options_.trace).value();
    if (!options_.graph.empty()) save_graph(rules_, options_.graph);

    const auto& bank = world_.resource<economy::Bank>();
    const double seconds =
        busy_.count() / static_cast<double>(std::max<std::uint64_t>(ticks_done(), 1));
    std::cout << std::fixed << std::setprecision(1) << "speed         " << 1 / seconds
              << " ticks a second (" << std::setprecision(2) << seconds * 1000 << " ms a tick)\n"
              << "vector path   " << inlay::vector_path() << '\n'
              << "ticks         " << week.tick << '\n'
              << "agents        " << world_.size() << '\n'
              << "firms         " << bank.founded << " founded, " << bank.bankrupt << " bankrupt\n"
              << "price         " << week.price / 100 << '\n'
              << "unemployment  " << 100 * week.unemployment << "%\n"
              << "money         " << economy::total_money(world_) << " cents, from " << first_money_
              << '\n'
              << "written       " << options_.csv << ", " << options_.screenshot << '\n';
    session_.finish();
  }

 private:
  const Options& options_;
  inlay::World world_;
  inlay::Schedule rules_;
  demo::Session session_;
  economy::Cents first_money_ = economy::total_money(world_);
  economy::Series series_;
  Seconds busy_{};
};

/// Shows a tick a frame until the user quits.
void watch(Simulation& simulation, demo::Window& window, demo::Canvas& canvas) {
  bool paused = false;
  demo::run_loop(&window, frame_seconds,
                 {.goes_on = [&] { return simulation.goes_on(true); },
                  .tick = [&] { simulation.tick(paused); },
                  .take_keys = [&] { paused = paused != window.pressed("P"); },
                  .draw = [&](float) -> auto& { return simulation.draw(canvas); }});
}

void run_headless(Simulation& simulation) {
  for (auto last_report = now(); simulation.goes_on(false);) {
    simulation.tick(false);
    if (now() - last_report < std::chrono::seconds(1)) continue;
    last_report = now();
    std::cerr << "economy: tick " << simulation.ticks_done() << '\n';
  }
}

void run(const Options& options) {
  if (options.list_parameters) {
    const inlay::World world = economy::first_world(options);
    return economy::write_assignments(std::cout, world.resource<economy::Parameters>());
  }
  for (const std::string& path : {options.csv, options.screenshot, options.trace, options.graph}) {
    if (!path.empty()) demo::require_writable(path);
  }
  Simulation simulation(options);
  demo::Canvas canvas = economy::make_canvas();

  if (const auto window = demo::window_for("economy", options, canvas)) {
    watch(simulation, *window, canvas);
  } else {
    run_headless(simulation);
  }
  simulation.finish(canvas);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  if (const auto status = economy::parse_options(argc, argv, options)) return *status;

  try {
    run(options);
  } catch (const std::exception& error) {
    std::cerr << "economy: " << error.what() << '\n';
    return 1;
  }
}
