// How a world stores the links of a relation R.
//
// A source has a Link<R> component, or a vector of them in Links<R> if R is ToMany. A target has
// Sources<R>, a vector with one entry for each link to it. Each of a link's two entries holds the
// index of the other, its `place`. So a link is removed in constant time: each vector moves its
// last entry into the gap, and corrects the index held by that entry's other end.
//
// All three components have an `on_leave`, which removes the links when either end is destroyed. So
// no link dangles, and following one needs no check that the target is alive.
#pragma once

#include <inlay/relation/detail/own_components.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace inlay::detail {

template <class R>
concept IsRelation = requires { Traits<R>::to_many; };

template <class R>
constexpr bool check_relation() noexcept {
  static_assert(IsRelation<R>,
                "inlay: declare the relation first, as in: template <> struct "
                "inlay::Traits<Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};");
  static_assert(!is_transient<R>, "inlay: a relation is part of the state, and not transient.");
  return IsRelation<R> && !is_transient<R>;
}

template <class R>
struct Link {
  Entity target;
  /// The index of this link's entry in the target's Sources.
  std::uint32_t place = 0;
  R data;
};

template <class R>
struct Links {
  std::vector<Link<R>> links;
};

struct Source {
  Entity entity;
  /// The index of this link in that entity's Links. Zero for a ToOne relation.
  std::uint32_t place = 0;
};

template <class R>
struct Sources {
  std::vector<Source> sources;
};

/// The component that a source has.
template <class R>
struct Outgoing {
  using Type = std::conditional_t<Traits<R>::to_many, Links<R>, Link<R>>;
};

template <IsRelation R>
struct Filtered<R> : Outgoing<R> {};

inline constexpr std::uint32_t no_place = ~std::uint32_t{0};

/// Throws unless the world may change and both ends are alive.
void require_linkable(const Storage& storage, Entity source, Entity target, const TypeInfo& type);

/// The operations on R's links, which keep both ends in step.
template <class R>
struct LinkTable {
  using Out = typename Outgoing<R>::Type;
  static constexpr bool many = Traits<R>::to_many;

  static std::span<const Link<R>> links_of(const Storage& storage, Entity source) {
    const Out* const out = find_value<const Out>(storage, source, storage.slot_count);
    if (out == nullptr) return {};
    if constexpr (many) {
      return out->links;
    } else {
      return {out, 1};
    }
  }

  static std::span<const Source> sources_of(const Storage& storage, Entity target) {
    const auto* const in = find_value<const Sources<R>>(storage, target, storage.slot_count);
    return in != nullptr ? std::span<const Source>(in->sources) : std::span<const Source>();
  }

  /// The link's index among its source's links, or no_place. It searches the end that has fewer.
  static std::uint32_t find(const Storage& storage, Entity source, Entity target) {
    const std::span<const Link<R>> links = links_of(storage, source);
    const std::span<const Source> sources =
        many ? sources_of(storage, target) : std::span<const Source>();
    if (many && sources.size() < links.size()) {
      for (const Source& each : sources) {
        if (each.entity == source) return each.place;
      }
      return no_place;
    }
    for (std::uint32_t place = 0; place < links.size(); ++place) {
      if (links[place].target == target) return place;
    }
    return no_place;
  }

  static Link<R>& edit(World& world, Entity source, [[maybe_unused]] std::uint32_t place) {
    if constexpr (many) {
      return world.edit<Out>(source).links.at(place);
    } else {
      return world.edit<Out>(source);
    }
  }

