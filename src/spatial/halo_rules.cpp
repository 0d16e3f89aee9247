#include "spatial/halo_rules.hpp"

#include <inlay/core/global_id.hpp>
#include <inlay/spatial/grid.hpp>

#include "core/messages.hpp"
#include "core/versions.hpp"
#include "spatial/spatial_errors.hpp"

namespace inlay {
namespace detail {
namespace {

/// Whether a term has the same outcome for a ghost as for its original, whatever is shared.
bool needs_no_sharing(const TermInfo& term) noexcept {
  if (same_type(*term.type, type_info<distributed::Ghost>)) return term.role == Role::optional;
  if (same_type(*term.type, type_info<Disabled>)) return bool{term.any_of};
  return same_type(*term.type, type_info<GlobalId>);
}

/// Whether one of the loop's matches has been handed out mutable, or has gained or lost a neighbour
/// in its block. It looks only at blocks in which every value belongs to a match, since a system on
/// another thread may be writing the others.
bool was_written(const LoopState& loop, const ColumnHead& column, std::uint64_t version) {
  const std::lock_guard lock(state_of(*loop.selection.storage).version_mutex);
  bool written = false;
  for_each_block(loop.pages, [&](std::uint32_t block, Word mask) {
    Page& page = *column.pages[block / 64];
    const Word present = page.present[block % 64];
    if (present == 0 || (present & ~mask) != 0) return;
    BlockVersions& versions = page.versions;
    written = written || versions.dirty[block % 64] || versions.by_block[block % 64] > version ||
              has_bit(load_bits(versions.dirty_segments), block);
  });
  return written;
}

const distributed::Halo* halo_of(const Storage& storage) {
  return static_cast<const distributed::Halo*>(column_of<distributed::Halo>(storage).resource);
}

}  // namespace

HaloRules HaloRules::for_search(const TypeInfo& position, const LoopState& loop) {
  HaloRules rules;
  const distributed::Halo* const halo = halo_of(*loop.selection.storage);
  if (halo == nullptr) return rules;
  check_terms(*halo, position, loop);
  rules.applies = true;
  rules.width = halo->width;
  for (std::size_t i = 0; i < 3; ++i) {
    rules.owned.low[i] = std::max(rules.owned.low[i], halo->owned.low[i]);
    rules.owned.high[i] = std::min(rules.owned.high[i], halo->owned.high[i]);
  }
  return rules;
}

std::string HaloRules::why_uncovered(std::span<const double> centre, std::span<const double> reach,
                                     std::span<const double> periods) const {
  for (const double each : reach) {
    if (each <= width) continue;
    return "the search reaches " + coordinate_text(each) + ", but the halo is " +
           coordinate_text(width) + ", so it could miss entities of other ranks. Give it a " +
           "smaller radius, or widen the halo.";
  }
  for (std::size_t i = 0; i < centre.size(); ++i) {
    const auto gap = [&](double shift) {
      return std::max({owned.low[i] - (centre[i] + shift), centre[i] + shift - owned.high[i], 0.0});
    };
    if (std::min({gap(0), gap(periods[i]), gap(-periods[i])}) + reach[i] <= widest()) continue;
    return "the search around " + point_text(centre) + " reaches beyond this rank's region and " +
           "its halo of " + coordinate_text(width) + ". Search around where an entity with no " +
           "parent was at the last exchange, or widen the halo.";
  }
  return {};
}

void HaloRules::check_terms(const distributed::Halo& halo, const TypeInfo& position,
                            const LoopState& loop) {
  const auto refuse = [&](const std::string& why) {
    // Every SystemAccess is part of a SystemContext.
    const auto* const system = static_cast<const SystemContext*>(loop.selection.access);
    const std::string text =
        call_text("Neighbours", position) + ": the world is distributed, " + why;
    system != nullptr ? fail_in_system(*system, text) : fail(text);
  };
  if (halo.position_ == nullptr || !same_type(*halo.position_, position)) {
    refuse(
        "but not by this type, so neighbours may be on any rank. Search by the type that was "
        "given to place_by.");
  }
  if (!halo.has_ghosts_) refuse("and has no ghosts yet. Call exchange before the first tick.");
  for (std::size_t i = 0; i < loop.selection.terms.size(); ++i) {
    const TermInfo& term = loop.selection.terms[i];
    if (needs_no_sharing(term)) continue;
    const TypeInfo& type = *term.type;
    if (type.role != TypeRole::user || same_type(type, type_info<Disabled>) ||
        same_type(type, type_info<distributed::Ghost>)) {
      refuse("so a search cannot go by links, changes, Disabled or Ghost. Use a shared tag.");
    }
    const auto is_it = [&](const TypeInfo* shared) { return same_type(*shared, type); };
    if (std::ranges::none_of(halo.components_, is_it)) {
      refuse("and its ghosts have no " + std::string(type.name) + ". Add it to Domain::share.");
    }
    if (term.handed && !type.aliased && was_written(loop, *loop.columns[i], halo.version_)) {
      refuse("and " + std::string(type.name) +
             " has been written, added or removed since the ghosts were copied. Search before the "
             "systems, commands or changes of game state that do that, or call Domain::refresh in "
             "between.");
    }
  }
}

void refuse_grid_if_distributed(const Storage& storage, const TypeInfo& position) {
  if (halo_of(storage) == nullptr) return;
  fail_on_grid("Grid", position,
               "the world is distributed, and a grid would not show the moves of other ranks. Use "
               "Neighbours, which also takes integer positions.");
}

}  // namespace detail

void distributed::Halo::mark_current(const World& world) {
  const detail::Storage& storage = detail::Internals::storage(world);
  std::vector<std::uint32_t> blocks;
  for (const detail::TypeInfo* type : components_) {
    // A cursor that is ahead of every version flushes the dirty flags, and lists nothing.
    detail::ChangeCursor cursor{detail::state_of(storage).id, UINT64_MAX};
    detail::changed_blocks(storage, &detail::find_column(storage, *type), cursor, blocks);
    version_ = cursor.version;
  }
  has_ghosts_ = true;
}

}  // namespace inlay
