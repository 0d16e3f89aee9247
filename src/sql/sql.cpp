#include <inlay/relation/hierarchy.hpp>
#include <inlay/sql/sql.hpp>

#include <chrono>
#include <cmath>

#include "reflect/internal/naming.hpp"
#include "relation/internal/hierarchy.hpp"
#include "sql/internal/refusal.hpp"
#include "sql/virtual_table.hpp"
#include "support/attempt.hpp"
#include "support/text.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr int longest_text = 64 << 20;
constexpr int longest_statement = 1 << 20;

/// `handle(id)` if `AsText`, and otherwise `entity(text)`.
template <bool AsText>
void convert_handle(sqlite3_context* context, int, sqlite3_value** values) noexcept {
  const std::exception_ptr thrown = attempt([&] {
    const Entity entity = entity_in(value_from_sql(values[0])).value_or(Entity{});
    if (entity) return_to_sql(context, AsText ? Value(to_string(entity)) : cell_of(entity));
  });
  if (thrown) sqlite3_result_error_nomem(context);
}

/// An entity that would be its own ancestor, once these children had these parents.
Entity find_new_cycle(const World& world, const std::map<Entity, Entity>& parents) {
  std::vector<Entity> children;
  children.reserve(parents.size());
  for (const auto& [child, ignored] : parents) children.push_back(child);
  return find_cycle(children, [&](Entity child) {
    const auto moved = parents.find(child);
    return moved != parents.end() ? moved->second : parent(world, child);
  });
}

}  // namespace

/// An in-memory SQLite connection whose tables are one world's. `run` prepares a statement, steps
/// it to the end while the tables stage its changes, applies those, and last evaluates any
/// RETURNING.
class SqlSession {
 public:
  SqlSession(const World& world, const Schema& schema, bool writable)
      : registry_(schema), world_(world, "Sql::run"), writable_(writable) {}

  Result<SqlRows> run(std::string_view text, const std::vector<Value>& parameters,
                      const SqlOptions& options) {
    if (world_.get() == nullptr) fail("Sql::run: its world is gone.");
    if (running_)
      fail("Sql::run: it is already running a statement. An observer needs its own Sql.");
    running_ = true;
    const OnExit finish([this] {
      running_ = false;
      should_stop_ = nullptr;
      static_cast<StatementState&>(shared_) = StatementState();
    });
    if (text.find('\0') != std::string_view::npos) return Error("the statement holds a zero byte.");
    if (text.size() > longest_statement) return Error("the statement is longer than 1 MiB.");
    if (const Result<void> connected = connect(); !connected) return connected.error();

    shared_.text = StatementText(text);
    shared_.nan_as_null = options.nan_as_null;
    for (const auto& table : shared_.catalog.tables) {
      table->json_handles = options.integer_handles ? JsonHandles::integers : JsonHandles::text;
    }
    shared_.sizes.resize(shared_.catalog.tables.size());
    start_limits(options);
    Result<Prepared> prepared = prepare(text, parameters);
    SqlRows rows;
    const Result<void> ran = prepared ? stage(*prepared, options, rows) : prepared.error();
    if (shared_.thrown) std::rethrow_exception(shared_.thrown);
    if (!ran) return explained(ran.error().what());
    if (is_over_time()) return explained("interrupted");

    if (const Entity looped = find_new_cycle(*world_, shared_.staged.parents)) {
      return Error(describe_entity(*world_, looped) + " would be its own ancestor.");
    }
    if (const Outcome refusal = apply(rows)) {
      return Error(
          "its changes were made, apart from a value that was accepted and then refused: " +
          refusal->what);
    }
    if (shared_.changed_rows.empty() || shared_.changed_rows[0].key.empty()) return rows;

    // Only now are the new handles and the stored values known.
    shared_.find_written_rows(*written_table_, rows.spawned);
    start_limits(options);
    const Result<void> read = read_rows(prepared->returning, options, rows);
    if (shared_.thrown) std::rethrow_exception(shared_.thrown);
    if (read) return rows;
    return Error(std::string("its changes were made, but RETURNING then failed: ") +
                 explained(read.error().what()).what());
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::uint64_t least_working_memory = 16 << 20;

  /// On a virtual table, SQLite's own RETURNING only repeats what an INSERT was given, and refuses
  /// UPDATE and DELETE. So that clause is cut off, and runs as a query over the changed rows.
  struct Prepared {
    Statement body{nullptr};
    /// Null if there is no such clause.
    Statement returning{nullptr};
  };

  /// Makes the tables, at first and whenever the schema has gained a type.
  Result<void> connect() {
    const std::vector<const Shape*> types = types_with_tables(*world_, *registry_);
    if (database_ &&
        std::ranges::equal(types, shared_.catalog.types, {}, {}, &CatalogEntry::shape)) {
      return {};
    }
    database_.reset();
    std::vector<const Shape*> all;
    for (const auto& [name, shape] : registry_->listed()) all.push_back(shape);
    shared_.catalog = make_catalog(*world_, types, std::move(all));

    Result<Database> opened = Database::open({}, Database::Mode::write);
    if (!opened) return opened.error();
    if (Result<void> added = add_virtual_tables(*opened, shared_); !added) return added;
    sqlite3* const handle = opened->get();
    constexpr int pure = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(handle, "handle", 1, pure, nullptr, convert_handle<true>, nullptr,
                            nullptr);
    sqlite3_create_function(handle, "entity", 1, pure, nullptr, convert_handle<false>, nullptr,
                            nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest_text);
    sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, longest_statement);
    sqlite3_set_authorizer(
        handle,
        [](void* self, int action, const char* first, const char*, const char*, const char*) {
          return static_cast<SqlSession*>(self)->authorise(action, first);
        },
        this);
    sqlite3_set_last_insert_rowid(handle, static_cast<sqlite3_int64>(last_spawned_.bits()));
    constexpr int steps_per_check = 64;
    sqlite3_progress_handler(
        handle, steps_per_check,
        [](void* self) {
          auto& session = *static_cast<SqlSession*>(self);
          return session.is_over_time() || session.is_over_memory() || session.is_stopped() ? 1 : 0;
        },
        this);
    database_ = std::move(*opened);
    shared_.database = &*database_;
    return {};
  }

