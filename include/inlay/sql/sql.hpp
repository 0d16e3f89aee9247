// A live world as SQLite tables, which hold no copy of it. docs/sql.md lists them.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/value.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace inlay {

namespace detail {
class SqlSession;
}
class Schema;

/// A statement that passes a limit fails, and changes nothing.
struct SqlOptions {
  /// Zero means no limit.
  double max_seconds = 0;
  /// The most memory that the rows, or the pending changes, may take. SQLite may take about as
  /// much again, or 16 MiB, for sorts and the like. It counts that for all threads together.
  /// The indexes that speed up joins may take as much again, past which a join scans instead.
  std::uint64_t max_bytes = std::uint64_t{1} << 30;
  /// Rows after this many are left out, which is no failure.
  std::size_t max_rows = SIZE_MAX;
  /// Reads a floating-point field or a parameter that is NaN as NULL, which aggregates and filters
  /// skip, and writes NULL to such a field as NaN. Otherwise NaN is text, which `avg` counts as
  /// zero and which is greater than every number.
  bool nan_as_null = false;
  /// Shows a handle inside a JSON cell as an integer, as other cells do, and not as "41v3".
  bool integer_handles = false;
  /// If it is not null, it is asked between a statement's steps, many times a millisecond, whether
  /// to give up, as for a Cancel button. It must not throw, or use the world.
  const std::function<bool()>* should_stop = nullptr;
};

struct SqlRows {
  std::vector<std::string> columns;
  /// Each value is null, an `int64_t`, a `double` or a string. An entity is its `bits()`.
  std::vector<std::vector<Value>> rows;
  /// Whether `max_rows` left any out.
  bool truncated = false;
  /// How many rows were inserted, updated or deleted.
  std::size_t changed = 0;
  /// What an INSERT INTO entities made, in order.
  std::vector<Entity> spawned;
};

/// Runs SQL on one world. It follows a world that is moved, and may outlive the schema. Each
/// thread needs its own. A statement can reach no file.
///
///     inlay::Sql sql(world, schema);
///     sql.run("UPDATE Health SET points = points - ? WHERE entity IN Poisoned", {5}).value();
///     const inlay::SqlRows weak = *sql.run("SELECT entity FROM Health WHERE points < 10");
class Sql {
 public:
  Sql(World& world, const Schema& schema);
  /// Refuses statements that write.
  Sql(const World& world, const Schema& schema);
  /// `other` refuses every call until another is assigned to it.
  Sql(Sql&& other) noexcept;
  Sql& operator=(Sql&& other) noexcept;
  ~Sql();

  /// Runs one statement, with a parameter for each `?`. INSERT, UPDATE and DELETE see the world as
  /// it was before them, and make all their changes or none. Observers then run as they would for
  /// the same calls on the World. RETURNING gives the rows as they are after that, or for a DELETE
  /// as they were before. Throws on a write while systems are running.
  Result<SqlRows> run(std::string_view statement, const std::vector<Value>& parameters = {},
                      const SqlOptions& options = {});

  /// A table's or a column's name, as it can stand in a statement.
  [[nodiscard]] static std::string quote_name(std::string_view name);

 private:
  std::unique_ptr<detail::SqlSession> session_;
};

}  // namespace inlay
