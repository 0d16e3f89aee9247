#include "sql/planner.hpp"

namespace inlay::detail {
namespace {

/// A constraint that compares a column by `=` or IS.
struct Equality {
  int position = 0;
  JoinIndex::Term term;
  bool is_key = false;
  /// Whether a JoinIndex can answer it.
  bool is_indexable = false;
};

void estimate_plan(sqlite3_index_info& plan, std::size_t rows, std::size_t cost) noexcept {
  plan.estimatedRows = static_cast<sqlite3_int64>(rows);
  plan.estimatedCost = static_cast<double>(cost);
}

/// SQLite offers IN as an equality too. It does better to scan for it, and if it looks each value
/// up, it forgets the list's affinity and collation. It tells which of the first 32 constraints are
/// an IN, unless that is of a row value.
bool may_be_in([[maybe_unused]] const std::string& column,
               [[maybe_unused]] const StatementText& statement,
               [[maybe_unused]] sqlite3_index_info& plan, [[maybe_unused]] int position) {
#if SQLITE_VERSION_NUMBER >= 3'038'000
  return position >= 32 || sqlite3_vtab_in(&plan, position, -1) != 0 ||
         statement.in_row_values.contains(column);
#else
  return true;
#endif
}

}  // namespace

void QueryPlanner::choose(const LiveTable& table, std::size_t size, const StatementText& statement,
                          sqlite3_index_info& plan) {
  std::vector<Equality> usable;
  for (int i = 0; i < plan.nConstraint; ++i) {
    const auto& constraint = plan.aConstraint[i];
    if (constraint.op == SQLITE_INDEX_CONSTRAINT_MATCH && &table == returned_table) {
      plan.aConstraintUsage[i] = {1, 1};
      plan.idxNum = changed_rows;
      return estimate_plan(plan, 1, 1);
    }
    const bool matches_null = constraint.op == SQLITE_INDEX_CONSTRAINT_IS;
    if (constraint.iColumn < 0 || (constraint.op != SQLITE_INDEX_CONSTRAINT_EQ && !matches_null)) {
      continue;
    }
    const auto column = static_cast<std::size_t>(constraint.iColumn);
    const Equality equality{i,
                            {column, matches_null},
                            !matches_null && std::ranges::count(table.keys, column) != 0,
                            !may_be_in(table.columns[column].name, statement, plan, i)};
    if (constraint.usable != 0) {
      usable.push_back(equality);
    } else if (equality.is_indexable && joined_.emplace(&table, column).second) {
      has_new_joins_ = has_new_joins_ || !equality.is_key;
    }
  }
  const auto is_joined = [&](const Equality& each) {
    return each.is_indexable && joined_.contains({&table, each.term.column});
  };
  const auto joins = static_cast<std::size_t>(std::ranges::count_if(usable, is_joined));

  for (const std::size_t key : table.keys) {
    const bool is_first = key == table.keys.front();
    for (const Equality& each : usable) {
      if (!each.is_key || each.term.column != key) continue;
      // A constant key that many rows share would give all of them for each row of the join.
      if (joins != 0 && !is_joined(each) && !(is_first && table.has_row_per_entity())) continue;
      plan.aConstraintUsage[each.position].argvIndex = 1;
      plan.idxNum = static_cast<int>(key) + 1;
      const std::size_t rows = is_first ? 1 : 1 + (size + 1) / 16;
      return estimate_plan(plan, rows, rows);
    }
  }

  // What looks like a constant may come from an outer query, so it gets an index too.
  std::vector<JoinIndex::Term> terms;
  for (const Equality& each : usable) {
    if (!each.is_indexable) continue;
    terms.push_back(each.term);
    plan.aConstraintUsage[each.position].argvIndex = static_cast<int>(terms.size());
  }
  plan.idxNum = terms.empty() ? full_scan : plan_with_index(table, std::move(terms));
  if (joins == 0) return estimate_plan(plan, size + 1, size + table.blocks() + 20);
  // A column may have few distinct values, so this ranks below any key and above a scan. Each
  // further column gains less than the first, or a cross product followed by one lookup would win.
  const std::size_t rows = 1 + size / std::min<std::size_t>(6 + 2 * joins, 14);
  estimate_plan(plan, rows, rows + 1);
}

int QueryPlanner::plan_with_index(const LiveTable& table, std::vector<JoinIndex::Term> terms) {
  std::size_t at = 0;
  while (at < indexes_.size() && !indexes_[at]->covers(table, terms)) ++at;
  if (at == indexes_.size())
    indexes_.push_back(std::make_unique<JoinIndex>(table, std::move(terms)));
  return changed_rows - 1 - static_cast<int>(at);
}

}  // namespace inlay::detail
