#include "core/internal/queries.hpp"

#include <algorithm>

#include "core/internal/columns.hpp"

namespace inlay::detail {
namespace {

/// The handle in the last of a term's links, starting from `index`. Null if a link is missing.
Entity* far_handle(const Storage& storage, const RuntimeTerm& term, std::uint32_t index) {
  Entity at = storage.entity_at(index);
  Entity* handle = nullptr;
  for (const TypeInfo* link : term.links) {
    handle = static_cast<Entity*>(ColumnView(find_column(storage, *link)).find(at));
    if (handle == nullptr) break;
    at = *handle;
  }
  return handle;
}

/// A term's value for the entity at `index`, or null. `near` is the term's own column.
void* hand_out(const Storage& storage, const RuntimeTerm& term, ColumnHead& near,
               std::uint32_t index, bool writes) {
  if (!term.handed || !has_value(near, index)) return nullptr;
  ColumnHead* column = &near;
  if (!term.links.empty()) {
    Entity* const target = far_handle(storage, term, index);
    if (target == nullptr || term.type == nullptr) return target;
    column = &find_column(storage, *term.type);
    if (!holds(storage, *column, *target)) return nullptr;
    index = target->index();
  }
  if (writes) mark_written(*column, block_of(index), bit_at(index));
  return ColumnView(*column).value(index);
}

Word keep_far_matches(const Storage& storage, const RuntimeTerm& term, std::uint32_t block,
                      Word slots) {
  for (const std::uint32_t slot : SetBits(slots)) {
    const Entity* const target = far_handle(storage, term, index_at(block, slot));
    const bool matches = target != nullptr &&
                         (term.type == nullptr || holds(storage, find_column(storage, *term.type),
                                                        *target) == (term.role == Role::required));
    if (!matches) slots &= ~bit_at(slot);
  }
  return slots;
}

/// A term whose values are handed out as arrays.
struct ArrayTerm {
  std::size_t position;
  TermValues* values;
  /// The column's page that the loop is in.
  Page* page = nullptr;
};

/// The loop of each_block. With light work in the callback, every instruction for a block counts.
template <class VisitSingly>
INLAY_NOINLINE void visit_arrays(const Loop& loop, std::span<ArrayTerm> terms,
                                 MatchedBlock& matched, void* self, RuntimeQuery::BlockVisit visit,
                                 VisitSingly visit_singly) {
  const Storage& storage = *loop->selection.storage;
  const Structure began = loop->began;
  const bool reads_back = loop->reads_back;
  for (const Slice& page : loop->pages) {
    Word pooled = 0;
    const auto find_pages = [&] {
      for (ArrayTerm& term : terms) {
        term.page = loop->columns[term.position]->pages[page.page];
        pooled |= term.page->pooled;
      }
    };
    find_pages();
    const Word* masks = page.masks;
    for (const std::uint32_t segment : SetBits(page.segments)) {
      const std::uint32_t block = page.page << 6 | segment;
      const Word listed = *masks++;
      Word mask = listed;
      if (!INLAY_LIKELY(storage.structure == began && !reads_back)) {
        mask = loop.cursor().still_matching(block, mask);
        if (mask == 0) continue;
        find_pages();
      }
      if (!INLAY_LIKELY(!has_bit(pooled, segment))) {
        visit_singly(block, listed);
        continue;
      }
      matched.number = block;
      matched.mask = mask;
      for (const ArrayTerm& term : terms) {
        TermValues& values = *term.values;
        const Word present = term.page->present[segment] & mask;
        values.base = term.page->values[segment];
        values.present = present;
        if (values.writes && present != 0) {
          mark_written(*term.page, *loop->columns[term.position], block, present);
        }
      }
      visit(self, matched);
    }
  }
}

}  // namespace

RuntimeQuery::RuntimeQuery(std::vector<RuntimeTerm> terms)
    : terms_(std::move(terms)), far_ends_(terms_.size()) {
  const auto is_disabled = [](const RuntimeTerm& term) {
    return same_type(*term.type, type_info<Disabled>);
  };
  bool names_disabled = false;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const RuntimeTerm& term = terms_[i];
    if (term.links.empty()) {
      infos_.push_back({term.type, term.role, term.writes, term.handed});
      names_disabled = names_disabled || is_disabled(term) ||
                       std::ranges::any_of(term.alternatives, is_disabled);
      continue;
    }
    FarEnd& end = far_ends_[i];
    end.term = &term;
    end.type = term.type != nullptr ? term.type : &type_info<Entity>;
    end.role = term.role;
    end.writes = term.writes;
    end.handed = term.handed && term.type != nullptr;
    const bool optional = term.role == Role::optional;
    if (!optional) {
      end.refine = [](const FarInfo& self, const Storage& world, std::uint32_t block, Word slots) {
        return keep_far_matches(world, *static_cast<const FarEnd&>(self).term, block, slots);
      };
    }
    end.touch = [](const FarInfo& self, const Storage& world, std::uint32_t block, Word slots) {
      const RuntimeTerm& own = *static_cast<const FarEnd&>(self).term;
      for (const std::uint32_t slot : SetBits(slots)) {
        hand_out(world, own, find_column(world, *own.links[0]), index_at(block, slot), true);
      }
    };
    infos_.push_back(
        {term.links[0], optional ? Role::optional : Role::required, false, false, &end});
  }
  // Added and Changed require their type, and exclude the system's mark that says it has seen it.
  for (const RuntimeTerm& term : terms_) {
    if (term.since != RuntimeTerm::Since::ever) infos_.push_back({add_mark(term), Role::excluded});
  }
  // A ghost is disabled too, and no run-time term can name one.
  infos_.push_back(
      {names_disabled ? &type_info<distributed::Ghost> : &type_info<Disabled>, Role::excluded});
  for (const RuntimeTerm& term : terms_) add_any_of(term.alternatives);
}

