#include <inlay/relation/hierarchy.hpp>
#include <inlay/sql/sql.hpp>

#include <chrono>
#include <unordered_map>

#include "core/attempt.hpp"
#include "reflect/naming.hpp"
#include "sql/virtual_table.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr int longest_text = 64 << 20;
constexpr int longest_statement = 1 << 20;

/// Allows reading and changing rows, and asking what the tables are.
int authorise(void*, int action, const char* first, const char*, const char*,
              const char*) noexcept {
  for (const int allowed : {SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE,
                            SQLITE_INSERT, SQLITE_UPDATE, SQLITE_DELETE}) {
    if (action == allowed) return SQLITE_OK;
  }
  for (const char* pragma : {"table_info", "table_xinfo", "table_list"}) {
    if (action == SQLITE_PRAGMA && equal_ignoring_case(first, pragma)) return SQLITE_OK;
  }
  return SQLITE_DENY;
}

/// `handle(id)` if `AsText`, and otherwise `entity(text)`.
template <bool AsText>
void convert_handle(sqlite3_context* context, int, sqlite3_value** values) noexcept {
  const std::exception_ptr thrown = attempt([&] {
    const Entity entity = entity_in(value_from_sql(values[0])).value_or(Entity{});
    if (entity) return_to_sql(context, AsText ? Value(to_string(entity)) : cell_of(entity));
  });
  if (thrown) sqlite3_result_error_nomem(context);
}

/// Whether the hierarchy would have a cycle, once these children had these parents.
std::optional<Entity> find_cycle(const World& world, const std::map<Entity, Entity>& parents) {
  // The child whose climb first passed there.
  std::unordered_map<Entity, Entity> climbs;
  for (const auto& [child, ignored] : parents) {
    for (Entity at = child; at;) {
      const auto [climb, fresh] = climbs.emplace(at, child);
      if (!fresh && climb->second == child) return at;
      if (!fresh) break;
      const auto moved = parents.find(at);
      at = moved != parents.end() ? moved->second : parent(world, at);
    }
  }
  return std::nullopt;
}

}  // namespace

class SqlSession {
 public:
  SqlSession(const World& world, const Schema& schema, bool writable)
      : registry_(schema), storage_(Internals::storage(world)), writable_(writable) {}

  Result<SqlRows> run(std::string_view text, const std::vector<Value>& parameters,
                      const SqlOptions& options) {
    if (storage_->owner == nullptr) fail("Sql::run: its world is gone.");
    if (running_)
      fail("Sql::run: it is already running a statement. An observer needs its own Sql.");
    running_ = true;
    const OnExit finish([this] { running_ = false; });
    if (const Result<void> connected = connect(); !connected) return connected.error();

    host_.begin_statement(options.max_bytes);
    start_ = Clock::now();
    max_seconds_ = options.max_seconds;
    memory_before_ = sqlite3_memory_used();
    max_memory_ = std::max(options.max_bytes, least_working_memory);
    Result<SqlRows> rows = read_rows(text, parameters, options);
    if (host_.thrown) std::rethrow_exception(host_.thrown);
    if (!rows) return explained(rows.error().what());
    if (is_late()) return explained("interrupted");

    if (const auto looped = find_cycle(*storage_->owner, host_.pending.parents)) {
      return Error(describe_entity(*storage_, *looped) + " would be its own ancestor.");
    }
    apply(*rows);
    return rows;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::uint64_t least_working_memory = 16 << 20;

  /// Makes the tables, at first and whenever the schema has gained a type.
  Result<void> connect() {
    const std::vector<const Shape*> subjects = subjects_of(*storage_, *registry_);
    if (database_ &&
        std::ranges::equal(subjects, host_.catalogue.subjects, {}, {}, &SqlSubject::shape)) {
      return {};
    }
    database_.reset();
    std::vector<const Shape*> all;
    for (const auto& [name, shape] : registry_->listed()) all.push_back(shape);
    host_.catalogue = make_catalogue(*storage_, subjects, std::move(all));

    Result<Database> opened = Database::open({}, Database::Mode::write);
    if (!opened) return opened.error();
    if (Result<void> added = add_virtual_tables(*opened, host_); !added) return added;
    sqlite3* const handle = opened->get();
    constexpr int pure = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(handle, "handle", 1, pure, nullptr, convert_handle<true>, nullptr,
                            nullptr);
    sqlite3_create_function(handle, "entity", 1, pure, nullptr, convert_handle<false>, nullptr,
                            nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest_text);
    sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, longest_statement);
    sqlite3_set_authorizer(handle, authorise, nullptr);
    constexpr int steps_per_check = 64;
    sqlite3_progress_handler(
        handle, steps_per_check,
        [](void* self) {
          const auto& session = *static_cast<const SqlSession*>(self);
          return session.is_late() || session.is_swollen() ? 1 : 0;
        },
        this);
    database_ = std::move(*opened);
    return {};
  }

  [[nodiscard]] bool is_late() const noexcept {
    return max_seconds_ > 0 &&
           std::chrono::duration<double>(Clock::now() - start_).count() > max_seconds_;
  }

