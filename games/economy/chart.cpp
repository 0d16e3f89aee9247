#include "economy/chart.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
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

struct Series {
  const char* title;
  const char* unit;
  Color color;
  bool from_zero;
  double (*value)(const Week&);
};

constexpr Series prices{
    "Average price of a unit of goods", "", {36, 104, 196}, false, [](const Week& week) {
      return static_cast<double>(week.figures.price) / 100;
    }};
constexpr Series unemployment{"Unemployment", "%", {208, 88, 32}, true, [](const Week& week) {
                                return 100 * week.unemployment();
                              }};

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

void draw_series(std::span<const Week> weeks, const Series& series, Rect area, Canvas& canvas) {
  const auto [least, most] = std::ranges::minmax(weeks, {}, series.value);
  const double lowest = series.from_zero ? 0 : series.value(least);
  const double step = round_step(series.value(most) - lowest, 5, 0.01);
  const double bottom = std::floor(lowest / step) * step;
  const int lines = static_cast<int>((series.value(most) - bottom) / step) + 1;
  const auto first = static_cast<double>(weeks.front().tick - 1);
  const auto last = static_cast<double>(weeks.back().tick);
  const auto at = [&](double tick, double value) {
    return Point{area.x + static_cast<int>((tick - first) / (last - first) * area.width),
                 area.y + static_cast<int>((1 - (value - bottom) / (lines * step)) * area.height)};
  };

  canvas.text({area.x, area.y - 32}, series.title, ink, 2);
  canvas.text({area.x + area.width, area.y - 32},
              "now " + number_text(series.value(weeks.back()), 2) + series.unit, ink, 2,
              Align::right);
  for (int line = 0; line <= lines; ++line) {
    const double value = bottom + line * step;
    const Point left = at(first, value);
    canvas.line(left, at(last, value), grid);
    canvas.text({left.x - 12, left.y - 7}, number_text(value, step < 1 ? 2 : 0) + series.unit,
                faint, 2, Align::right);
  }
  const auto stride = static_cast<std::uint64_t>(round_step(last - first, 8, 1));
  for (auto tick = (weeks.front().tick + stride - 2) / stride * stride; tick <= weeks.back().tick;
       tick += stride) {
    const Point foot = at(static_cast<double>(tick), bottom);
    canvas.line(foot, {foot.x, foot.y + 5}, faint);
    canvas.text({foot.x, foot.y + 12}, std::to_string(tick), faint, 2, Align::center);
  }

  Point from = at(first + 1, series.value(weeks.front()));
  for (const Week& week : weeks) {
    const Point to = at(static_cast<double>(week.tick), series.value(week));
    for (const Point shift : {Point{0, 0}, Point{1, 0}, Point{0, 1}}) {
      canvas.line({from.x + shift.x, from.y + shift.y}, {to.x + shift.x, to.y + shift.y},
                  series.color);
    }
    from = to;
  }
  canvas.disc(from, 4, series.color);
}

}  // namespace

Canvas make_canvas() { return {1280, 720}; }

void draw_chart(std::span<const Week> weeks, Canvas& canvas) {
  const Week& now = weeks.back();
  canvas.clear(paper);
  canvas.text({110, 20},
              std::to_string(now.bank.households) + " households, " +
                  std::to_string(now.figures.firms) + " firms (" +
                  std::to_string(now.bank.founded) + " founded, " +
                  std::to_string(now.bank.bankrupt) + " bankrupt)",
              faint, 2);
  draw_series(weeks, prices, {110, 96, 1120, 230}, canvas);
  draw_series(weeks, unemployment, {110, 420, 1120, 230}, canvas);
  canvas.text({670, 690}, "week", faint, 2, Align::center);
}

}  // namespace economy
