// The few facts about a statement that SQLite does not tell a virtual table, read from its tokens.
// Nothing here checks the syntax, which is left to SQLite.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace inlay::detail {

/// Names of columns, which match in any letter case.
class ColumnNames {
 public:
  /// Takes a name as it stands in a statement, with or without quotes.
  void add(std::string_view token);
  [[nodiscard]] bool contains(std::string_view name) const;

 private:
  std::set<std::string> names_;
};

/// Its views point into the text that it was made from.
struct StatementText {
  StatementText() = default;
  explicit StatementText(std::string_view text);

  /// Whether an INSERT gives the column a value. SQLite passes NULL for one that it does not.
  [[nodiscard]] bool inserts(const std::string& column) const {
    return !insert_list || insert_list->contains(column);
  }

  /// What stands before RETURNING, or the whole text if there is no such clause.
  std::string_view body;
  /// The expressions after RETURNING, and the text that follows them.
  std::optional<std::string_view> returning;
  std::string_view rest;
  /// The WITH clause of a statement that has RETURNING, if any.
  std::string_view with;
  /// Empty for an INSERT that lists no columns, and so gives them all.
  std::optional<ColumnNames> insert_list;
  /// Those on the left of a test such as `(x, y) IN (...)`.
  ColumnNames in_row_values;
};

}  // namespace inlay::detail
