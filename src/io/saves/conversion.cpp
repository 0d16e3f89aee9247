#include "io/saves/conversion.hpp"

#include "io/internal/manifest.hpp"
#include "io/saves/local_tables.hpp"
#include "reflect/internal/assign.hpp"
#include "support/attempt.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

bool have_same_layout(const Table& old_table, Table new_table) {
  new_table.key = old_table.key;
  return same_layout(describe_tables(*old_table.subject->registry, {old_table}),
                     describe_tables(*new_table.subject->registry, {new_table}));
}

/// The fast path, for a table whose layout has not changed.
Result<void> copy_table(const Table& from, WorldBuilder& builder, std::size_t table) {
  for (const std::uint32_t block : from.column.blocks()) {
    const Outcome problem = builder.copy_block(table, block, from, {block, all_bits});
    if (problem) return Error(problem->what);
  }
  Outcome problem;
  if (from.column.resource() != nullptr) {
    const auto copy = [&](void* place, ZeroFilled* parts) {
      return copy_fields(*builder.tables()[table].shape, place,
                         {from.shape, from.column.resource()}, &builder.budget(), parts);
    };
    if (builder.needs_draft(table)) {
      problem = builder.add_drafted(table, {}, copy);
    } else {
      const Result<void*> place = builder.add_resource(table);
      if (!place) return place.error();
      problem = copy(*place, nullptr);
    }
  }
  return problem ? problem->error(builder.tables()[table].name) : Result<void>();
}

/// Between a relation's one link and its list of them, where nothing is lost.
void fit_links(Value& links, bool to_many) {
  const auto* const list = links.get_if<Value::List>();
  if (to_many && list == nullptr) links = Value::List{links};
  if (!to_many && list != nullptr && list->size() == 1) links = Value(list->front());
}

}  // namespace

TableKey Conversion::latest(TableKey key) const {
  key.subject = game_.evolution.latest({}, key.subject, [&](const std::string& name) {
    return game_.find_exactly(name) != nullptr;
  });
  return key;
}

Conversion::PendingTable& Conversion::open(std::string_view type, StorageRole role) {
  const TableKey key = latest({std::string(type), role, {}});
  PendingTable& pending = pending_[key.name()];
  pending.key = key;
  open(pending);
  return pending;
}

std::string Conversion::local_type_of(const PendingTable& pending) const {
  return latest({type_of_local_table(pending.key.subject), StorageRole::values, {}}).subject;
}

std::vector<Conversion::PendingTable*> Conversion::open_locals(std::string_view type) {
  const std::string wanted = latest({std::string(type), StorageRole::values, {}}).subject;
  std::vector<PendingTable*> locals;
  for (auto& [name, pending] : pending_) {
    if (wanted.empty() || local_type_of(pending) != wanted) continue;
    open(pending);
    locals.push_back(&pending);
  }
  return locals;
}

void Conversion::open(PendingTable& pending) const {
  const Table* const table = std::exchange(pending.saved, nullptr);
  if (table == nullptr) return;
  for (const Entity entity : table->column.entities()) {
    pending.values.emplace_hint(pending.values.end(), entity,
                                saved_value_of(*table->shape, table->column.value(entity.index())));
  }
  if (table->column.resource() != nullptr) {
    pending.resource = saved_value_of(*table->shape, table->column.resource());
  }
}

Result<void> Conversion::migrate() {
  const auto& steps = game_.evolution.steps;
  Migration migration(*this);
  for (auto at = steps.upper_bound(old_types_.evolution.version); at != steps.end(); ++at) {
    const Result<void> done = catching([&] { at->second(migration); });
    if (done) continue;
    return Error("the migration to version " + std::to_string(at->first) +
                 " failed: " + done.error().what());
  }
  return {};
}

