#include "economy/chart.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>

namespace economy {
namespace {

using demo::Align;
using demo::Canvas;
using demo::Color;
using demo::Point;
using demo::Rect;

constexpr Color paper{252, 252, 250};
constexpr Color grid{226, 226, 222};
constexpr Color ink{30, 30, 34};
constexpr Color faint{104, 104, 110};

struct Panel {
  const char* title;
  double Week::* figure;
  double scale = 1;  ///< From the figure's unit to the one shown.
  const char* unit = "";
  int decimals = 0;
  bool from_zero = false;
  Color color;
};

constexpr Color blue{36, 104, 196};
constexpr Color orange{208, 88, 32};
constexpr Color green{24, 132, 92};

/// In rows of two.
constexpr Panel panels[] = {
    {.title = "Average price (100 cents)",
     .figure = &Week::price,
     .scale = 0.01,
     .decimals = 2,
     .color = blue},
    {.title = "Average wage (100 cents)",
     .figure = &Week::wage,
     .scale = 0.01,
     .decimals = 2,
     .color = blue},
    {.title = "Unemployment",
     .figure = &Week::unemployment,
     .scale = 100,
     .unit = "%",
     .decimals = 2,
     .from_zero = true,
     .color = orange},
    {.title = "Vacancies", .figure = &Week::vacancies, .from_zero = true, .color = orange},
    {.title = "Output", .figure = &Week::output, .color = green},
    {.title = "Gini of cash",
     .figure = &Week::gini,
     .decimals = 3,
     .from_zero = true,
     .color = green},
};

/// 1, 2 or 5 times a power of ten, which cuts `range` into at most `count` parts.
double round_step(double range, int count, double least) {
  const double rough = std::max(range / count, least);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= rough) return factor * power;
  }
  return 10 * power;
}

std::string number_text(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

void draw_panel(std::span<const Week> weeks, const Panel& panel, Rect area, Canvas& canvas) {
  const auto value_in = [&](const Week& week) { return week.*panel.figure * panel.scale; };
  canvas.text({area.x, area.y - 32}, panel.title, ink, 2);
  if (std::isnan(value_in(weeks.back()))) return;
  double lowest = panel.from_zero ? 0 : value_in(weeks.back());
  double highest = value_in(weeks.back());
  for (const Week& week : weeks) {
    // These two pass over NaN.
    lowest = std::fmin(lowest, value_in(week));
    highest = std::fmax(highest, value_in(week));
  }
  const double step = round_step(highest - lowest, 4, std::pow(10, -panel.decimals));
  const double bottom = std::floor(lowest / step) * step;
  const int lines = static_cast<int>((highest - bottom) / step) + 1;
  const auto first = static_cast<double>(weeks.front().tick - 1);
  const auto last = static_cast<double>(weeks.back().tick);
  const auto at = [&](double tick, double value) {
    return Point{area.x + static_cast<int>((tick - first) / (last - first) * area.width),
                 area.y + static_cast<int>((1 - (value - bottom) / (lines * step)) * area.height)};
  };

  canvas.text({area.x + area.width, area.y - 32},
              "now " + number_text(value_in(weeks.back()), panel.decimals) + panel.unit, ink, 2,
              Align::right);
  for (int line = 0; line <= lines; ++line) {
    const double value = bottom + line * step;
    const Point left = at(first, value);
    canvas.line(left, at(last, value), grid);
    canvas.text({left.x - 12, left.y - 7},
                number_text(value, step < 1 ? panel.decimals : 0) + panel.unit, faint, 2,
                Align::right);
  }
  const auto stride = static_cast<std::uint64_t>(round_step(last - first, 5, 1));
  for (auto tick = (weeks.front().tick + stride - 2) / stride * stride; tick <= weeks.back().tick;
       tick += stride) {
    const Point foot = at(static_cast<double>(tick), bottom);
    canvas.line(foot, {foot.x, foot.y + 5}, faint);
    canvas.text({foot.x, foot.y + 12}, std::to_string(tick), faint, 2, Align::center);
  }

  std::optional<Point> last_point;
  for (const Week& week : weeks) {
    if (std::isnan(value_in(week))) continue;
    const Point to = at(static_cast<double>(week.tick), value_in(week));
    const Point from = last_point.value_or(to);
    for (const Point shift : {Point{0, 0}, Point{1, 0}, Point{0, 1}}) {
      canvas.line({from.x + shift.x, from.y + shift.y}, {to.x + shift.x, to.y + shift.y},
                  panel.color);
    }
    last_point = to;
  }
  canvas.disc(at(last, value_in(weeks.back())), 4, panel.color);
}

}  // namespace

Canvas make_canvas() { return {1280, 720}; }

void draw_chart(std::span<const Week> weeks, std::uint32_t households, Canvas& canvas) {
  const Week& now = weeks.back();
  canvas.clear(paper);
  canvas.text({130, 16},
              "Week " + std::to_string(now.tick) + ": " + std::to_string(households) +
                  " households, " + number_text(now.firms, 0) + " firms (" +
                  number_text(now.founded, 0) + " founded, " + number_text(now.bankrupt, 0) +
                  " bankrupt)",
              faint, 2);
  for (int i = 0; i < std::ssize(panels); ++i) {
    draw_panel(weeks, panels[i], {130 + i % 2 * 630, 86 + i / 2 * 218, 480, 134}, canvas);
  }
  for (const int x : {370, 1000}) canvas.text({x, 694}, "week", faint, 2, Align::center);
}

}  // namespace economy
