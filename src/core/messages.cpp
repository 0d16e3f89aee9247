#include "core/messages.hpp"

#include <inlay/core/global_id.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

std::string list_components(const Storage& storage, Entity entity) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string_view> names;
  for (const ColumnHead* column : columns_on(storage, entity)) {
    const TypeInfo& type = column_of(*column).type;
    if (type.role == TypeRole::user) names.push_back(type.name);
  }
  if (names.empty()) return "no components";
  std::ranges::sort(names);
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i) {
    text.append(i == 0 ? "" : ", ").append(names[i]);
  }
  if (names.size() > most_shown) {
    text += " and " + std::to_string(names.size() - most_shown) + " more";
  }
  return text;
}

std::string layout_text(const TypeInfo& type) {
  std::string text = std::to_string(type.size) + " bytes aligned to " + std::to_string(type.align);
  if (type.indirect) text += ", indirect";
  if (type.transient) text += ", transient";
  if (type.aliased) text += ", aliased";
  if (!type.copyable && !type.transient) text += ", not copyable";
  if (!type.bitwise) text += ", not trivial";
  return text;
}

const char* why_locked(Lock lock) noexcept {
  switch (lock) {
    case Lock::systems:
      return "systems are running, and may change only what their parameters declare. Use "
             "Commands& or an EventWriter, or take World& to run alone.";
    case Lock::guards:
      return "the world is shared between threads through entity locks. Use a guard, or end the "
             "EntityLocks first.";
    case Lock::copying:
      return "a snapshot or a restore is copying values, and a copy constructor may not change "
             "the world.";
    case Lock::moved:
      return "this world has been moved from. Use the one that it was moved to.";
    default:
      return "the world has been destroyed.";
  }
}

bool is_ghost(const Storage& storage, Entity entity) {
  return holds(storage, find_column(storage, type_info<distributed::Ghost>), entity);
}

}  // namespace

void fail(const std::string& message) {
#if INLAY_EXCEPTIONS
  throw Error(message);
#else
  std::fprintf(stderr, "inlay: %s\n", message.c_str());
  std::abort();
#endif
}

std::string call_text(const char* call, const TypeInfo& type) {
  return std::string(call).append("<").append(type.name).append(">");
}

std::string describe_entity(const Storage& storage, Entity entity) {
  constexpr std::size_t longest_name = 60;
  std::string text = "entity " + to_string(entity);
  if (const Column* const ids = look_up(state_of(storage), type_info<GlobalId>);
      ids != nullptr && holds(storage, *ids, entity)) {
    text += " (id " + to_string(*static_cast<const GlobalId*>(ids->value_at(entity.index()))) + ')';
  }
  const std::string_view name = name_of(storage, entity);
  if (name.empty()) return text;
  text.append(" \"").append(name.substr(0, longest_name));
  return text.append(name.size() > longest_name ? "...\"" : "\"");
}

std::string why_dead(const Storage& storage, Entity entity) {
  if (!entity) return "the handle is null";
  const std::string name = "entity " + to_string(entity);
  if (entity.index() < storage.slot_count && entity.generation() != 0 &&
      entity.generation() <= storage.generations[entity.index()]) {
    return name + " is dead";
  }
  return name + " is not alive: it is from another world, or from before a restore";
}

void fail_dead(const Storage& storage, Entity entity, const std::string& call) {
  fail(call + ": " + why_dead(storage, entity) + ". Check world.alive first.");
}

void fail_absent(const Storage& storage, Entity entity, const TypeInfo& type, const char* call,
                 const char* alternative) {
  // Throws if the cause is another layout, which a caller that only peeked has not seen.
  find_column(storage, type);
  std::string text = call_text(call, type) + ": ";
  if (!storage.is_alive(entity)) {
    fail(text + why_dead(storage, entity) + ". Use " + alternative + " if it may be gone.");
  }
  text.append(describe_entity(storage, entity)).append(" has no ").append(type.name);
  if (is_ghost(storage, entity)) fail(text + ". It is a ghost, which has only what is shared.");
  fail(text + "; it has " + list_components(storage, entity) + ". Use " + alternative +
       " if it may be absent.");
}

std::string any_of_text(const Selection& selection) {
  std::string text;
  const char* before = "AnyOf<";
  for (const TermInfo& term : selection.terms) {
    if (!term.any_of) continue;
    const bool is_mark = term.type->follows != nullptr;
    text.append(before).append(is_mark                              ? "an unseen "
                               : term.any_of.role == Role::excluded ? "no "
                                                                    : "");
    text.append(user_name_of(is_mark ? *term.type->follows : *term.type));
    const AnyOfPart::End ends = term.any_of.ends;
    if (ends == AnyOfPart::any_of) text += '>';
    before = ends == AnyOfPart::nothing       ? " and "
             : ends == AnyOfPart::alternative ? ", "
                                              : ", AnyOf<";
  }
  return text;
}

