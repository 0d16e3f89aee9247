// A temporary index on some columns of a live table, which lasts for one statement. SQLite makes
// such an index by itself for a join on an ordinary table, but never on a virtual one.
//
// The index keeps a hash of each row's cells, and a lookup gives the rows with an equal hash.
// Values that any affinity or collation could make equal have the same hash, and SQLite compares
// each candidate again, so the rules of comparison stay SQLite's own.
#pragma once

#include "sql/database.hpp"
#include "sql/live_table.hpp"

namespace inlay::detail {

class JoinIndex {
 public:
  struct Term {
    std::size_t column = 0;
    /// True for IS, and false for `=`.
    bool matches_null = false;

    friend bool operator==(const Term&, const Term&) = default;
  };
  struct Entry {
    std::uint64_t hash = 0;
    Row row;
  };

  JoinIndex(const LiveTable& table, std::vector<Term> terms) noexcept
      : table_(&table), terms_(std::move(terms)) {}

  [[nodiscard]] bool covers(const LiveTable& table, const std::vector<Term>& terms) const noexcept {
    return table_ == &table && terms_ == terms;
  }

  /// Counts a block that was scanned in place of a lookup.
  void note_scanned_block() noexcept { ++scanned_blocks_; }

  /// Builds the index once scans have read as much as the whole table, so that a single lookup
  /// never pays for it. If it does not fit in `budget`, it stays unbuilt.
  Result<void> build_if_due(Database& database, Budget& budget);

  /// The rows that may match, in the order of a scan. `values` has one for each term. Empty if the
  /// caller must scan the table instead.
  [[nodiscard]] std::optional<std::span<const Entry>> find(sqlite3_value** values) const;

  /// Call it when the world has changed.
  void clear() noexcept { *this = JoinIndex(*table_, std::move(terms_)); }

 private:
  enum class Progress { unbuilt, built, over_budget };

  [[nodiscard]] bool is_text(const Term& term) const noexcept {
    return table_->columns[term.column].declared == "TEXT";
  }

  const LiveTable* table_;
  std::vector<Term> terms_;
  Progress progress_ = Progress::unbuilt;
  std::uint64_t scanned_blocks_ = 0;
  /// Sorted by hash.
  std::vector<Entry> entries_;
};

}  // namespace inlay::detail
