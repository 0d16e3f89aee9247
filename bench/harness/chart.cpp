// A bar for each peer in each scenario, on a logarithmic scale around a tie.
#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "harness/report.hpp"

namespace bench {
namespace {

struct Peer {
  const char* side;
  const char* label;
  const char* color;
};

constexpr Peer charted_peers[] = {{"entt-views", "EnTT views", "#2b6cd4"},
                                  {"entt-groups", "EnTT groups", "#8fb4ee"},
                                  {"flecs", "flecs", "#e08a1e"}};
constexpr int chart_width = 760;
constexpr int bar_height = 11;
constexpr int first_bar = 78;

double x_of(double ratio) { return 430 + 52 * std::log2(std::clamp(ratio, 1.0 / 28, 50.0)); }

/// Zero if either side has no figure.
double ratio_to(const Result& result, const Peer& peer) {
  const auto side = std::ranges::find(result.sides, peer.side, &Contender::name);
  if (side == result.sides.end() || result.sides[0].name() != "inlay") return 0;
  const auto& figures = result.rows.front().figures;
  const double own = figures[0].value_or(0);
  return own > 0 ? figures[static_cast<std::size_t>(side - result.sides.begin())].value_or(0) / own
                 : 0;
}

void put_label(std::ostream& out, double x, int y, const char* anchor, const std::string& text,
               const char* more = "") {
  out << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' " << more << '>'
      << text << "</text>\n";
}

void put_box(std::ostream& out, double x, int y, double width, int height, const char* color) {
  out << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << height
      << "' fill='" << color << "'/>\n";
}

}  // namespace

void print_chart(std::ostream& out, const std::vector<Result>& results) {
  std::ostringstream bars;
  int y = first_bar;
  std::size_t entities = 0;
  for (const Result& result : results) {
    const int top = y;
    for (const Peer& peer : charted_peers) {
      const double ratio = ratio_to(result, peer);
      if (ratio <= 0) continue;
      const bool loses = ratio < 1;
      put_box(bars, std::min(x_of(1), x_of(ratio)), y, std::abs(x_of(ratio) - x_of(1)),
              bar_height - 1, peer.color);
      put_label(bars, x_of(ratio) + (loses ? -4 : 4), y + 9, loses ? "end" : "start",
                number_text(ratio), loses ? "font-size='10' fill='#b3261e'" : "font-size='10'");
      y += bar_height;
    }
    if (y == top) continue;
    put_label(bars, 12, (top + y) / 2 + 4, "start", result.scenario.name);
    put_box(bars, 12, y + 3, chart_width - 24, 1, "#e6e6e6");
    y += 8;
    entities = std::max(entities, result.rows.front().entities);
  }

  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << chart_width << "' height='" << y + 8
      << "' font-family='sans-serif' font-size='13' fill='#222'>\n";
  put_box(out, 0, 0, chart_width, y + 8, "#fff");
  put_label(out, 12, 24, "start",
            "The peer's figure over Inlay's, at " + size_text(entities) + " entities",
            "font-weight='bold' font-size='15'");
  double x = 12;
  for (const Peer& peer : charted_peers) {
    put_box(out, x, 37, 12, 12, peer.color);
    put_label(out, x + 17, 48, "start", peer.label);
    x += 120;
  }
  put_label(out, x_of(1) - 8, first_bar - 8, "end", "← Inlay loses");
  put_label(out, x_of(1) + 8, first_bar - 8, "start", "Inlay wins →");
  out << bars.str();
  put_box(out, x_of(1), first_bar - 20, 1, y - first_bar + 20, "#222");
  out << "</svg>\n";
}

}  // namespace bench
