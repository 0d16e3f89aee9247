// The design that many first ECSs have: a map from type to a map from entity to value.

#include <memory>
#include <type_traits>
#include <typeindex>
#include <unordered_map>

#include "core/entries.hpp"

namespace bench {
namespace {

using Id = std::uint32_t;

struct AnyStore {
  virtual ~AnyStore() = default;
  virtual void erase(Id entity) = 0;
};

template <class T>
struct Store final : AnyStore {
  std::unordered_map<Id, T> values;

  void erase(Id entity) override { values.erase(entity); }
};

/// Walks the rarest term's map and looks up the others.
template <class... Ts>
struct MapJoin {
  std::tuple<std::unordered_map<Id, Ts>&...> maps;

  template <class System>
  void each(System system) {
    for (auto& entry : std::get<sizeof...(Ts) - 1>(maps)) {
      [&](Ts*... values) {
        if (((values != nullptr) && ...)) system(*values...);
      }(find<Ts>(entry)...);
    }
  }

  template <class T, class Rarest>
  T* find(std::pair<const Id, Rarest>& entry) {
    if constexpr (std::is_same_v<T, Rarest>) {
      return &entry.second;
    } else {
      auto& map = std::get<std::unordered_map<Id, T>&>(maps);
      const auto found = map.find(entry.first);
      return found == map.end() ? nullptr : &found->second;
    }
  }
};

class MapWorld {
 public:
  using Handle = Id;

  template <class... Ts>
  Handle spawn(Ts... values) {
    (add(next_, values), ...);
    return next_++;
  }

  template <class... Ts>
  std::vector<Handle> spawn_many(std::size_t count, Ts... values) {
    (map<Ts>().reserve(map<Ts>().size() + count), ...);
    std::vector<Handle> entities(count);
    for (Handle& entity : entities) entity = spawn(values...);
    return entities;
  }

  template <class... Ts>
  Handle spawn_tagged(unsigned tags, Ts... values) {
    const Handle entity = spawn(values...);
    for_each_tag(tags, [&](auto tag) { add(entity, tag); });
    return entity;
  }

  void destroy(Handle entity) {
    for (const auto& [type, store] : stores_) store->erase(entity);
  }

  std::size_t size() { return map<Position>().size(); }

  template <class T>
  void add(Handle entity, T value) {
    map<T>().emplace(entity, value);
  }

  template <class T>
  void remove(Handle entity) {
    map<T>().erase(entity);
  }

  template <class T>
  const T& get(Handle entity) {
    return map<T>().at(entity);
  }

  template <class T>
  bool has(Handle entity) {
    return map<T>().contains(entity);
  }

  template <class... Terms>
  MapJoin<std::remove_const_t<Terms>...> query() {
    return {{map<std::remove_const_t<Terms>>()...}};
  }

 private:
  template <class T>
  std::unordered_map<Id, T>& map() {
    std::unique_ptr<AnyStore>& store = stores_[typeid(T)];
    if (!store) store = std::make_unique<Store<T>>();
    return static_cast<Store<T>&>(*store).values;
  }

  std::unordered_map<std::type_index, std::unique_ptr<AnyStore>> stores_;
  Id next_ = 0;
};

const Registration core_hash_map([](Catalog& catalog) {
  Side<MapWorld>(catalog, "hash-map", 1'000'000).add_all();
});

}  // namespace
}  // namespace bench
