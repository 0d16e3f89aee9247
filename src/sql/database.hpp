// RAII wrappers for SQLite's connections and statements.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/reflect/value.hpp>

#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <span>

namespace inlay::detail {

std::string quote_name(std::string_view name);

/// Null, an integer, a floating-point number, or the bytes of a text or a blob.
Value value_from_sql(sqlite3_value* value);

/// Takes a cell: see cells.hpp.
void return_to_sql(sqlite3_context* context, const Value& cell);

class Statement {
 public:
  explicit Statement(sqlite3_stmt* handle) noexcept : handle_(handle, &sqlite3_finalize) {}

  /// Null for a statement that is only a comment.
  [[nodiscard]] sqlite3_stmt* get() const noexcept { return handle_.get(); }

  /// Starts again, with these cells as its parameters.
  Result<void> bind(std::span<const Value> cells);

  /// False after the last row.
  Result<bool> step();

  /// Binds, and runs to the end.
  Result<void> run(std::span<const Value> cells = {});

  /// The current row.
  void read(std::vector<Value>& cells) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// It trusts nothing in the file, loads no extension and attaches no other file.
class Database {
 public:
  enum class Mode {
    read,
    write,
    /// Writes without SQLite's file locks, to a file that no other program uses.
    write_unlocked,
  };

  /// An empty path is a database in memory.
  static Result<Database> open(const std::filesystem::path& path, Mode mode);

  /// The primary result code of the latest call, such as SQLITE_BUSY.
  [[nodiscard]] int status() const noexcept { return sqlite3_errcode(get()); }

  [[nodiscard]] sqlite3* get() const noexcept { return handle_.get(); }

  /// Prepares the first statement. With `rest`, that is set to what follows it.
  Result<Statement> prepare(std::string_view text, std::string_view* rest = nullptr);

  Result<void> execute(const std::string& statements);

 private:
  explicit Database(sqlite3* handle) noexcept : handle_(handle, &sqlite3_close_v2) {}

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace inlay::detail