const TypeInfo* RuntimeQuery::add_mark(const RuntimeTerm& term) {
  TypeInfo& mark = marks_.emplace_back();
  mark.anchor = &mark;
  mark.follows = term.type;
  mark.lost_on_write = term.since == RuntimeTerm::Since::changed;
  return &mark;
}

void RuntimeQuery::add_any_of(std::span<const RuntimeTerm> alternatives) {
  for (const RuntimeTerm& term : alternatives) {
    if (term.since != RuntimeTerm::Since::ever) {
      infos_.push_back(
          {.type = add_mark(term), .role = Role::optional, .any_of = {Role::excluded}});
    }
    const auto ends = &term == &alternatives.back() ? AnyOfPart::any_of : AnyOfPart::alternative;
    infos_.push_back({.type = term.type, .role = Role::optional, .any_of = {term.role, ends}});
  }
}

void RuntimeQuery::attach(const World& world, const SystemAccess* system) noexcept {
  world_ = StorageRef(Internals::storage(world));
  system_ = system;
  attached_ = true;
}

Selection RuntimeQuery::selection() const {
  if (!attached_) fail("NamedQuery: a system's query was kept. Use it only inside that system.");
  return {&*world_, infos_, system_};
}

std::size_t RuntimeQuery::count() const {
  std::vector<ColumnHead*> columns(infos_.size());
  return count_matches(selection(), columns.data());
}

std::vector<Entity> RuntimeQuery::entities() const {
  std::vector<ColumnHead*> columns(infos_.size());
  return list_matches(selection(), columns.data());
}

bool RuntimeQuery::contains(Entity entity) const {
  const Selection own = selection();
  const std::uint32_t index = entity.index();
  if (!world_->is_alive(entity)) return false;
  const auto fits = [&](const TermInfo& term, Role role) {
    return has_value(column_of_term(own, term), index) == (role == Role::required);
  };
  AnyOfMask any_of;
  for (const TermInfo& term : infos_) {
    if (term.any_of) any_of.add(term.any_of, fits(term, term.any_of.role) ? 1 : 0);
    if (term.role == Role::optional) continue;
    if (!fits(term, term.role)) return false;
    const FarInfo* const far_end = term.far_end;
    if (far_end != nullptr &&
        far_end->refine(*far_end, *world_, block_of(index), bit_at(index)) == 0)
      return false;
  }
  return any_of.all != 0;
}

