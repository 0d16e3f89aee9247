// The type-erased list behind Builder.
#pragma once

#include <inlay/core/detail/spawn.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace inlay::detail {

/// Whether T is simple, and building it from Args is sure to run none of the user's code. Clang
/// counts an aggregate as trivially constructible even if a default member initialiser is a call.
template <class T, class... Args>
constexpr bool builds_trivially =
    is_simple<T> && std::is_trivially_constructible_v<T, Args...> &&
    (std::is_trivially_default_constructible_v<T> || (std::is_same_v<T, Args> || ...));

/// The parts of one entity, at most one of each type, in the order that the types were first added.
/// A part's source is a callable that builds the value. Small ones are stored inline, so an
/// ordinary list allocates nothing.
class PartList {
 public:
  // Not `= default`, which would let value-initialisation zero the inline storage.
  PartList() noexcept {}  // NOLINT(modernize-use-equals-default)
  PartList(PartList&& other) noexcept { take(other); }
  PartList& operator=(PartList&& other) noexcept;
  ~PartList() {
    if (!head_.trivial) clear();
  }

  /// Adds a part that calls `build(place)`, or replaces the part for T. `Trivial` promises that the
  /// call runs none of the user's code.
  template <class T, bool Trivial, class Build>
    requires(!std::is_reference_v<Build>)
  INLAY_INLINE void add(Build&& build) {
    const Item item = store<T>(build);
    if constexpr (!Trivial || !std::is_trivially_destructible_v<Build>) head_.trivial = false;
    constexpr Word filter_bit = Word{1} << type_info<T>.name_hash % 64;
    if (INLAY_LIKELY((head_.filter & filter_bit) == 0 && head_.size < inline_items)) {
      items_[head_.size] = item;
    } else if (!insert_slowly(item)) {
      return;
    }
    ++head_.size;
    head_.filter |= filter_bit;
    head_.key = mix_hash(head_.key, column_key<T>());
    head_.place = 3 * head_.place + static_cast<std::uint32_t>(type_info<T>.name_hash);
  }

  /// Spawns an entity from the parts. The list is empty before any of the user's code runs.
  Entity spawn(Storage& storage);

 private:
  static constexpr std::size_t inline_items = most_inline_types;
  static constexpr std::size_t inline_bytes = 384;

  struct Operations {
    const TypeInfo* type;
    decltype(Part::build) build;
    /// Moves an inline source, and destroys the old one. Null for one on the heap.
    void (*relocate)(void* to, void* from) noexcept;
    void (*destroy)(void* source) noexcept;
  };

  struct Item {
    const Operations* operations;
    void* source;
  };

  struct Head {
    /// The list's PlanKey. `place` depends on no address, so neither do collisions in the cache.
    std::uint64_t key = 1;
    std::uint32_t place = 0;
    std::uint32_t size = 0;
    /// A Bloom filter of the types, which spares most calls of `add` a search for a duplicate.
    Word filter = 0;
    std::uint32_t used_bytes = 0;
    /// All is inline, and none of it runs the user's code when it is built or destroyed.
    bool trivial = true;
  };

  template <class Build>
  static void call(void* place, std::size_t, void* source) {
    (*static_cast<Build*>(source))(place);
  }

  template <class T, class Build>
  static constexpr Operations stored_inline = {
      &type_info<T>, &call<Build>,
      [](void* to, void* from) noexcept {
        ::new (to) Build(std::move(*static_cast<Build*>(from)));
        static_cast<Build*>(from)->~Build();
      },
      [](void* source) noexcept { static_cast<Build*>(source)->~Build(); }};

  template <class T, class Build>
  static constexpr Operations stored_on_heap = {
      &type_info<T>, &call<Build>, nullptr,
      [](void* source) noexcept { delete static_cast<Build*>(source); }};

  template <class T, class Build>
  INLAY_INLINE Item store(Build& build) {
    if constexpr (sizeof(Build) <= inline_bytes && alignof(Build) <= alignof(std::max_align_t) &&
                  std::is_nothrow_move_constructible_v<Build>) {
      const std::size_t offset = (head_.used_bytes + alignof(Build) - 1) & ~(alignof(Build) - 1);
      if (INLAY_LIKELY(offset <= inline_bytes - sizeof(Build))) {
        head_.used_bytes = static_cast<std::uint32_t>(offset + sizeof(Build));
        return {&stored_inline<T, Build>, ::new (bytes_ + offset) Build(std::move(build))};
      }
    }
    head_.trivial = false;
    return {&stored_on_heap<T, Build>, new Build(std::move(build))};
  }

  /// Replaces the item of the same type, or else puts this one at the end and returns true.
  bool insert_slowly(Item item);
  Item& at(std::size_t position) noexcept;
  [[nodiscard]] PlanKey plan_key() const noexcept;
  Entity spawn_from_cache(Storage& storage, SpawnPlan& plan) noexcept;
  Entity spawn_slowly(Storage& storage);
  /// Moves the contents of `other` into this empty list.
  void take(PartList& other) noexcept;
  void clear() noexcept;

  Head head_;
  /// The items after the first `inline_items`.
  std::vector<Item> spilled_;
  Item items_[inline_items];
  alignas(std::max_align_t) std::byte bytes_[inline_bytes];
};

}  // namespace inlay::detail
