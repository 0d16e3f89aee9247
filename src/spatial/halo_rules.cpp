#include "spatial/halo_rules.hpp"

#include <inlay/core/global_id.hpp>
#include <inlay/spatial/grid.hpp>

#include "core/messages.hpp"
#include "core/versions.hpp"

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

}  // namespace

const distributed::Halo* HaloRules::of(const Storage& storage) {
  return static_cast<const distributed::Halo*>(column_of<distributed::Halo>(storage).resource);
}

void HaloRules::check(const distributed::Halo& halo, const TypeInfo& position,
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
  if (HaloRules::of(storage) == nullptr) return;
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
