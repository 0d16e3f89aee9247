#pragma once

#include <inlay/relation/detail/index_table.hpp>
#include <inlay/relation/entity_list.hpp>
#include <inlay/schedule/detail/context.hpp>

namespace inlay {
namespace detail {

/// Throws unless an index of `type` may be read now. `name` is that of its class.
void check_index_access(const Storage& storage, const SystemAccess* access, const char* name,
                        const TypeInfo& type);

[[noreturn]] void fail_no_index(const SystemContext& context, const char* what,
                                const TypeInfo& type);
[[noreturn]] void fail_not_unique(const Storage& storage, const TypeInfo& type,
                                  const EntitySet& entities);

/// What Index and UniqueIndex share.
template <class T, auto KeyOf>
class IndexHandle {
  static_assert(std::is_invocable_v<decltype(KeyOf), const T&>,
                "inlay: an index's key is a pointer to a member of the component, or a function "
                "that takes the component.");
  using Table = IndexTable<T, KeyOf>;

 public:
  using Key = typename Table::Key;
  static_assert(is_hashable<Key>(),
                "inlay: a key is a type with std::hash and ==, a struct of integers without "
                "padding, or a pair, tuple or array of keys.");

  /// The first one made for a world starts the index, which lasts as long as the world. That
  /// throws inside a loop.
  explicit IndexHandle(World& world) : storage_(Internals::storage(world)), table_(&start(world)) {}

  /// How many entities have the key.
  [[nodiscard]] std::size_t count(const Key& key) const { return look_up(key).size(); }

  [[nodiscard]] bool contains(const Key& key) const {
    return static_cast<bool>(look_up(key).first());
  }

 protected:
  INLAY_INLINE const EntitySet& look_up(const Key& key) const {
    if (!INLAY_LIKELY(access_ != nullptr ? access_->in_par_each == nullptr : !storage_->locked)) {
      check_index_access(*storage_, access_, "Index", type_info<T>);
    }
    return table_->find(key);
  }

  [[nodiscard]] const Storage& storage() const noexcept { return *storage_; }

 private:
  template <class I>
  friend struct Parameter;

  static Table& start(World& world) { return ensure_resource<Table>(world, world); }

  explicit IndexHandle(const SystemContext& context)
      : storage_(*context.storage),
        table_(static_cast<Table*>(column_of<Table>(*storage_).resource)),
        access_(&context) {
    if (table_ == nullptr) fail_no_index(context, "an index", type_info<T>);
  }

  StorageRef storage_;
  Table* table_;
  const SystemAccess* access_ = nullptr;
};

/// For an Index or a UniqueIndex.
template <template <class, auto> class Handle, class T, auto KeyOf>
  requires std::is_base_of_v<IndexHandle<T, KeyOf>, Handle<T, KeyOf>>
struct Parameter<Handle<T, KeyOf>> {
  static constexpr bool only_reads = true;

  void declare(Requirements& requirements) const {
    requirements.accesses.push_back({Access::components, &type_info<T>, false, {}});
    requirements.setups.push_back([](World& world) { IndexHandle<T, KeyOf>::start(world); });
  }

  auto fetch(const SystemContext& context) const { return Handle<T, KeyOf>(context); }
};

}  // namespace detail

/// Finds the entities, disabled ones too, whose T has a given key: the whole value, a member
/// (`Index<Unit, &Unit::team>`), or what a function makes of it (`Index<Position, tile_of>`).
///
/// Make one from a World, or take one as a system's parameter, which reads T. A lookup first
/// catches up with the values that have changed, however they did, and is then one hash lookup. A
/// write through a reference that was taken before the last lookup needs `touch`, except to a
/// loop's own parameter. A loop that writes an indexed type goes one entity at a time only around
/// its lookups. par_each refuses such lookups.
///
///     inlay::Index<Unit, &Unit::team> by_team(world);
///     for (inlay::Entity enemy : by_team.find(2)) world.destroy(enemy);
template <class T, auto KeyOf = detail::WholeValue{}>
class Index : public detail::IndexHandle<T, KeyOf> {
  using Base = detail::IndexHandle<T, KeyOf>;

 public:
  using Base::Base;

  /// In index order.
  [[nodiscard]] EntityList find(const typename Base::Key& key) const {
    return this->look_up(key).list();
  }

  /// The one with the lowest index, or null.
  [[nodiscard]] Entity first(const typename Base::Key& key) const {
    return this->look_up(key).first();
  }
};

/// An Index on a key that no two entities should share. They may for a while, as in a swap.
template <class T, auto KeyOf = detail::WholeValue{}>
class UniqueIndex : public detail::IndexHandle<T, KeyOf> {
  using Base = detail::IndexHandle<T, KeyOf>;

 public:
  using Base::Base;

  /// Null if no entity has the key. Throws, naming them, if several do.
  [[nodiscard]] Entity find(const typename Base::Key& key) const {
    const detail::EntitySet& entities = this->look_up(key);
    if (entities.size() > 1) {
      detail::fail_not_unique(this->storage(), detail::type_info<T>, entities);
    }
    return entities.first();
  }
};

template <class T, auto KeyOf>
inline constexpr bool detail::is_never_component<Index<T, KeyOf>> = true;
template <class T, auto KeyOf>
inline constexpr bool detail::is_never_component<UniqueIndex<T, KeyOf>> = true;

}  // namespace inlay
