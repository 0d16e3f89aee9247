#include "sql/database.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

Error last_error(sqlite3* database) { return Error(valid_utf8(sqlite3_errmsg(database))); }

// Has SQLite take its own copy.
const auto transient = SQLITE_TRANSIENT;  // NOLINT(performance-no-int-to-ptr)

}  // namespace

std::string quote_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char character : name) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

Value value_from_sql(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return sqlite3_value_int64(value);
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    default:
      break;
  }
  const void* const bytes = sqlite3_value_type(value) == SQLITE_TEXT ? sqlite3_value_text(value)
                                                                     : sqlite3_value_blob(value);
  const auto size = static_cast<std::size_t>(sqlite3_value_bytes(value));
  return size != 0 ? std::string(static_cast<const char*>(bytes), size) : std::string();
}

void return_to_sql(sqlite3_context* context, const Value& cell) {
  if (const auto* const number = cell.get_if<std::int64_t>()) {
    sqlite3_result_int64(context, *number);
  } else if (const auto* const floating = cell.get_if<double>()) {
    sqlite3_result_double(context, *floating);
  } else if (const auto* const text = cell.get_if<std::string>()) {
    is_utf8(*text)
        ? sqlite3_result_text64(context, text->data(), text->size(), transient, SQLITE_UTF8)
        : sqlite3_result_blob64(context, text->data(), text->size(), transient);
  }
}

Result<void> Statement::bind(std::span<const Value> cells) {
  sqlite3_reset(get());
  int position = 0;
  for (const Value& cell : cells) {
    int status = sqlite3_bind_null(get(), ++position);
    if (const auto* const number = cell.get_if<std::int64_t>()) {
      status = sqlite3_bind_int64(get(), position, *number);
    } else if (const auto* const floating = cell.get_if<double>()) {
      status = sqlite3_bind_double(get(), position, *floating);
    } else if (const auto* const text = cell.get_if<std::string>()) {
      status = is_utf8(*text)
                   ? sqlite3_bind_text64(get(), position, text->data(), text->size(), transient,
                                         SQLITE_UTF8)
                   : sqlite3_bind_blob64(get(), position, text->data(), text->size(), transient);
    }
    if (status != SQLITE_OK) return Error(sqlite3_errstr(status));
  }
  return {};
}

Result<bool> Statement::step() {
  const int status = sqlite3_step(get());
  if (status == SQLITE_ROW || status == SQLITE_DONE) return status == SQLITE_ROW;
  return last_error(sqlite3_db_handle(get()));
}

Result<void> Statement::run(std::span<const Value> cells) {
  if (Result<void> bound = bind(cells); !bound) return bound;
  const Result<bool> stepped = step();
  if (!stepped) return stepped.error();
  return {};
}

void Statement::read(std::vector<Value>& cells) const {
  cells.resize(static_cast<std::size_t>(sqlite3_column_count(get())));
  int position = 0;
  for (Value& cell : cells) cell = value_from_sql(sqlite3_column_value(get(), position++));
}

Result<Database> Database::open(const std::filesystem::path& path, Mode mode) {
  // SqlOptions::max_bytes needs SQLite to count its memory, which Apple's build does only if asked
  // before its first use.
  [[maybe_unused]] static const bool counts_memory =
      sqlite3_compileoption_used("DEFAULT_MEMSTATUS=0") == 0 ||
      sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK;
  // An absolute name is never taken for a URI.
  std::error_code ignored;
  const std::string name = path.empty() ? ":memory:" : name_of(absolute(path, ignored));
  sqlite3* handle = nullptr;
  const int flags = mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  // A draft is already locked. Over NFS, SQLite's locks would clash with that lock.
  const bool unlocked = mode == Mode::write_unlocked;
  const char* const system = unlocked && sqlite3_vfs_find("unix-none") ? "unix-none" : nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, system);
  Database database(handle);
  if (status != SQLITE_OK) return last_error(handle);

  // Without DQS, a misspelt name in double quotes is an error and not a string.
  for (const int option : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
                           SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                           SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, SQLITE_DBCONFIG_DQS_DML}) {
    sqlite3_db_config(handle, option, 0, nullptr);
  }
  sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
  if (!unlocked) sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  const Result<void> set =
      database.execute("PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON");
  if (!set) return set.error();
  return database;
}

Result<Statement> Database::prepare(std::string_view text, std::string_view* rest) {
  if (text.size() > INT32_MAX) return Error("the statement is too long");
  sqlite3_stmt* handle = nullptr;
  const char* const start = text.empty() ? "" : text.data();
  const char* tail = nullptr;
  if (sqlite3_prepare_v2(get(), start, static_cast<int>(text.size()), &handle, &tail) !=
      SQLITE_OK) {
    return last_error(get());
  }
  if (rest != nullptr) *rest = text.substr(static_cast<std::size_t>(tail - start));
  return Statement(handle);
}

Result<void> Database::execute(const std::string& statements) {
  if (sqlite3_exec(get(), statements.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) return {};
  return last_error(get());
}

}  // namespace inlay::detail
