// Links as a world keeps them: a component at each end. Each end knows its place at the other, so
// that a link is removed in constant time.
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
  /// In the target's Sources.
  std::uint32_t place = 0;
  R data;
};

template <class R>
struct Links {
  std::vector<Link<R>> links;
};

struct Source {
  Entity entity;
  /// In its Links, or zero.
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

template <class R>
struct LinkTable {
  using Out = typename Outgoing<R>::Type;
  static constexpr bool many = Traits<R>::to_many;

  static std::span<const Link<R>> links_of(const Storage& storage, Entity source) {
    const Out* const out = find_value<const Out>(storage, source, storage.slots);
    if (out == nullptr) return {};
    if constexpr (many) {
      return out->links;
    } else {
      return {out, 1};
    }
  }

  static std::span<const Source> sources_of(const Storage& storage, Entity target) {
    const auto* const in = find_value<const Sources<R>>(storage, target, storage.slots);
    return in != nullptr ? std::span<const Source>(in->sources) : std::span<const Source>();
  }

  /// The link's place among its source's, found from the end that has fewer.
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
    // Which entities match a Via has changed.
    storage.restructure();
  }

  static void remove(World& world, Entity source, std::uint32_t place) {
    const Link<R>& link = edit(world, source, place);
    forget_source(world, link.target, link.place);
    if constexpr (many) {
      std::vector<Link<R>>& links = world.edit<Out>(source).links;
      // It is destroyed last, when both ends agree again.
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

  static void target_leaves(World& world, Entity target) {
    Storage& storage = Internals::storage(world);
    while (!sources_of(storage, target).empty()) {
      const Source last = sources_of(storage, target).back();
      if constexpr (Traits<R>::destroys_source) queue_destruction(storage, last.entity);
      remove(world, last.entity, last.place);
    }
  }

 private:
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
