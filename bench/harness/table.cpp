#include "harness/table.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

/// Counts UTF-8 characters, by skipping continuation bytes.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

void print_markdown(std::ostream& out, const std::vector<Cells>& lines, std::size_t labels) {
  for (const Cells& line : lines) {
    for (const std::string& cell : line) out << "| " << cell << ' ';
    out << "|\n";
    if (&line != &lines.front()) continue;
    for (std::size_t i = 0; i < line.size(); ++i) out << (i < labels ? "|---" : "|--:");
    out << "|\n";
  }
}

void print_text(std::ostream& out, const std::vector<Cells>& lines, std::size_t labels) {
  std::vector<std::size_t> widths(lines.front().size());
  for (const Cells& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(line[i]));
    }
  }
  for (const Cells& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - width_of(line[i]), ' ');
      text += "  " + (i < labels ? line[i] + padding : padding + line[i]);
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, Format format, const std::vector<Cells>& lines,
                 std::size_t labels) {
  (format == Format::markdown ? print_markdown : print_text)(out, lines, labels);
  out << '\n';
}

std::string number_text(double number) {
  int decimals = 0;
  for (double scaled = number; scaled < 100 && decimals < 3; scaled *= 10) ++decimals;
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

std::string size_text(std::size_t entities) {
  if (entities % 1'000'000 == 0) return std::to_string(entities / 1'000'000) + "M";
  if (entities % 1'000 == 0) return std::to_string(entities / 1'000) + "k";
  return std::to_string(entities);
}

}  // namespace bench