  /// Adds the link, or replaces its data. If that throws, both ends are as they were.
  static void add(World& world, Entity source, Entity target, R&& data) {
    Storage& storage = Internals::storage(world);
    require_linkable(storage, source, target, type_info<R>);
    if (const std::uint32_t place = find(storage, source, target); place != no_place) {
      edit(world, source, place).data = std::move(data);
      return;
    }
    const std::span<const Link<R>> old = links_of(storage, source);
    const auto own_place = static_cast<std::uint32_t>(many ? old.size() : 0);
    std::vector<Source>& sources = edit_or_add<Sources<R>>(world, target).sources;
    const auto place = static_cast<std::uint32_t>(sources.size());
    OnExit undo([&] {
      sources.resize(place);
      if (place == 0) discard<Sources<R>>(world, target);
      if (links_of(storage, source).empty()) discard<Out>(world, source);
    });
    sources.push_back({source, own_place});

    Link<R> link{target, place, std::move(data)};
    if constexpr (many) {
      edit_or_add<Out>(world, source).links.push_back(std::move(link));
    } else if (old.empty()) {
      world.set(source, std::move(link));
    } else {
      const Source former{old[0].target, old[0].place};
      world.edit<Out>(source) = std::move(link);
      forget_source(world, former.entity, former.place);
    }
    undo.cancel();
    // Running loops must check their matches again, since a Via may now lead elsewhere.
    storage.restructure();
  }

  static void remove(World& world, Entity source, std::uint32_t place) {
    const Link<R>& link = edit(world, source, place);
    forget_source(world, link.target, link.place);
    if constexpr (many) {
      std::vector<Link<R>>& links = world.edit<Out>(source).links;
      // The link's data is destroyed last, when both ends agree again, since that runs user code.
      [[maybe_unused]] const Link<R> gone = std::move(links[place]);
      if (place + 1 != links.size()) {
        links[place] = std::move(links.back());
        world.edit<Sources<R>>(links[place].target).sources.at(links[place].place).place = place;
      }
      links.pop_back();
      if (!links.empty()) return;
    }
    discard<Out>(world, source);
  }

  static void remove_all(World& world, Entity source) {
    const Storage& storage = Internals::storage(world);
    while (const std::size_t count = links_of(storage, source).size()) {
      remove(world, source, static_cast<std::uint32_t>(count - 1));
    }
  }

  /// Removes every link to a target that is being destroyed, and applies R's OnTargetDeath.
  static void target_leaves(World& world, Entity target) {
    Storage& storage = Internals::storage(world);
    while (!sources_of(storage, target).empty()) {
      const Source last = sources_of(storage, target).back();
      if constexpr (Traits<R>::destroys_source) queue_destruction(storage, last.entity);
      remove(world, last.entity, last.place);
    }
  }

 private:
  /// Removes one entry of a target's Sources, and leaves the source's end to the caller.
  static void forget_source(World& world, Entity target, std::uint32_t place) {
    std::vector<Source>& sources = world.edit<Sources<R>>(target).sources;
    const Source moved = sources.at(place) = sources.back();
    sources.pop_back();
    if (place != sources.size()) edit(world, moved.entity, moved.place).place = place;
    if (sources.empty()) discard<Sources<R>>(world, target);
  }
};

/// The traits of the component at a link's source.
template <class R>
struct SourceEnd {
  static constexpr TypeRole role = TypeRole::link;
  using Subject = R;
  static constexpr bool copyable = is_copyable<R>;
  static void on_leave(World& world, const Entity& source) {
    LinkTable<R>::remove_all(world, source);
  }
};

}  // namespace inlay::detail

template <class R>
struct inlay::Traits<inlay::detail::Link<R>> : detail::SourceEnd<R> {
  static constexpr bool indirect = detail::is_indirect<R>;
};

template <class R>
struct inlay::Traits<inlay::detail::Links<R>> : detail::SourceEnd<R> {};

template <class R>
struct inlay::Traits<inlay::detail::Sources<R>> {
  static constexpr detail::TypeRole role = detail::TypeRole::derived;
  /// Targets tend to be few and scattered.
  static constexpr bool indirect = true;

  static void on_leave(World& world, const Entity& target) {
    detail::LinkTable<R>::target_leaves(world, target);
  }
};
