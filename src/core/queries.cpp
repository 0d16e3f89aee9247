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
  /// Where the loop keeps its column.
  ColumnHead* const* column;
  TermValues* values;
  /// The column's page that the loop is in.
  Page* page = nullptr;
};

/// The loop of each_block. With light work in the callback, every instruction for a block counts.
INLAY_NOINLINE void visit_arrays(const Loop& loop, ColumnHead** columns, std::span<ArrayTerm> terms,
                                 MatchedBlock& matched, void* self,
                                 RuntimeQuery::BlockVisit visit) {
  const Storage& storage = loop.storage();
  const Structure began = loop.began();
  std::uint32_t page = 0;
  Word segments = 0;
  const Word* masks = nullptr;
  const auto find_pages = [&] {
    for (ArrayTerm& term : terms) term.page = (*term.column)->pages[page];
  };
  for (MatchCursor cursor = loop.cursor(); cursor.next_page(page, segments, masks);) {
    find_pages();
    for (const std::uint32_t segment : SetBits(segments)) {
      const std::uint32_t block = page << 6 | segment;
      Word mask = *masks++;
      if (!INLAY_LIKELY(storage.structure == began)) {
        mask = loop.rematch(block, mask, columns, true);
        find_pages();
      }
      if (mask == 0) continue;
      matched.number = block;
      matched.mask = mask;
      for (const ArrayTerm& term : terms) {
        TermValues& values = *term.values;
        const Word present = term.page->present[segment] & mask;
        values.base = term.page->values[segment];
        values.present = present;
        if (values.writes && present != 0) mark_written(*term.page, **term.column, block, present);
      }
      visit(self, matched);
    }
  }
}

}  // namespace

RuntimeQuery::RuntimeQuery(std::vector<RuntimeTerm> terms)
    : terms_(std::move(terms)), far_ends_(terms_.size()), marks_(terms_.size()) {
  bool names_disabled = false;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const RuntimeTerm& term = terms_[i];
    if (term.links.empty()) {
      infos_.push_back({term.type, term.role, term.writes, term.handed});
      names_disabled = names_disabled || same_type(*term.type, type_info<Disabled>);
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
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    if (terms_[i].since == RuntimeTerm::Since::ever) continue;
    TypeInfo& mark = marks_[i];
    mark.anchor = &mark;
    mark.follows = terms_[i].type;
    mark.lost_on_write = terms_[i].since == RuntimeTerm::Since::changed;
    infos_.push_back({&mark, Role::excluded});
  }
  if (!names_disabled) infos_.push_back({&type_info<Disabled>, Role::excluded});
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
  return world_->is_alive(entity) && std::ranges::all_of(infos_, [&](const TermInfo& term) {
           if (term.role == Role::optional) return true;
           return has_value(column_of_term(own, term), index) == (term.role == Role::required) &&
                  (term.far_end == nullptr ||
                   term.far_end->refine(*term.far_end, *world_, block_of(index), bit_at(index)) !=
                       0);
         });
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

/// Calls `visit(index, values)` for each match, with the address of each term's value.
template <class Visit>
void RuntimeQuery::each_entity(Visit visit) const {
  std::vector<ColumnHead*> columns(infos_.size());
  std::vector<void*> values(terms_.size());
  const Loop loop(selection(), columns.data());
  std::uint32_t block = 0;
  Word mask = 0;
  for (MatchCursor cursor = loop.cursor(); cursor.next(block, mask);) {
    for (const std::uint32_t slot : SetBits(mask)) {
      if (loop.still_matching(block, bit_at(slot), columns.data()) == 0) continue;
      const std::uint32_t index = index_at(block, slot);
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = hand_out(loop.storage(), terms_[i], *columns[i], index, terms_[i].writes);
      }
      visit(index, values);
    }
  }
}

void RuntimeQuery::each(void* self, EntityVisit visit) const {
  each_entity([&](std::uint32_t index, std::span<void* const> values) {
    visit(self, world_->entity_at(index), values);
  });
}

void RuntimeQuery::each_block(void* self, BlockVisit visit) const {
  const Selection own = selection();
  std::vector<ColumnHead*> columns(infos_.size());
  std::vector<TermValues> values(terms_.size());
  std::vector<ArrayTerm> handed;
  handed.reserve(terms_.size());
  bool in_arrays = true;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const RuntimeTerm& term = terms_[i];
    if (!term.handed) continue;
    const TypeInfo& type = term.type != nullptr ? *term.type : type_info<Entity>;
    values[i] = {nullptr, 0, type.tag ? 0 : type.size, term.writes};
    handed.push_back({&columns[i], &values[i]});
    in_arrays = in_arrays && term.links.empty() && !type.indirect;
  }
  MatchedBlock matched{own.storage, 0, 0, values.data(), values.size()};

  if (!in_arrays) {
    // Each base is set back from the one value, so that the caller's indexing by slot reaches it.
    return each_entity([&](std::uint32_t index, std::span<void* const> addresses) {
      matched.number = block_of(index);
      matched.mask = bit_at(index);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const auto address = reinterpret_cast<std::uintptr_t>(addresses[i]);
        const std::uintptr_t base = address != 0 ? address - slot_of(index) * values[i].stride : 0;
        values[i].base = reinterpret_cast<void*>(base);  // NOLINT(performance-no-int-to-ptr)
        values[i].present = address != 0 ? matched.mask : 0;
      }
      visit(self, matched);
    });
  }

  visit_arrays(Loop(own, columns.data()), columns.data(), handed, matched, self, visit);
}

void fail_term(const char* call, std::size_t term, std::size_t count) {
  const std::string start = std::string(call) + ": term " + std::to_string(term);
  if (term < count) fail(start + " is not written. Make it with QueryTerm::write.");
  fail(start + " does not exist. The query has " + std::to_string(count) + ", counted from 0.");
}

}  // namespace inlay::detail