bool Conversion::may_be_discarded(PendingTable& pending) const {
  if (pending.key.role == StorageRole::mark) return true;
  if (game_.evolution.dropped.contains(pending.key.subject)) return true;
  if (game_.evolution.dropped.contains(local_type_of(pending))) return true;
  if (!is_queue(pending.key.role) && pending.saved != nullptr) {
    return pending.saved->column.empty();
  }
  open(pending);
  if (!pending.resource || !is_queue(pending.key.role)) {
    return pending.values.empty() && !pending.resource;
  }
  return (*pending.resource)["values"] == Value::List{};
}

Result<void> Conversion::convert(PendingTable& pending, WorldBuilder& builder, std::size_t table) {
  const Table& to = builder.tables()[table];
  const Table* const from = pending.saved;
  if (from != nullptr && have_same_layout(*from, to)) return copy_table(*from, builder, table);

  const auto put = [&](Entity entity, Value value) -> Result<void> {
    if (to.key.role == StorageRole::links) fit_links(value, to.subject->binding.relation->to_many);
    const auto fill = [&](void* place, ZeroFilled* parts) {
      return assign_new(*to.shape, place, value, {.upgrade = &upgrade_, .zero_filled = parts});
    };
    Outcome problem;
    if (builder.needs_draft(table)) {
      problem = builder.add_drafted(table, entity, fill);
    } else {
      const Result<void*> place =
          entity ? builder.add_value(table, entity) : builder.add_resource(table);
      if (!place) return place.error();
      problem = fill(*place, nullptr);
    }
    if (!problem) return {};
    return Error(problem_in(to, entity, *problem).what);
  };
  Result<void> done;
  if (from == nullptr) {
    for (auto& [entity, value] : pending.values) {
      if (done) done = put(entity, std::move(value));
    }
    return done && pending.resource ? put({}, std::move(*pending.resource)) : done;
  }
  for (const Entity entity : from->column.entities()) {
    if (done) done = put(entity, saved_value_of(*from->shape, from->column.value(entity.index())));
  }
  const void* const resource = from->column.resource();
  return done && resource != nullptr ? put({}, saved_value_of(*from->shape, resource)) : done;
}

Result<std::unique_ptr<World>> Conversion::run(const LoadOptions& options,
                                               std::pmr::memory_resource* memory) {
  const Result<Contents> contents = contents_of(old_, old_types_);
  if (!contents) return contents.error();
  for (const Table& table : contents->tables) {
    const TableKey key = latest(table.key);
    const auto [at, fresh] = pending_.try_emplace(key.name(), PendingTable{key, &table, {}, {}});
    if (fresh) continue;
    return Error("both " + at->second.saved->name + " and " + table.name + " would become " +
                 at->first + '.');
  }
  if (const Result<void> migrated = migrate(); !migrated) return migrated.error();

  std::vector<Table> tables;
  std::map<std::string, std::uint32_t> positions;
  for (auto& [name, pending] : pending_) {
    if (std::optional<Table> table = find_table(game_, pending.key)) {
      positions[name] = static_cast<std::uint32_t>(tables.size());
      tables.push_back(std::move(*table));
    } else if (!may_be_discarded(pending)) {
      const std::string quoted = in_quotes(pending.key.subject);
      return Error("it has " + name +
                   ", which the schema has no place for. Its data would be lost. " +
                   "Add the type, or declare rename(" + quoted + ", ...) or drop(" + quoted +
                   ") with inlay::Upgrades.");
    }
  }
  std::vector<std::vector<std::uint32_t>> kinds;
  for (const std::vector<std::uint32_t>& old_kind : contents->kinds) {
    std::vector<std::uint32_t>& kind = kinds.emplace_back();
    for (const std::uint32_t member : old_kind) {
      const auto found = positions.find(latest(contents->tables[member].key).name());
      if (found != positions.end()) kind.push_back(found->second);
    }
  }

  WorldBuilder builder(std::move(tables), kinds, options, memory);
  Result<void> done = builder.copy_slots(old_, *contents, {});
  for (const auto& [name, table] : positions) {
    if (done) done = convert(pending_[name], builder, table);
  }
  if (!done) return done.error();
  return builder.finish();
}

}  // namespace inlay::detail