  /// Allows reading and changing rows, and asking what the tables are. It is also how SQLite tells
  /// which table a statement writes to.
  int authorise(int action, const char* name) noexcept {
    if (action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_DELETE) {
      for (const auto& table : shared_.catalog.tables) {
        if (table->name == name) written_table_ = table.get();
      }
      return SQLITE_OK;
    }
    for (const int allowed : {SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE}) {
      if (action == allowed) return SQLITE_OK;
    }
    for (const char* pragma : {"table_info", "table_xinfo", "table_list"}) {
      if (action == SQLITE_PRAGMA && equal_ignoring_case(name, pragma)) return SQLITE_OK;
    }
    return SQLITE_DENY;
  }

  void start_limits(const SqlOptions& options) noexcept {
    shared_.index_budget = shared_.staged.budget = Budget(options.max_bytes);
    start_ = Clock::now();
    max_seconds_ = options.max_seconds;
    should_stop_ = options.should_stop;
    stopped_ = false;
    memory_before_ = sqlite3_memory_used();
    max_memory_ = std::max(options.max_bytes, least_working_memory);
  }

  [[nodiscard]] bool is_over_time() const noexcept {
    return max_seconds_ > 0 &&
           std::chrono::duration<double>(Clock::now() - start_).count() > max_seconds_;
  }

  [[nodiscard]] bool is_stopped() {
    stopped_ = stopped_ || (should_stop_ != nullptr && *should_stop_ && (*should_stop_)());
    return stopped_;
  }

  /// Whether sorts and temporary tables have passed the limit. SQLite keeps one count for the whole
  /// process.
  [[nodiscard]] bool is_over_memory() const noexcept {
    const std::int64_t grown = sqlite3_memory_used() - memory_before_;
    return grown > 0 && static_cast<std::uint64_t>(grown) > max_memory_;
  }

  /// Refuses a text that holds no statement, or several.
  Result<Statement> prepare_one(std::string_view text) {
    std::string_view rest;
    Result<Statement> statement = database_->prepare(text, &rest);
    if (statement && shared_.planner.take_new_joins()) statement = database_->prepare(text);
    if (!statement) return statement;
    if (statement->get() == nullptr) return Error("there is no statement");
    if (const Result<Statement> next = database_->prepare(rest); !next || next->get() != nullptr) {
      return Error("there is more than one statement. Run one at a time");
    }
    return statement;
  }

