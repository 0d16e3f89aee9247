#include "harness/report.hpp"

#include <iomanip>
#include <sstream>

namespace bench {
namespace {

std::string checksum_text(const Row& row) {
  if (!row.mismatch.empty()) return "MISMATCH";
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(8) << (row.checksum >> 32U);
  return text.str();
}

bool has_figures(const Row& row) {
  for (const auto& figure : row.figures) {
    if (figure) return true;
  }
  return false;
}

std::string figure_text(const std::optional<double>& figure) {
  if (!figure) return "left out";
  return *figure > 0 ? number_text(*figure) : "unknown";
}

std::string ratio_text(const Result& result, const Row& row, std::size_t side, Format format) {
  if (side == 0 || result.sides[0].name() != result.scenario.subject) return "";
  const double subject = row.figures[0].value_or(0);
  const double peer = row.figures[side].value_or(0);
  if (subject <= 0 || peer <= 0) return "";
  const std::string ratio = number_text(peer / subject) + "×";
  if (format == Format::markdown) return peer < subject ? "**" + ratio + " ◀**" : ratio;
  return ratio + (peer < subject ? " ◀" : "  ");
}

void print_result(std::ostream& out, Format format, const Result& result) {
  const Scenario& scenario = result.scenario;
  const char* emphasis = format == Format::markdown ? "**" : "";
  out << emphasis << scenario.name << emphasis << ": " << scenario.description << " ("
      << scenario.unit << ")\n";
  if (format == Format::markdown) out << '\n';

  std::vector<Cells> lines{{"side"}};
  for (const Contender& side : result.sides) lines.push_back({side.name()});
  lines.push_back({"checksum"});
  for (const Row& row : result.rows) {
    lines.front().insert(lines.front().end(), {scenario.sized ? size_text(row.entities) : "", ""});
    for (std::size_t side = 0; side < result.sides.size(); ++side) {
      lines[side + 1].push_back(figure_text(row.figures[side]));
      lines[side + 1].push_back(ratio_text(result, row, side, format));
    }
    lines.back().insert(lines.back().end(), {has_figures(row) ? checksum_text(row) : "", ""});
  }
  print_table(out, format, lines, 1);
}

}  // namespace

void print_results(std::ostream& out, Format format, const std::vector<Result>& results) {
  out << "Each figure is followed by its ratio to Inlay's: above 1, Inlay is ahead, and ◀ marks\n"
         "where it loses. A side is left out of the sizes at which it takes too long.\n\n";
  for (const Result& result : results) print_result(out, format, result);
}

}  // namespace bench
