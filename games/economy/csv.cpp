#include "economy/csv.hpp"

#include <cmath>
#include <inlay/io/text.hpp>
#include <limits>
#include <optional>
#include <sstream>

namespace economy {
namespace {

struct Column {
  const char* name;
  double Week::* figure;
};

/// Those after the tick. Scripts may rely on the order, so a new one goes at the end.
constexpr Column columns[] = {
    {"price_cents", &Week::price},
    {"wage_cents", &Week::wage},
    {"unemployment", &Week::unemployment},
    {"goods_sold", &Week::sold},
    {"firms", &Week::firms},
    {"founded", &Week::founded},
    {"bankrupt", &Week::bankrupt},
    {"output", &Week::output},
    {"wage_bill_cents", &Week::wage_bill},
    {"vacancies", &Week::vacancies},
    {"gini", &Week::gini},
};

std::string header() {
  std::string names = "tick";
  for (const Column& column : columns) names += std::string(",") + column.name;
  return names;
}

std::optional<Week> parse_row(const std::string& line) {
  std::istringstream cells(line);
  Week week;
  if (!(cells >> week.tick)) return std::nullopt;
  for (const Column& column : columns) {
    double& figure = week.*column.figure = std::numeric_limits<double>::quiet_NaN();
    if (cells.eof()) continue;
    if (cells.get() != ',') return std::nullopt;
    const bool empty = cells.peek() == ',' || cells.eof();
    if (!empty && !(cells >> figure)) return std::nullopt;
  }
  return cells.eof() ? std::optional(week) : std::nullopt;
}

}  // namespace

void write_header(std::ostream& out) { out << header() << '\n'; }

void write_row(std::ostream& out, const Week& week) {
  out << week.tick;
  for (const Column& column : columns) {
    const double figure = week.*column.figure;
    out << ',';
    if (figure == std::floor(figure)) {
      out << static_cast<std::int64_t>(figure);  // As a double, it would lose digits.
    } else if (!std::isnan(figure)) {
      out << figure;
    }
  }
  out << '\n';
}

inlay::Result<std::vector<Week>> read_weeks(const std::string& path, std::uint64_t last_tick) {
  const inlay::Result<std::string> text = inlay::read_text(path, std::uint64_t{1} << 32);
  if (!text) return text.error();
  std::istringstream lines(*text);
  std::string line;
  if (std::getline(lines, line) && !(header() + ',').starts_with(line + ',')) {
    return inlay::Error(path + ":1: expected the header " + header() + '.');
  }
  std::vector<Week> weeks;
  for (std::uint64_t number = 2; std::getline(lines, line); ++number) {
    if (line.empty()) continue;
    const std::optional<Week> week = parse_row(line);
    if (!week) {
      return inlay::Error(path + ':' + std::to_string(number) +
                          ": expected a tick and its figures, with commas between them.");
    }
    if (week->tick <= last_tick) weeks.push_back(*week);
    // A run that was killed may have left half a row further on.
    if (week->tick >= last_tick) break;
  }
  return weeks;
}

}  // namespace economy
