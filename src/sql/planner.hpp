// Chooses how SQLite reads a live table, and estimates the cost, from which SQLite orders a join.
#pragma once

#include "sql/join_index.hpp"
#include "sql/statement_text.hpp"

namespace inlay::detail {

/// Each plan has a number, which SQLite hands back when it starts to read. A positive one is a
/// lookup by handle, in the column before that number. Those below `changed_rows` use an index.
///
/// SQLite offers `x = 5` and `x = other.x` alike, and the second shows as a join only when it later
/// asks for a plan without the other table. So a statement with such a join is prepared twice.
class QueryPlanner {
 public:
  static constexpr int full_scan = 0;
  /// The rows that the statement changes, which RETURNING asks for with MATCH.
  static constexpr int changed_rows = -1;

  /// Fills in `plan`. `size` is roughly how many rows the table has.
  void choose(const LiveTable& table, std::size_t size, const StatementText& statement,
              sqlite3_index_info& plan);

  /// Whether it has learnt of a join since the last call, so that preparing again pays.
  [[nodiscard]] bool take_new_joins() noexcept { return std::exchange(has_new_joins_, false); }

  [[nodiscard]] JoinIndex& index_of(int plan) {
    const int position = changed_rows - 1 - plan;
    return *indexes_[static_cast<std::size_t>(position)];
  }

  void clear_indexes() noexcept {
    for (const auto& index : indexes_) index->clear();
  }

  /// The table whose `changed_rows` may be read, if any.
  const LiveTable* returned_table = nullptr;

 private:
  int plan_with_index(const LiveTable& table, std::vector<JoinIndex::Term> terms);

  /// The columns that are compared with another table's.
  std::set<std::pair<const LiveTable*, std::size_t>> joined_;
  bool has_new_joins_ = false;
  std::vector<std::unique_ptr<JoinIndex>> indexes_;
};

}  // namespace inlay::detail