  /// The query that stands for the RETURNING clause of `body`.
  Result<Statement> prepare_returning(const Statement& body) {
    const std::string table = "main." + quote_name(written_table_->name);
    const std::string with(shared_.text.with);
    const std::string list(*shared_.text.returning);
    // It never runs. It has SQLite refuse what only a SELECT may hold, such as an aggregate.
    Result<Statement> checked =
        prepare_one(with + "INSERT INTO " + table + " DEFAULT VALUES RETURNING " + list +
                    std::string(shared_.text.rest));
    if (!checked) return checked;

    // The body's parameters that WITH lacks are listed first, so the clause's keep their numbers.
    Result<Statement> start = prepare_one(with + "SELECT 0");
    if (!start) return start;
    std::string earlier = "0";
    for (int i = sqlite3_bind_parameter_count(start->get());
         i < sqlite3_bind_parameter_count(body.get()); ++i) {
      const char* const name = sqlite3_bind_parameter_name(body.get(), i + 1);
      earlier.append(",").append(name != nullptr ? name : "?");
    }
    shared_.planner.returned_table = written_table_;
    return prepare_one((with.empty() ? "WITH" : with + ',') +
                       " [earlier parameters] AS (SELECT 0 IN (" + earlier + ")) SELECT " + list +
                       " FROM " + table + " WHERE " + quote_name(written_table_->columns[0].name) +
                       " MATCH 0");
  }

  Result<Prepared> prepare(std::string_view text, const std::vector<Value>& parameters) {
    written_table_ = nullptr;
    Result<Statement> body = prepare_one(shared_.text.body);
    if (shared_.text.returning && body && written_table_ == nullptr) {
      // For SQLite's own message about the misplaced clause.
      shared_.text.returning.reset();
      body = prepare_one(text);
    }
    if (!body) return body.error();
    if (sqlite3_stmt_readonly(body->get()) == 0) {
      if (!writable_) return Error(std::string(write_refusal));
      require_unlocked(*world_, "Sql::run");
    }
    Result<Statement> returning =
        shared_.text.returning ? prepare_returning(*body) : Statement(nullptr);
    if (!returning) return returning.error();

    const auto count_of = [](const Statement& statement) {
      return static_cast<std::size_t>(sqlite3_bind_parameter_count(statement.get()));
    };
    const std::size_t wanted = count_of(shared_.text.returning ? *returning : *body);
    if (wanted != parameters.size()) {
      return Error("the statement has " + std::to_string(wanted) + " parameters, and " +
                   std::to_string(parameters.size()) + " were given");
    }
    std::vector<Value> cells;
    for (const Value& parameter : parameters) {
      const auto* const floating = parameter.get_if<double>();
      const bool is_null = shared_.nan_as_null && floating != nullptr && std::isnan(*floating);
      std::optional<Value> cell = is_null ? Value() : cell_of(parameter);
      if (!cell) return Error("a parameter cannot be a list or a record. Pass JSON text");
      cells.push_back(std::move(*cell));
    }
    Result<void> bound = body->bind(std::span(cells).first(count_of(*body)));
    if (bound && shared_.text.returning) bound = returning->bind(cells);
    if (!bound) return bound.error();
    return Prepared{std::move(*body), std::move(*returning)};
  }

  /// Runs the statement, and leaves its changes staged. For a DELETE, RETURNING gives its final
  /// rows here. For an INSERT or an UPDATE this is a trial on the values as they were given, so
  /// that a clause that fails does so before the world has changed.
  Result<void> stage(Prepared& prepared, const SqlOptions& options, SqlRows& result) {
    Result<void> read = read_rows(prepared.body, options, result);
    if (!read || !shared_.text.returning || sqlite3_stmt_isexplain(prepared.body.get()) != 0)
      return read;
    return read_rows(prepared.returning, options, result);
  }

