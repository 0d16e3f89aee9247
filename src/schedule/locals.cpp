#include "schedule/locals.hpp"

namespace inlay::detail {

std::size_t Requirements::add_local(const Part& value) {
  locals.push_back({value, std::to_string(locals.size())});
  return locals.size() - 1;
}

Column& local_column(State& state, const TypeInfo& type, std::string_view owner, bool transient) {
  TypeInfo own = type;
  own.transient = type.transient || transient;
  own.copyable = type.copyable && !transient;
  own.name_hash = mix_hash(mix_hash(type.name_hash, hash_text(owner)), transient ? 2 : 1);
  own.layout_hash = hash_layout(own);
  own.role = TypeRole::system_local;
  own.subject = owner;
  return column_for(state, own);
}

ColumnView ensure_local(World& world, const TypeInfo& type, std::string_view owner) {
  return ColumnView(local_column(state_of(world), type, owner, false));
}

TypeInfo value_type_of_local(const TypeInfo& local) noexcept {
  TypeInfo type = local;
  type.name_hash = hash_text(type.name);
  type.layout_hash = hash_layout(type);
  type.role = TypeRole::user;
  type.subject = {};
  return type;
}

std::string_view system_of_local(const Column& column) noexcept {
  if (column.type.role != TypeRole::system_local) return {};
  return column.type.subject.substr(0, column.type.subject.rfind('/'));
}

void bind_locals(State& state, SystemRecord& system) {
  for (LocalSlot& local : system.requirements.locals) {
    local.column =
        &local_column(state, *local.value.type, system.key + '/' + local.name, system.of_frame);
  }
}

void open_locals(State& state, const SystemRecord& system) {
  for (const LocalSlot& local : system.requirements.locals) {
    if (local.column->resource != nullptr) continue;
    put_resource(state, {&column_of(*local.column).type, nullptr, local.value.build}, "run");
  }
}

void require_same_type(const SystemRecord& system, const Column& column) {
  if (column.type.transient) return;
  for (const LocalSlot& local : system.requirements.locals) {
    const Column& wanted = column_of(*local.column);
    if (&wanted == &column || wanted.type.subject != column.type.subject) continue;
    fail("run: " + describe(system) + " takes a Local<" + std::string(wanted.type.name) +
         ">, but the world holds a Local<" + std::string(column.type.name) +
         "> in its place. Rename or drop the save's table with inlay::Upgrades, or give the "
         "system another name to start afresh.");
  }
}

bool has_run_once(const SystemRecord& system) noexcept {
  return *static_cast<const bool*>(system.requirements.locals[*system.once].column->resource);
}

void note_run_once(const SystemRecord& system) noexcept {
  // An earlier system's command may have restored a world that lacks it.
  if (bool* const done = edit_resource_in<bool>(*system.requirements.locals[*system.once].column)) {
    *done = true;
  }
}

}  // namespace inlay::detail
