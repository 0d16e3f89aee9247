#pragma once

#include <entt/entity/registry.hpp>

#include <type_traits>
#include <utility>

#include "core/scene.hpp"

namespace bench {
namespace {

enum class Usage {
  registry,  ///< Every call finds its storage through the registry.
  views,     ///< Storages are found once and kept. Queries are views.
  groups,    ///< The same, but queries are owning groups.
};

/// A kept view or group. In a file with as many loops as this one, g++ stops inlining EnTT's
/// lookups, and a view runs three times slower than in a small file. `flatten` undoes that.
template <class Source, class... Terms>
struct Loop {
  Source source;

  template <class System>
  [[gnu::flatten]] void each(System system) {
    // A group passes the components that it owns first, so they are put back in order.
    source.each([&](auto&&... values) { system(std::get<Terms&>(std::tie(values...))...); });
  }

  [[gnu::flatten]] bool empty() const { return source.begin() == source.end(); }
};

template <class Entity, Usage Style, class List = CoreComponents>
class EnttWorld {
 public:
  using Handle = Entity;

  template <class... Ts>
  Handle spawn(Ts... values) {
    const Handle entity = registry_.create();
    (add(entity, std::move(values)), ...);
    return entity;
  }

  template <class... Ts>
  std::vector<Handle> spawn_many(std::size_t count, Ts... values) {
    std::vector<Handle> entities(count);
    registry_.create(entities.begin(), entities.end());
    (storage<Ts>().insert(entities.begin(), entities.end(), values), ...);
    return entities;
  }

  // Named storages of one type act as eight tag types would, and compile much sooner.
  template <class... Ts>
  Handle spawn_tagged(unsigned tags, Ts... values) {
    const Handle entity = spawn(values...);
    for_each_tag(tags, [&]<int Bit>(Tag<Bit>) {
      registry_.template storage<Tag<0>>(entt::id_type{Bit}).emplace(entity);
    });
    return entity;
  }

  void destroy(Handle entity) { registry_.destroy(entity); }
  std::size_t size() { return storage<Position>().size(); }

  template <class T>
  void add(Handle entity, T value) {
    storage<T>().emplace(entity, std::move(value));
  }

  template <class T>
  void remove(Handle entity) {
    storage<T>().erase(entity);
  }

  template <class T>
  [[gnu::flatten]] const T& get(Handle entity) {
    return storage<T>().get(entity);
  }

  template <class T>
  [[gnu::flatten]] T& edit(Handle entity) {
    return storage<T>().get(entity);
  }

  template <class T>
  bool has(Handle entity) {
    return storage<T>().contains(entity);
  }

  template <class... Terms>
  auto query() {
    return Loop<decltype(view_or_group<Terms...>()), Terms...>{view_or_group<Terms...>()};
  }

 protected:
  using Registry = entt::basic_registry<Entity>;
  template <class T>
  using KeptStorage = typename Registry::template storage_for_type<T>*;

  template <class... Terms>
  auto view_or_group() {
    if constexpr (Style != Usage::groups || sizeof...(Terms) == 1) {
      // A kept view stays with the storage that it is told to lead with.
      auto view = registry_.template view<Terms...>();
      if constexpr (sizeof...(Terms) > 1) view.template use<sizeof...(Terms) - 1>();
      return view;
    } else if constexpr (std::is_same_v<std::tuple<Terms...>, std::tuple<Health, const Status>>) {
      // A storage can have one owner, and Health goes to the group that covers every entity.
      return registry_.template group<const Status>(entt::get<Health>);
    } else {
      return registry_.template group<Terms...>();
    }
  }

  // Storages are made on first use, because `destroy` visits every one that exists.
  template <class T>
  auto& storage() {
    if constexpr (Style == Usage::registry) {
      return registry_.template storage<T>();
    } else {
      auto*& kept = std::get<KeptStorage<T>>(storages_);
      if (kept == nullptr) [[unlikely]] {
        kept = &registry_.template storage<T>();
      }
      return *kept;
    }
  }

  Registry registry_;
  typename List::template Each<KeptStorage> storages_{};
};

}  // namespace
}  // namespace bench
