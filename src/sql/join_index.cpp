#include "sql/join_index.hpp"

#include <bit>
#include <cmath>

#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// As a column's affinity turns a floating-point number into text, it keeps 15 digits. Below this
/// size that changes no integer.
constexpr double exact_as_text = 1e15;

/// Equal for texts that NOCASE or RTRIM finds equal. NOCASE stops at a zero byte.
std::uint64_t hash_collated(std::string_view text) noexcept {
  text = text.substr(0, text.find('\0'));
  std::uint64_t hash = 1;
  for (const char character : text.substr(0, text.find_last_not_of(' ') + 1)) {
    hash = mix_hash(hash, static_cast<unsigned char>(lower_case(character)));
  }
  return hash;
}

/// Equal for an integer and a floating-point number of the same value.
std::uint64_t hash_sql_number(double number, std::optional<std::int64_t> integer,
                              bool in_text_column) noexcept {
  if (in_text_column && number != 0 && std::abs(number) < exact_as_text) {
    char digits[32];
    return hash_collated(sqlite3_snprintf(sizeof digits, digits, "%!.15g", number));
  }
  if (!integer && number == std::trunc(number) && number >= -0x1p63 && number < 0x1p63) {
    integer = static_cast<std::int64_t>(number);
  }
  return integer ? static_cast<std::uint64_t>(*integer) : std::bit_cast<std::uint64_t>(number);
}

/// The text without its spaces and plus sign, if SQLite takes it for a number, and otherwise empty.
/// sqlite3_value_numeric_type would tell, but it changes the value, and in SQLite 3.53 it crashes
/// on a copy.
std::string_view spelled_number(std::string_view text) noexcept {
  const auto skip = [&](std::string_view characters, std::size_t most) {
    const std::size_t count = std::min({text.find_first_not_of(characters), text.size(), most});
    text.remove_prefix(count);
    return count;
  };
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view spaces = " \t\n\v\f\r";
  constexpr std::size_t all = std::string_view::npos;
  skip(spaces, all);
  std::string_view number = text.substr(text.starts_with('+') ? 1 : 0);
  skip("+-", 1);
  std::size_t digit_count = skip(digits, all);
  if (skip(".", 1) != 0) digit_count += skip(digits, all);
  if (skip("eE", 1) != 0) {
    skip("+-", 1);
    if (skip(digits, all) == 0) return {};
  }
  number.remove_suffix(text.size());
  skip(spaces, all);
  return digit_count != 0 && text.empty() ? number : std::string_view();
}

/// Text that spells a number has that number's hash. Empty if SQLite is out of memory.
std::optional<std::uint64_t> hash_sql_value(sqlite3_value* value, bool in_text_column) noexcept {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return UINT64_MAX / 3;
  if (type == SQLITE_FLOAT) return hash_sql_number(sqlite3_value_double(value), {}, in_text_column);
  if (type == SQLITE_INTEGER) {
    return hash_sql_number(sqlite3_value_double(value), sqlite3_value_int64(value), in_text_column);
  }

  // The conversions below change the value, which the statement may still need.
  const std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)> copy(sqlite3_value_dup(value),
                                                                      &sqlite3_value_free);
  if (!copy) return std::nullopt;
  const auto* const start = static_cast<const char*>(sqlite3_value_blob(copy.get()));
  const std::string_view bytes(start, static_cast<std::size_t>(sqlite3_value_bytes(copy.get())));
  if (const std::string_view number = spelled_number(bytes.substr(0, bytes.find('\0')));
      type == SQLITE_TEXT && !number.empty()) {
    return hash_sql_number(sqlite3_value_double(copy.get()), parse_whole<std::int64_t>(number),
                           in_text_column);
  }
  return type == SQLITE_TEXT ? hash_collated(bytes) : std::hash<std::string_view>()(bytes);
}

/// Whether the number and its text are sure to have the same hash, in a TEXT column.
bool hashes_as_its_text(double number) noexcept {
  return number == 0 || (std::abs(number) > 1e-100 && std::abs(number) <= exact_as_text - 1);
}

}  // namespace

Result<void> JoinIndex::build_if_due(Database& database, Budget& budget) {
  if (progress_ != Progress::unbuilt || scanned_blocks_ < table_->blocks()) return {};
  std::vector<Row> rows;
  const auto rows_of = [&](std::uint32_t block) -> const std::vector<Row>& {
    rows.clear();
    table_->scan(block, rows);
    return rows;
  };
  std::size_t count = 0;
  for (std::uint32_t block = 0; block < table_->blocks(); ++block) count += rows_of(block).size();
  progress_ = Progress::over_budget;
  if (!budget.spend(count, sizeof(Entry))) return {};

  // The cells come through SQLite, so they are those that the join sees, within its time limit.
  std::string columns;
  for (const Term& term : terms_) {
    columns += (columns.empty() ? "" : ", ") + quote_name(table_->columns[term.column].name);
  }
  Result<Statement> cells =
      database.prepare("SELECT " + columns + " FROM " + quote_name(table_->name));
  if (!cells) return cells.error();
  entries_.reserve(count);
  for (std::uint32_t block = 0; block < table_->blocks(); ++block) {
    for (const Row row : rows_of(block)) {
      if (const Result<bool> stepped = cells->step(); !stepped) return stepped.error();
      std::uint64_t hash = 0;
      int position = 0;
      for (const Term& term : terms_) {
        const auto part =
            hash_sql_value(sqlite3_column_value(cells->get(), position++), is_text(term));
        if (!part) return Error(sqlite3_errstr(SQLITE_NOMEM));
        hash = mix_hash(hash, *part);
      }
      entries_.push_back({hash, row});
    }
  }
  std::sort(entries_.begin(), entries_.end(), [](const Entry& left, const Entry& right) {
    if (left.hash != right.hash) return left.hash < right.hash;
    return std::pair(left.row.entity.index(), left.row.part) <
           std::pair(right.row.entity.index(), right.row.part);
  });
  progress_ = Progress::built;
  return {};
}

std::optional<std::span<const JoinIndex::Entry>> JoinIndex::find(sqlite3_value** values) const {
  if (progress_ != Progress::built) return std::nullopt;
  std::uint64_t hash = 0;
  for (const Term& term : terms_) {
    sqlite3_value* const value = *values++;
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL && !term.matches_null) return std::span<const Entry>();
    if (type == SQLITE_FLOAT && is_text(term) && !hashes_as_its_text(sqlite3_value_double(value))) {
      return std::nullopt;
    }
    const std::optional<std::uint64_t> part = hash_sql_value(value, is_text(term));
    if (!part) return std::nullopt;
    hash = mix_hash(hash, *part);
  }
  const auto found = std::ranges::equal_range(entries_, hash, {}, &Entry::hash);
  return std::span<const Entry>(found.begin(), found.end());
}

}  // namespace inlay::detail