  /// By sorts and temporary tables. SQLite keeps one count for the whole process.
  [[nodiscard]] bool is_swollen() const noexcept {
    const std::int64_t grown = sqlite3_memory_used() - memory_before_;
    return grown > 0 && static_cast<std::uint64_t>(grown) > max_memory_;
  }

  Result<Statement> prepare(std::string_view text, const std::vector<Value>& parameters) {
    if (text.find('\0') != std::string_view::npos) return Error("the statement holds a zero byte");
    std::string_view rest;
    Result<Statement> statement = database_->prepare(text, &rest);
    if (!statement) return statement;
    if (statement->get() == nullptr) return Error("there is no statement");
    if (const Result<Statement> next = database_->prepare(rest); !next || next->get() != nullptr) {
      return Error("there is more than one statement. Run one at a time");
    }
    if (sqlite3_stmt_readonly(statement->get()) == 0) {
      if (!writable_) return Error("this world can only be read");
      require_unlocked(*storage_, "Sql::run");
    }

    const auto wanted = static_cast<std::size_t>(sqlite3_bind_parameter_count(statement->get()));
    if (wanted != parameters.size()) {
      return Error("the statement has " + std::to_string(wanted) + " parameters, and " +
                   std::to_string(parameters.size()) + " were given");
    }
    std::vector<Value> cells;
    for (const Value& parameter : parameters) {
      std::optional<Value> cell = cell_of(parameter);
      if (!cell) return Error("a parameter cannot be a list or a record. Pass JSON text");
      cells.push_back(std::move(*cell));
    }
    if (const Result<void> bound = statement->bind(cells); !bound) return bound.error();
    return statement;
  }

  Result<SqlRows> read_rows(std::string_view text, const std::vector<Value>& parameters,
                            const SqlOptions& options) {
    Result<Statement> statement = prepare(text, parameters);
    if (!statement) return statement.error();
    SqlRows result;
    for (int i = 0; i < sqlite3_column_count(statement->get()); ++i) {
      const char* const name = sqlite3_column_name(statement->get(), i);
      result.columns.emplace_back(name != nullptr ? name : "");
    }
    // A statement that writes has staged all its changes before its first row.
    while (true) {
      const Result<bool> stepped = statement->step();
      if (!stepped) return stepped.error();
      result.truncated = *stepped && result.rows.size() == options.max_rows;
      if (!*stepped || result.truncated) return result;
      statement->read(result.rows.emplace_back());
      std::uint64_t bytes = 64;
      for (const Value& cell : result.rows.back()) {
        const auto* const words = cell.get_if<std::string>();
        bytes += sizeof(Value) + (words != nullptr ? words->size() : 0);
      }
      if (!host_.pending.budget.spend(1, bytes)) {
        return Error("its rows take more memory than the limit. See SqlOptions::max_bytes");
      }
    }
  }

  /// SQLite's words, with a hint where one is known.
  [[nodiscard]] Error explained(std::string message) const {
    if (message == "interrupted") {
      if (!is_late())
        return Error("its work takes more memory than the limit. See SqlOptions::max_bytes.");
      return Error("it ran past its time limit of " + to_string(Value(max_seconds_)) + " seconds.");
    }
    if (message.ends_with("not authorized") || message.starts_with("authorization denied")) {
      return Error("only SELECT, INSERT, UPDATE and DELETE are allowed.");
    }
    const bool of_table = message.starts_with("no such table: ");
    const std::string wrong = message.substr(message.find_last_of(" .") + 1);
    Nearest nearest(wrong);
    for (const auto& table : host_.catalogue.tables) {
      if (of_table) nearest.consider(table->name);
      if (!message.starts_with("no such column: ")) continue;
      for (const SqlColumn& column : table->columns) {
        if (column.name != wrong) nearest.consider(column.name);
      }
    }
    if (!message.ends_with('.') && !message.ends_with('?')) message += '.';
    return Error(message + nearest.suggestion());
  }

  void apply(SqlRows& result) {
    World& world = *storage_->owner;
    // All are taken out first, so that no order of the moves passes through a cycle.
    for (const auto& [child, above] : host_.pending.parents) set_parent(world, child, {});
    for (const auto& [child, above] : host_.pending.parents) set_parent(world, child, above);
    FirstFailure failure;
    for (const Function<void()>& step : host_.pending.steps) failure.attempt([&] { step(); });
    result.changed = host_.changed;
    result.spawned = std::move(host_.pending.spawned);
    host_.pending = {};
    if (!result.spawned.empty()) last_spawned_ = result.spawned.back();
    sqlite3_set_last_insert_rowid(database_->get(),
                                  static_cast<sqlite3_int64>(last_spawned_.bits()));
    failure.rethrow();
  }

  SharedRegistry registry_;
  StorageRef storage_;
  bool writable_;
  TableHost host_;
  std::optional<Database> database_;
  Entity last_spawned_;

  bool running_ = false;
  Clock::time_point start_;
  double max_seconds_ = 0;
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
