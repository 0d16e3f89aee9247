#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "common/controls.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "economy/chart.hpp"
#include "economy/economy.hpp"

namespace {

using Seconds = std::chrono::duration<double>;

auto now() { return std::chrono::steady_clock::now(); }

constexpr float frame_seconds = 1.F / 60;

struct Options : demo::SessionOptions {
  economy::Settings settings;
  std::string csv = "economy.csv";
  std::string trace;
  std::string graph;
};

/// Throws unless all that was written to `file` has reached it.
void flush(std::ofstream& file, const std::string& path) {
  if (!file.flush()) {
    throw std::runtime_error("cannot write '" + path + "': " + std::strerror(errno));
  }
}

class Simulation {
 public:
  explicit Simulation(const Options& options)
      : options_(options),
        world_(economy::new_economy({options.settings.agents, options.seed})),
        rules_(economy::make_rules(options.threads)),
        session_(world_, {"economy", economy::schema(), rules_, 1, frame_seconds}, options),
        csv_(options.csv) {
    csv_ << "tick,price_cents,wage_cents,unemployment,goods_sold,firms,founded,bankrupt,output,"
            "wage_bill_cents,vacancies,gini\n";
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

    if (weeks_.size() == 2 * weeks_charted) {
      weeks_.erase(weeks_.begin(), weeks_.end() - weeks_charted);
    }
    const economy::Week week = economy::latest_week(world_);
    // The inspector may have taken the economy back.
    while (!weeks_.empty() && weeks_.back().tick >= week.tick) weeks_.pop_back();
    weeks_.push_back(week);
    const auto whole = [](double figure) { return static_cast<std::int64_t>(figure); };
    csv_ << week.tick << ',' << whole(week.price) << ',' << whole(week.wage) << ','
         << week.unemployment << ',' << whole(week.sold) << ',' << whole(week.firms) << ','
         << whole(week.founded) << ',' << whole(week.bankrupt) << ',' << whole(week.output) << ','
         << whole(week.wage_bill) << ',' << whole(week.vacancies) << ',' << week.gini << '\n';
  }

  const demo::Canvas& draw(demo::Canvas& canvas) const {
    if (!weeks_.empty())
      economy::draw_chart(weeks_, world_.resource<economy::Bank>().households, canvas);
    return canvas;
  }

  void finish(demo::Canvas& canvas) {
    flush(csv_, options_.csv);
    if (weeks_.empty()) weeks_.push_back(economy::latest_week(world_));
    draw(canvas);
    demo::save_png(canvas, options_.screenshot);
    if (!options_.trace.empty()) rules_.save_trace(options_.trace).value();
    if (!options_.graph.empty()) {
      std::ofstream graph(options_.graph);
      graph << rules_.graph();
      flush(graph, options_.graph);
    }

    const economy::Week& week = weeks_.back();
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
  /// A long run charts at least this many of its latest weeks.
  static constexpr std::ptrdiff_t weeks_charted = 5000;

  const Options& options_;
  inlay::World world_;
  inlay::Schedule rules_;
  demo::Session session_;
  economy::Cents first_money_ = economy::total_money(world_);
  std::vector<economy::Week> weeks_;
  std::ofstream csv_;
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
  options.screenshot = "economy.png";
  app::Flags flags("economy", "Households work and buy, and firms hire, set prices and fail.");
  demo::add_session_options(flags, options);
  flags.add_integer("--agents", options.settings.agents, economy::min_agents, economy::max_agents,
                    "How many households and firms there are at first");
  flags.add_integer("--entities", options.settings.agents, economy::min_agents, economy::max_agents,
                    "The same as --agents");
  flags.add_text("--csv", options.csv, "FILE", "Where the time series goes");
  flags.add_text("--trace", options.trace, "FILE.json", "Save a Chrome trace of the systems");
  flags.add_text("--graph", options.graph, "FILE.dot", "Save the schedule as a Graphviz graph");
  flags.set_footer(
      "It writes economy.csv and the chart economy.png, unless told other names.\n"
      "Keys: P pauses, Escape quits.");
  if (const auto status = flags.parse(argc, argv)) return *status;

  try {
    run(options);
  } catch (const std::exception& error) {
    std::cerr << "economy: " << error.what() << '\n';
    return 1;
  }
}
