// Rows as text, for tests to compare.
#pragma once

#include <sqlite3.h>
#include <inlay/sql.hpp>

/// Cells are joined by commas, and rows by semicolons.
inline std::string answer_of(const inlay::SqlRows& result) {
  std::string text;
  for (const auto& row : result.rows) {
    for (const inlay::Value& cell : row) {
      text += cell.get_if<std::string>() != nullptr ? cell.as<std::string>()
              : cell.is_null()                      ? "NULL"
                                                    : to_string(cell);
      text += &cell != &row.back() ? "," : &row != &result.rows.back() ? ";" : "";
    }
  }
  return text;
}

/// The same from SQLite alone, on the ordinary tables of a file.
inline std::string answer_of_file(const std::filesystem::path& path,
                                  const std::string& statements) {
  sqlite3* database = nullptr;
  sqlite3_open(path.string().c_str(), &database);
  inlay::SqlRows result;
  const auto keep = [](void* rows, int count, char** cells, char**) {
    auto& row = static_cast<inlay::SqlRows*>(rows)->rows.emplace_back();
    for (int i = 0; i < count; ++i) row.emplace_back(cells[i] != nullptr ? cells[i] : "NULL");
    return 0;
  };
  const int status = sqlite3_exec(database, statements.c_str(), keep, &result, nullptr);
  std::string answer = status == SQLITE_OK ? answer_of(result) : sqlite3_errmsg(database);
  sqlite3_close(database);
  return answer;
}