  /// Replaces the columns and the rows of `result`.
  Result<void> read_rows(Statement& statement, const SqlOptions& options, SqlRows& result) {
    const OnExit rewind([&] { sqlite3_reset(statement.get()); });
    result.columns.clear();
    result.rows.clear();
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      const char* const name = sqlite3_column_name(statement.get(), i);
      result.columns.emplace_back(name != nullptr ? name : "");
    }
    while (true) {
      const Result<bool> stepped = statement.step();
      if (!stepped) return stepped.error();
      result.truncated = *stepped && result.rows.size() == options.max_rows;
      if (!*stepped || result.truncated) return {};
      statement.read(result.rows.emplace_back());
      std::uint64_t bytes = 64;
      for (const Value& cell : result.rows.back()) {
        const auto* const text = cell.get_if<std::string>();
        bytes += sizeof(Value) + (text != nullptr ? text->size() : 0);
      }
      if (!shared_.staged.budget.spend(1, bytes)) {
        return Error("its rows take more memory than the limit. See SqlOptions::max_bytes");
      }
    }
  }

  /// SQLite's message, with a hint where one is known.
  [[nodiscard]] Error explained(std::string message) const {
    if (message == "interrupted") {
      if (stopped_) return Error("it was stopped on request.");
      if (!is_over_time())
        return Error("its work takes more memory than the limit. See SqlOptions::max_bytes.");
      return Error("it ran past its time limit of " + to_string(Value(max_seconds_)) + " seconds.");
    }
    if (message.ends_with("not authorized") || message.starts_with("authorization denied")) {
      return Error("only SELECT, INSERT, UPDATE and DELETE are allowed.");
    }
    // Newer versions quote the name, and add a guess of their own.
    if (const std::size_t guess = message.rfind("\" - should this be a string literal");
        guess != std::string::npos) {
      message.erase(guess);
      std::erase(message, '"');
    }
    const bool of_table = message.starts_with("no such table: ");
    const std::string wrong = message.substr(message.find_last_of(" .") + 1);
    Nearest nearest(wrong);
    for (const auto& table : shared_.catalog.tables) {
      if (of_table) nearest.consider(table->name);
      if (!message.starts_with("no such column: ")) continue;
      for (const SqlColumn& column : table->columns) {
        if (column.name != wrong) nearest.consider(column.name);
      }
    }
    message = as_sentence(std::move(message));
    const SqlColumn* const part =
        message.starts_with("no such column: ") ? first_part_of(wrong) : nullptr;
    return Error(message + (part != nullptr ? " Did you mean " + in_quotes(part->name) + '?'
                                            : nearest.suggestion()));
  }

  /// The first column of a nested struct of this name, in a table that the statement mentions.
  [[nodiscard]] const SqlColumn* first_part_of(const std::string& name) const {
    const std::string statement = in_lower_case(shared_.text.body);
    const std::string prefix = in_lower_case(name) + '_';
    for (const auto& table : shared_.catalog.tables) {
      if (statement.find(in_lower_case(table->name)) == std::string::npos) continue;
      for (const SqlColumn& column : table->columns) {
        const bool is_nested = column.path.find('.') != std::string::npos;
        if (is_nested && in_lower_case(column.name).starts_with(prefix)) return &column;
      }
    }
    return nullptr;
  }

  /// Makes the staged changes. If an observer throws, the other steps still run. So they do
  /// if a value is refused, and it returns the first such refusal.
  Outcome apply(SqlRows& result) {
    World& world = *world_;
    // All the children are detached first, so that no order of the moves passes through a cycle.
    for (const auto& [child, new_parent] : shared_.staged.parents) set_parent(world, child, {});
    for (const auto& [child, new_parent] : shared_.staged.parents)
      set_parent(world, child, new_parent);
    FirstFailure failure;
    Outcome first_refusal;
    for (const Function<void()>& step : shared_.staged.steps) {
      const std::exception_ptr thrown = attempt([&] { step(); });
      // A step that cannot build its value stops by throwing, which only repeats the refusal.
      const Outcome refusal = std::exchange(shared_.staged.refusal, std::nullopt);
      if (thrown && !refusal) failure.attempt([&] { std::rethrow_exception(thrown); });
      if (!first_refusal) first_refusal = refusal;
    }
    result.changed = shared_.changed;
    result.spawned = std::move(shared_.staged.spawned);
    shared_.staged = {};
    if (!result.spawned.empty()) last_spawned_ = result.spawned.back();
    sqlite3_set_last_insert_rowid(database_->get(),
                                  static_cast<sqlite3_int64>(last_spawned_.bits()));
    failure.rethrow();
    return first_refusal;
  }

  SharedRegistry registry_;
  WorldRef world_;
  bool writable_;
  SharedTables shared_;
  std::optional<Database> database_;
  Entity last_spawned_;
  /// The table that the statement writes to, if any.
  LiveTable* written_table_ = nullptr;

  bool running_ = false;
  Clock::time_point start_;
  double max_seconds_ = 0;
  /// The running statement's, if it has one.
  const std::function<bool()>* should_stop_ = nullptr;
  bool stopped_ = false;
  std::int64_t memory_before_ = 0;
  std::uint64_t max_memory_ = 0;
};

}  // namespace detail

Sql::Sql(World& world, const Schema& schema)
    : session_(std::make_unique<detail::SqlSession>(world, schema, true)) {}
Sql::Sql(const World& world, const Schema& schema)
    : session_(std::make_unique<detail::SqlSession>(world, schema, false)) {}
Sql::Sql(Sql&& other) noexcept = default;
Sql& Sql::operator=(Sql&& other) noexcept = default;
Sql::~Sql() = default;

Result<SqlRows> Sql::run(std::string_view statement, const std::vector<Value>& parameters,
                         const SqlOptions& options) {
  if (!session_) detail::fail("Sql::run: this Sql has been moved from.");
  return session_->run(statement, parameters, options);
}

std::string Sql::quote_name(std::string_view name) { return detail::quote_name(name); }

}  // namespace inlay