void* RuntimeQuery::find(Entity entity, std::size_t term, bool writes) const {
  const char* const call = writes ? "try_edit" : "try_get";
  if (term >= terms_.size() || (writes && !terms_[term].writes))
    fail_term(call, term, terms_.size());
  if (!terms_[term].handed) {
    fail(std::string(call) + ": term " + std::to_string(term) +
         " only filters, and has no value. Make it with QueryTerm::read.");
  }
  const Selection own = selection();
  if (writes && system_ == nullptr && world_->locked) fail_locked(*world_, call, terms_[term].type);
  if (!contains(entity)) return nullptr;
  return hand_out(*world_, terms_[term], column_of_term(own, infos_[term]), entity.index(), writes);
}

/// Calls `visit(index)` for those of `mask` that still match, with the address of each term's value
/// in `values`.
template <class Visit>
void RuntimeQuery::each_entity(const Loop& loop, std::uint32_t block, Word mask,
                               std::span<void*> values, Visit visit) const {
  for (const std::uint32_t slot : SetBits(mask)) {
    if (loop.cursor().still_matching(block, bit_at(slot)) == 0) continue;
    const std::uint32_t index = index_at(block, slot);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = hand_out(*world_, terms_[i], *loop->columns[i], index, terms_[i].writes);
    }
    visit(index);
  }
}

void RuntimeQuery::each(void* self, EntityVisit visit) const {
  std::vector<void*> values(terms_.size());
  const Loop loop(selection(), Visits::blocks);
  for_each_block(loop->pages, [&](std::uint32_t block, Word mask) {
    each_entity(loop, block, mask, values,
                [&](std::uint32_t index) { visit(self, world_->entity_at(index), values); });
  });
}

void RuntimeQuery::each_block(void* self, BlockVisit visit) const {
  std::vector<TermValues> values(terms_.size());
  std::vector<void*> addresses(terms_.size());
  std::vector<ArrayTerm> handed;
  handed.reserve(terms_.size());
  bool follows_links = false;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const RuntimeTerm& term = terms_[i];
    if (!term.handed) continue;
    const TypeInfo& type = term.type != nullptr ? *term.type : type_info<Entity>;
    values[i] = {nullptr, 0, type.tag ? 0 : type.size, term.writes};
    handed.push_back({i, &values[i]});
    follows_links = follows_links || !term.links.empty();
  }
  const Loop loop(selection(), Visits::blocks);
  MatchedBlock matched{loop->selection.storage, 0, 0, values.data(), values.size()};

  const auto visit_singly = [&](std::uint32_t block, Word mask) {
    each_entity(loop, block, mask, addresses, [&](std::uint32_t index) {
      matched.number = block;
      matched.mask = bit_at(index);
      for (std::size_t i = 0; i < values.size(); ++i) {
        void* const address = addresses[i];
        values[i].base =
            address != nullptr ? array_around(address, slot_of(index), values[i].stride) : nullptr;
        values[i].present = address != nullptr ? matched.mask : 0;
      }
      visit(self, matched);
    });
  };
  if (follows_links) return for_each_block(loop->pages, visit_singly);
  visit_arrays(loop, handed, matched, self, visit, visit_singly);
}

void fail_term(const char* call, std::size_t term, std::size_t count) {
  const std::string start = std::string(call) + ": term " + std::to_string(term);
  if (term < count) fail(start + " is not written. Make it with QueryTerm::write.");
  fail(start + " does not exist. The query has " + std::to_string(count) + ", counted from 0.");
}

}  // namespace inlay::detail
