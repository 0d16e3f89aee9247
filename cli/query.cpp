#include <inlay/sql.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>

#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace cli {
namespace {

using inlay::SqlRows;
using inlay::Value;

/// In characters, which is near enough to their width.
std::size_t length_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

void print_table(const SqlRows& result) {
  const auto shown = [](const Value& cell) {
    const auto* const text = cell.get_if<std::string>();
    return text != nullptr ? printable(*text) : cell.is_null() ? "NULL" : to_string(cell);
  };
  constexpr std::size_t widest_padding = 60;
  const std::vector<Value> names(result.columns.begin(), result.columns.end());
  std::vector<std::size_t> widths(names.size());
  const auto measure = [&](const std::vector<Value>& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(length_of(shown(row[i])), widest_padding));
    }
  };
  const auto print = [&](const std::vector<Value>& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = shown(row[i]);
      const std::string padding(widths[i] - std::min(widths[i], length_of(text)), ' ');
      const bool is_text = row[i].get_if<std::string>() != nullptr;
      line += (i != 0 ? "  " : "") + (!is_text             ? padding + text
                                      : i + 1 < row.size() ? text + padding
                                                           : text);
    }
    std::cout << line << '\n';
  };
  measure(names);
  std::ranges::for_each(result.rows, measure);
  std::vector<Value> rules;
  rules.reserve(widths.size());
  for (const std::size_t width : widths) rules.emplace_back(std::string(width, '-'));
  print(names);
  print(rules);
  std::ranges::for_each(result.rows, print);
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
std::string csv_field(const Value& cell) {
  const auto* const text = cell.get_if<std::string>();
  if (text == nullptr) return cell.is_null() ? "" : to_string(cell);
  const bool is_formula = text->find_first_of("\t\r") == 0 ||
                          (text->find_first_of("=+-@") == text->find_first_not_of(" \n") &&
                           text->find_first_of("=+-@") != std::string::npos);
  const bool is_plain = !is_formula && !text->empty() &&
                        text->find_first_of(",;\"\t\r\n") == std::string::npos &&
                        text->find_first_of(" .0123456789") != 0;
  if (is_plain) return *text;
  std::string field = is_formula ? "\"'" : "\"";
  for (const char letter : *text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

void print_csv(const SqlRows& result) {
  const auto print = [](const auto& row) {
    for (const auto& cell : row) std::cout << (&cell != row.data() ? "," : "") << csv_field(cell);
    std::cout << '\n';
  };
  print(result.columns);
  std::ranges::for_each(result.rows, print);
}

std::string json_text(const Value& cell) {
  const auto* const text = cell.get_if<std::string>();
  if (text != nullptr)
    return nlohmann::json(*text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const auto* const real = cell.get_if<double>();
  if (real != nullptr && std::isinf(*real)) return json_text(to_string(cell));
  return cell.is_null() ? "null" : to_string(cell);
}

void print_json(const SqlRows& result) {
  std::vector<std::string> keys;
  std::set<std::string> taken;
  for (const std::string& name : result.columns) {
    std::string key = name;
    for (int number = 2; !taken.insert(key).second; ++number)
      key = name + '_' + std::to_string(number);
    keys.push_back(json_text(key));
  }
  std::cout << '[';
  for (const std::vector<Value>& row : result.rows) {
    std::cout << (&row != result.rows.data() ? ",\n  {" : "\n  {");
    for (std::size_t i = 0; i < row.size(); ++i)
      std::cout << (i != 0 ? ", " : "") << keys[i] << ": " << json_text(row[i]);
    std::cout << '}';
  }
  std::cout << (result.rows.empty() ? "]\n" : "\n]\n");
}

}  // namespace

int sql(int argc, char** argv) {
  Input input;
  std::string statement;
  std::string format = "table";
  bool csv = false;
  bool json = false;
  bool nan_as_null = false;
  int seconds = 0;
  app::Flags flags("inlay sql", "Runs one SELECT on a world.");
  input.add_to(flags, "FILE");
  flags.add_text("QUERY", statement, "SQL", "The statement");
  flags.require("QUERY");
  flags.add_choice("--format", format, {"table", "csv", "json"}, "How the rows are printed");
  flags.add_switch("--csv", csv, "The same as --format csv");
  flags.add_switch("--json", json, "The same as --format json");
  flags.add_switch("--nan-as-null", nan_as_null,
                   "Read NaN as NULL, which avg and comparisons skip, and not as text");
  flags.add_integer("--time-limit", seconds, 1, 1'000'000, "Give up after N seconds");
  flags.set_footer(
      "To list the tables: inlay sql FILE \"SELECT * FROM components\"\n"
      "To change a save, convert it to .sqlite, edit that, and convert it back.");
  if (const auto status = flags.parse(argc, argv)) return *status;

  const Opened opened = open(input);
  const inlay::Result<SqlRows> result = inlay::Sql(opened.save.world, opened.save.schema)
                                            .run(statement, {},
                                                 {.max_seconds = static_cast<double>(seconds),
                                                  .max_bytes = std::uint64_t{1} << 32,
                                                  .nan_as_null = nan_as_null});
  if (!result) throw Failure(bad_query, std::string("the query failed: ") + result.error().what());
  (csv || format == "csv"     ? print_csv
   : json || format == "json" ? print_json
                              : print_table)(*result);
  return success;
}

}  // namespace cli
