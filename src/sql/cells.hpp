// How values become cells, and back. A cell is a Value that SQLite can hold: null, an int64_t, a
// double that is a number, or a string. docs/sql.md has the table.
#pragma once

#include <algorithm>
#include <set>

#include "io/internal/json_values.hpp"
#include "reflect/internal/draft.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

struct SqlColumn {
  std::string name;
  /// "INTEGER", "TEXT", or empty where SQLite must not convert what it is given.
  std::string_view declared;
  // For a field: where it is in its component.
  std::string path = {};
  const Shape* shape = nullptr;
  std::size_t offset = 0;

  /// A custom value, and its offset in the component or in the proxy of the one before.
  struct Custom {
    const Shape* shape;
    std::size_t offset;
  };
  /// For a part of a custom type: those on the way to it. `offset` is then within the last proxy.
  std::vector<Custom> inside = {};
  /// For such a part: the position of the column that has the whole custom value.
  std::size_t whole = 0;

  /// A part repeats some of another column. So it is hidden: it can be named, but `*`, an INSERT
  /// with no list of columns, and an export leave it out.
  [[nodiscard]] bool is_part() const noexcept { return !inside.empty(); }
};

/// Hands out names that differ even to SQLite, which ignores letter case.
class UniqueNames {
 public:
  /// `wanted`, or else that with "_2", "_3" and so on.
  std::string take(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

/// Appends a column for each field of a type, and for each field of its nested structs. The
/// parts of custom types come last.
void add_field_columns(const Shape& shape, std::vector<SqlColumn>& columns);

Value cell_of(Entity entity) noexcept;
/// Takes a handle's bits or its text.
std::optional<Entity> entity_in(const Value& cell) noexcept;

/// Throws on a value that could not be read back.
Value cell_of(const Shape& shape, const void* value, JsonHandles handles);
Value json_cell_of(const Shape& shape, const void* value, JsonHandles handles);

/// The cell of a field's column, for a value of its component.
Value cell_of(const SqlColumn& column, const void* component, JsonHandles handles);

/// Each writes over a live value, which stays valid, or over some of a Draft and its `parts`.
Outcome write_cell(const Shape& shape, void* place, const Value& cell, Budget& budget,
                   ZeroFilled* parts = nullptr);
Outcome write_json_cell(const Shape& shape, void* place, const Value& cell, Budget& budget,
                        ZeroFilled* parts = nullptr);

/// Whether the column is of a floating-point field, or an optional one.
bool holds_floats(const SqlColumn& column) noexcept;
/// Whether the column is of an optional field, which NULL makes empty.
bool holds_optionals(const SqlColumn& column) noexcept;

/// For a cell that was read from the column.
inline bool is_nan_cell(const SqlColumn& column, const Value& cell) noexcept {
  return cell.get_if<std::string>() != nullptr && holds_floats(column);
}

/// A parameter of a statement as a cell. Empty for a list or a record.
std::optional<Value> cell_of(const Value& parameter);

}  // namespace inlay::detail
