// rebuild_derived_data: the last step of a load, which checks what no single value can show.

#include "io/saves/stages.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <tuple>

#include "core/internal/changes.hpp"
#include "relation/internal/hierarchy.hpp"

namespace inlay::detail {
namespace {

Result<void> check_parents(const World& world, const std::vector<Entity>& children) {
  for (const Entity child : children) {
    if (!world.alive(parent(world, child))) {
      return Error("the parent of " + to_string(child) + " is not alive.");
    }
  }
  const Entity looped = find_cycle(children, [&](Entity child) { return parent(world, child); });
  if (looped) return Error(to_string(looped) + " is its own ancestor.");
  return {};
}

/// Each child comes after the one whose `next` it is.
std::vector<Entity> in_sibling_order(const World& world, const std::vector<Entity>& children) {
  const auto next_of = [&](Entity child) {
    const auto* const siblings = world.try_get<Siblings>(child);
    const bool valid = siblings != nullptr && parent(world, siblings->next) == parent(world, child);
    return valid ? siblings->next : Entity{};
  };
  std::vector<bool> follows(index_at(block_count(world), 0));
  for (const Entity child : children) {
    if (const Entity next = next_of(child)) follows[next.index()] = true;
  }
  std::vector<bool> placed(follows.size());
  std::vector<Entity> order;
  for (const bool in_a_ring : {false, true}) {
    for (const Entity first : children) {
      if (follows[first.index()] != in_a_ring) continue;
      for (Entity at = first; at && !placed[at.index()]; at = next_of(at)) {
        placed[at.index()] = true;
        order.push_back(at);
      }
    }
  }
  return order;
}

Result<void> rebuild_hierarchy(World& world) {
  for (const Entity entity : find_column(world, type_info<Siblings>).entities()) {
    if (!world.has<Child>(entity)) discard<Siblings>(world, entity);
  }
  const std::vector<Entity> children = find_column(world, type_info<Child>).entities();
  if (children.empty()) return {};
  if (Result<void> checked = check_parents(world, children); !checked) return checked;

  for (const Entity child : in_sibling_order(world, children)) {
    const Entity above = parent(world, child);
    auto& family = edit_or_add<Children>(world, above);
    world.set(child, Siblings{family.last, {}});
    (family.last ? world.edit<Siblings>(family.last).next : family.first) = child;
    family.last = child;
    ++family.count;
    if (child < above) world.set(child, AheadOfParent{});
  }
  return {};
}

Result<void> rebuild_links(World& world, const Table& table) {
  struct End {
    Entity target;
    std::uint32_t* place;
    Source source;
  };
  std::vector<End> ends;
  for (const Entity source : table.column.entities()) {
    const std::vector<LinkView> links = links_of(*table.subject, world, source);
    if (links.empty()) table.column.discard(source);
    for (std::uint32_t i = 0; i < links.size(); ++i) {
      ends.push_back({*links[i].target, links[i].place, {source, i}});
    }
  }
  const auto refuse = [&](const End& end, const char* why) {
    return Error("the " + table.key.subject + " link from " + to_string(end.source.entity) +
                 " to " + to_string(end.target) + why);
  };
  const auto both_ends = [](const End& end) { return std::pair(end.target, end.source.entity); };
  std::ranges::sort(ends, {}, both_ends);
  if (const auto twice = std::ranges::adjacent_find(ends, {}, both_ends); twice != ends.end()) {
    return refuse(*twice, " is given twice.");
  }

  std::ranges::sort(ends, {}, [](const End& end) {
    return std::tuple(end.target, *end.place, end.source.entity);
  });
  const auto sources_at = table.subject->binding.relation->sources;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const End& end = ends[i];
    if (!world.alive(end.target)) return refuse(end, " leads to an entity that is not alive.");
    *end.place = i != 0 && ends[i - 1].target == end.target ? *ends[i - 1].place + 1 : 0;
    if (sources_at != nullptr) sources_at(world, end.target).push_back(end.source);
  }
  return {};
}

bool is_consistent(const Shape& shape, const void* queue) {
  const EventLog& log = log_in(shape, queue);
  const Field& events = events_field(shape);
  const std::uint64_t count = length_of(shape_of(*events.type), field_of(events, queue));
  const auto is_kept = [&](std::uint64_t position) {
    return position >= log.first && position - log.first <= count;
  };
  const bool runs_fit = log.runs.empty() ? count == 0
                                         : log.runs.front().position <= log.first &&
                                               log.runs.back().position <= log.first + count;
  return log.first < UINT64_MAX / 2 && is_kept(log.settled) && runs_fit &&
         std::ranges::is_sorted(log.runs, {}, &EventRun::position) &&
         std::ranges::all_of(log.cursors, is_kept, &EventCursor::position) &&
         std::ranges::adjacent_find(log.cursors, std::greater_equal<>(), &EventCursor::reader) ==
             log.cursors.end();
}

/// A mark on a value that is not there would hide its arrival.
void drop_stray_marks(World& world, ColumnView mark) {
  const ColumnView followed = find_column(world, *mark.type().follows);
  for (const Entity entity : mark.entities()) {
    if (!followed.contains(entity)) mark.discard(entity);
  }
}

}  // namespace

Result<void> rebuild_derived_data(World& world, const std::vector<Table>& tables) {
  for (const Table& table : tables) {
    if (table.key.role == StorageRole::mark) {
      drop_stray_marks(world, table.column);
    } else if (table.key.role == StorageRole::links) {
      if (Result<void> rebuilt = rebuild_links(world, table); !rebuilt) return rebuilt;
    } else if (is_queue(table.key.role) && table.column.resource() != nullptr &&
               !is_consistent(*table.shape, table.column.resource())) {
      return Error(table.name + ": the positions in its log do not fit its events.");
    }
  }
  return rebuild_hierarchy(world);
}

}  // namespace inlay::detail
