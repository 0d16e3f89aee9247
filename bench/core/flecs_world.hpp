#pragma once

#include <flecs.h>

#include <algorithm>
#include <utility>

#include "core/scene.hpp"

namespace bench {
namespace {

/// A cached query, run as one plain loop for each table, which the compiler can vectorise.
template <class... Terms>
class TableLoop {
 public:
  explicit TableLoop(flecs::world& world)
      : query_(world.query_builder<Terms...>().cached().build()) {}

  template <class System>
  void each(System system) {
    query_.run([&](flecs::iter& it) {
      while (it.next()) over_table(it, system, std::index_sequence_for<Terms...>{});
    });
  }

  bool empty() const { return !query_.is_true(); }

 private:
  template <class System, std::size_t... Field>
  static void over_table(flecs::iter& it, System& system, std::index_sequence<Field...>) {
    [&system, count = it.count()](Terms*... columns) {
      for (std::size_t row = 0; row < count; ++row) system(columns[row]...);
    }(&it.field<Terms>(Field)[0]...);
  }

  flecs::query<Terms...> query_;
};

/// Calls on one entity go through the C API with kept ids, which saves looking them up.
template <class List = CoreComponents>
class FlecsWorld {
 public:
  using Handle = flecs::entity_t;

  FlecsWorld() {
    std::apply([&]<class... Ts>(Id<Ts>&... ids) { ((ids.value = world_.component<Ts>()), ...); },
               ids_);
  }

  /// Creates the entity straight in its final table.
  template <class... Ts>
  Handle spawn(Ts... values) {
    if constexpr (sizeof...(Ts) == 0) {
      return ecs_new(world_);
    } else {
      return spawn_in(table<Ts...>(), std::move(values)...);
    }
  }

  template <class... Ts>
  std::vector<Handle> spawn_many(std::size_t count, Ts... values) {
    ecs_bulk_desc_t bulk{};
    bulk.count = static_cast<std::int32_t>(count);
    bulk.table = table<Ts...>();
    const std::int32_t first_row = ecs_table_count(bulk.table);
    const Handle* entities = ecs_bulk_init(world_, &bulk);
    (std::fill_n(static_cast<Ts*>(ecs_table_get_id(world_, bulk.table, id<Ts>(), first_row)), count,
                 values),
     ...);
    return {entities, entities + count};
  }

  template <class... Ts>
  Handle spawn_tagged(unsigned tags, Ts... values) {
    ecs_table_t* tagged = table<Ts...>();
    for_each_tag(tags,
                 [&]<class T>(T) { tagged = ecs_table_add_id(world_, tagged, world_.id<T>()); });
    return spawn_in(tagged, values...);
  }

  void destroy(Handle entity) { ecs_delete(world_, entity); }
  std::size_t size() { return static_cast<std::size_t>(world_.count<Position>()); }

  /// Quicker than `ecs_set_id`, which also looks for observers.
  template <class T>
  void add(Handle entity, T value) {
    ecs_add_id(world_, entity, id<T>());
    edit<T>(entity) = value;
  }

  template <class T>
  void remove(Handle entity) {
    ecs_remove_id(world_, entity, id<T>());
  }

  template <class T>
  const T& get(Handle entity) {
    return *static_cast<const T*>(ecs_get_id(world_, entity, id<T>()));
  }

  template <class T>
  T& edit(Handle entity) {
    return *static_cast<T*>(ecs_get_mut_id(world_, entity, id<T>()));
  }

  template <class T>
  bool has(Handle entity) {
    return ecs_has_id(world_, entity, id<T>());
  }

  template <class... Terms>
  auto query() {
    return TableLoop<Terms...>(world_);
  }

 protected:
  template <class T>
  struct Id {
    flecs::id_t value = 0;
  };
  template <class T>
  struct KeptTable {
    ecs_table_t* value = nullptr;
  };

  template <class T>
  flecs::id_t id() const {
    return std::get<Id<T>>(ids_).value;
  }

  /// The last component tells apart all the sets that the scenarios spawn with.
  template <class... Ts>
  ecs_table_t* table() {
    using Last = std::tuple_element_t<sizeof...(Ts) - 1, std::tuple<Ts...>>;
    ecs_table_t*& kept = std::get<KeptTable<Last>>(tables_).value;
    if (kept == nullptr) ((kept = ecs_table_add_id(world_, kept, id<Ts>())), ...);
    return kept;
  }

  /// Columns are sorted by id, and values come in the order in which their types were registered.
  template <class... Ts>
  Handle spawn_in(ecs_table_t* home, Ts... values) {
    const Handle entity = ecs_new_w_table(world_, home);
    const std::int32_t row = ecs_table_count(home) - 1;
    std::int32_t column = 0;
    ((*static_cast<Ts*>(ecs_table_get_column(home, column++, row)) = std::move(values)), ...);
    return entity;
  }

  flecs::world world_;
  typename List::template Each<Id> ids_;
  typename List::template Each<KeptTable> tables_;
};

}  // namespace
}  // namespace bench