void fail_lookup(const Selection& selection, Entity entity, const TypeInfo& type, const char* call,
                 const char* alternative) {
  const Storage& storage = *selection.storage;
  const auto names_ghost = [](const TermInfo& term) {
    return same_type(*term.type, type_info<distributed::Ghost>) && term.role != Role::excluded;
  };
  if (is_ghost(storage, entity) && std::ranges::none_of(selection.terms, names_ghost)) {
    fail(call_text(call, type) + ": " + describe_entity(storage, entity) +
         " is a ghost. To read it, add the term `const inlay::mpi::Ghost*` to a query that writes "
         "nothing. To change it, send it a message.");
  }
  if (holds(storage, find_column(storage, type), entity)) {
    for (const TermInfo& term : selection.terms) {
      if (term.far_end != nullptr && term.role == Role::required &&
          (!has_value(column_of_term(selection, term), entity.index()) ||
           term.far_end->refine(*term.far_end, storage, block_of(entity.index()),
                                bit_at(entity.index())) == 0)) {
        fail(call_text(call, type) + ": " + describe_entity(storage, entity) +
             " does not match the query, because it has no link to an entity " +
             (term.far_end->role == Role::excluded ? "without " : "with ") +
             std::string(term.far_end->type->name) + ". Use " + alternative +
             " if it may not match.");
      }
      const bool has = has_value(column_of_term(selection, term), entity.index());
      if (term.role == Role::optional || has == (term.role == Role::required)) continue;
      const std::string why =
          term.type->follows != nullptr
              ? "this system has already seen its " + std::string(term.type->follows->name)
              : (has ? "it has " : "it has no ") + std::string(term.type->name);
      fail(call_text(call, type) + ": " + describe_entity(storage, entity) +
           " does not match the query, because " + why + ". Use " + alternative +
           " if it may not match.");
    }
    if (selection.terms.back().any_of) {
      fail(call_text(call, type) + ": " + describe_entity(storage, entity) +
           " does not match the query's " + any_of_text(selection) + ". Use " + alternative +
           " if it may not match.");
    }
  }
  fail_absent(storage, entity, type, call, alternative);
}

void fail_removed_by_observer(const Storage& storage, Entity entity, const TypeInfo& type) {
  fail(call_text("emplace", type) + ": an on_add observer removed the value from " +
       describe_entity(storage, entity) + ", so there is no reference to return. Use set.");
}

void fail_no_resource(const Storage&, const TypeInfo& type, const char* call) {
  fail(call_text(call, type) + ": the world has no " + std::string(type.name) +
       " resource. Add it with set_resource, or use try_resource if it may be absent.");
}

void fail_layout(const TypeInfo& known, const TypeInfo& given) {
  const std::string type = "the type " + std::string(given.name);
  if (given.owner != nullptr) {
    fail(type +
         " has two layouts: the world holds it with other fields than this definition has. " +
         "Call redefine for each world that holds a type when its fields change.");
  }
  fail(type + " has two layouts: " + layout_text(known) + " in the world, and " +
       layout_text(given) +
       " here. Build the host and its plugins from the same definition, and specialise Traits "
       "before the type's first use.");
}

void fail_written_twice(const Storage& storage, const TypeInfo& type, std::uint32_t index) {
  fail("each_block: the callback wrote the " + std::string(type.name) + " of " +
       describe_entity(storage, storage.entity_at(index)) +
       " both in its array, which is a copy here, and through the world, whose value stays. Have "
       "the callback take the entities too, so that the array is never a copy.");
}

void fail_locked(const Storage& storage, const char* call, const TypeInfo* type) {
  fail((type != nullptr ? call_text(call, *type) : call) + ": " +
       why_locked(state_of(storage).lock));
}

void require_unlocked(const Storage& storage, const char* call) {
  if (storage.locked) fail_locked(storage, call);
}

const char* what_is_running(const Storage& storage) noexcept {
  const State& state = state_of(storage);
  if (state.schedules != 0) return "a system";
  if (state.observers.depth != 0) return "an observer";
  if (state.loops.load(std::memory_order_relaxed) != 0) return "a loop";
  return state.deferral_depth != 0 ? "a component's constructor or destructor" : nullptr;
}

void require_no_loop(const Storage& storage, const std::string& call) {
  if (state_of(storage).loops.load(std::memory_order_relaxed) == 0) return;
  fail(call + ": this cannot be done inside a loop. Do it before the loop begins.");
}

void require_idle(const Storage& storage, const char* call) {
  if (const char* running = what_is_running(storage)) {
    fail(std::string(call) + ": this cannot be done inside " + running +
         ". Do it after that has ended.");
  }
  require_unlocked(storage, call);
}

}  // namespace detail

void World::fail_has_resource(const detail::TypeInfo& type) {
  detail::fail(detail::call_text("emplace_resource", type) + ": the world already has a " +
               std::string(type.name) + " resource. Use set_resource to replace it.");
}

}  // namespace inlay
