// part_of_world copies the chosen entities into a compact world (see block_gaps.hpp), which is then
// saved as any other. Links and parents that lead outside the chosen set are left out.

#include "io/saves/stages.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <map>

#include "core/internal/changes.hpp"
#include "reflect/internal/fill.hpp"

namespace inlay::detail {
namespace {

/// The blocks that a save lists, each with the slots that stay alive.
using ListedBlocks = std::map<std::uint32_t, Word>;

SlotSelection selection_of(const ListedBlocks& blocks) {
  SlotSelection selection;
  selection.reserve(blocks.size());
  for (const auto& [block, slots] : blocks) selection.push_back({block, slots});
  return selection;
}

bool is_hierarchy(const Table& table) noexcept {
  const TypeInfo& type = table.column.type();
  return same_type(type, type_info<Child>) || same_type(type, type_info<Siblings>);
}

/// Lists the blocks that the handles in a value lead to. With their true generations in the save,
/// no spawn in the loaded world can give out one of those handles again.
class ReferenceLister final : public Visitor {
 public:
  ReferenceLister(const World& world, ListedBlocks& blocks) noexcept
      : world_(world), blocks_(blocks) {}

  bool plain(const Shape& shape, const void*, std::size_t) override {
    return !facts_of(shape).has_entities;
  }

  void scalar(const Shape& shape, const void* value) override {
    if (shape.kind != Form::entity) return;
    const auto entity = load_unaligned<Entity>(value);
    if (entity && entity_at(world_, entity.index()).generation() != 0) {
      blocks_.try_emplace(block_of(entity.index()));
    }
  }

  void open(const Shape&, std::size_t) override {}

 private:
  const World& world_;
  ListedBlocks& blocks_;
};

/// Adds to `blocks` those that the save needs for their dead slots, and returns the rest.
BlockGaps choose_gaps(const World& world, const Contents& contents, const SlotSelection& chosen,
                      ListedBlocks& blocks) {
  ReferenceLister lister(world, blocks);
  for (const Table& table : contents.tables) {
    if (table.shape == nullptr || !facts_of(*table.shape).has_entities || is_hierarchy(table)) {
      continue;
    }
    for (const auto& [block, slots] : chosen) {
      for (const std::uint32_t slot : SetBits(table.column.present(block) & slots)) {
        walk(*table.shape, table.column.value(index_at(block, slot)), lister);
      }
    }
  }

  BlockGaps gaps;
  // Gaps are worth having only if they are most of the world.
  if (contents.blocks < 2 * blocks.size() + fewest_skipped_blocks) {
    for (std::uint32_t block = 0; block < contents.blocks; ++block) blocks.try_emplace(block);
    return gaps;
  }
  std::uint32_t next = 0;
  for (const auto& [block, slots] : blocks) {
    gaps.add(next, block - next);
    next = block + 1;
  }
  gaps.add(next, contents.blocks - next);
  return gaps;
}

bool is_in(const PartialWorld& part, Entity original) {
  return part.builder->world().alive(part.gaps.to_compact(original));
}

/// Leaves out the links whose targets are not in the part.
Outcome copy_inner_links(const World& world, const Table& from, SelectedSlots sources,
                         const PartialWorld& part, std::size_t table) {
  for (const std::uint32_t slot : SetBits(from.column.present(sources.block) & sources.slots)) {
    const Entity source = entity_at(world, index_at(sources.block, slot));
    std::vector<LinkView> links = links_of(*from.subject, world, source);
    std::erase_if(links, [&](const LinkView& link) { return !is_in(part, *link.target); });
    if (links.empty()) continue;
    const Result<void*> kept = part.builder->add_value(table, part.gaps.to_compact(source));
    if (!kept) return Problem{kept.error().what()};
    Budget* const budget = &part.builder->budget();
    const bool to_many = from.subject->binding.relation->to_many;
    Outcome problem =
        to_many ? resize_container(*from.shape, *kept, links.size(), budget) : Outcome();
    const Shape& link = link_shape(*from.subject);
    for (std::size_t i = 0; i < links.size() && !problem; ++i) {
      // A link starts with its target.
      problem = copy_fields(link, to_many ? element_of(*from.shape, *kept, i) : *kept,
                            {&link, links[i].target}, budget);
    }
    if (problem) return problem;
  }
  return {};
}

/// Keeps the order of siblings, and leaves out the parents that are not in the part.
void copy_inner_families(const World& world, const PartialWorld& part) {
  std::map<Entity, std::vector<Entity>> families;
  for (const Entity compact : living_entities(part.builder->world())) {
    const Entity child = part.gaps.to_saved(compact);
    if (const Entity above = parent(world, child); is_in(part, above)) {
      families[above].push_back(child);
    }
  }
  for (auto& [above, family] : families) {
    std::size_t ordered = 0;
    for (const Entity child : children(world, above)) {
      if (family.size() == 1 || ordered == family.size()) break;
      if (is_in(part, child)) family[ordered++] = child;
    }
    for (std::size_t i = 0; i < family.size(); ++i) {
      const Entity compact = part.gaps.to_compact(family[i]);
      part.builder->world().set(compact, Child{above});
      part.builder->world().set(compact,
                                Siblings{i != 0 ? family[i - 1] : Entity{},
                                         i + 1 != family.size() ? family[i + 1] : Entity{}});
    }
  }
}

}  // namespace

Result<PartialWorld> part_of_world(const World& world, const Registry& registry,
                                   const std::vector<Entity>& entities) {
  ListedBlocks blocks;
  for (const Entity entity : entities) {
    if (!world.alive(entity)) return Error(why_dead(world, entity) + '.');
    blocks[block_of(entity.index())] |= bit_at(entity.index());
  }
  const SlotSelection chosen = selection_of(blocks);
  const Result<Contents> contents = contents_of(world, registry, false, &chosen);
  if (!contents) return contents.error();

  PartialWorld part{std::make_unique<WorldBuilder>(contents->tables, contents->kinds,
                                                   LoadOptions{UINT64_MAX, UINT32_MAX}),
                    choose_gaps(world, *contents, chosen, blocks)};
  const SlotSelection selection = selection_of(blocks);
  const Result<void> copied = part.builder->copy_slots(world, *contents, selection);
  if (!copied) return copied.error();
  for (std::size_t i = 0; i < contents->tables.size(); ++i) {
    const Table& table = contents->tables[i];
    if (is_hierarchy(table)) continue;
    for (std::uint32_t block = 0; block < selection.size(); ++block) {
      if (table.key.role == StorageRole::links) {
        const Outcome problem = copy_inner_links(world, table, selection[block], part, i);
        if (problem) return problem->error(table.name);
      } else if (const Outcome problem =
                     part.builder->copy_block(i, block, table, selection[block])) {
        return Error(problem->what);
      }
    }
  }
  copy_inner_families(world, part);
  return part;
}

}  // namespace inlay::detail
