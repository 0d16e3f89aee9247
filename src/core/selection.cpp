// What a query can say without a loop, and the checks on its use inside a par_each.

#include "core/matcher.hpp"
#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay::detail {
namespace {

INLAY_INLINE Matcher checked_matcher(const Selection& selection, ColumnHead** columns) {
  if (selection.storage->owner == nullptr) fail_locked(*selection.storage, "query");
  if (is_nested(selection)) check_nested(selection, false);
  resolve(selection, columns);
  return {selection, columns};
}

/// Calls `visit(block, mask)` for the matches in order, and with some masks of zero.
template <class Visit>
void visit_matches(const Selection& selection, ColumnHead** columns, Visit visit) {
  const Matcher matcher = checked_matcher(selection, columns);
  matcher.each_page([&](std::uint32_t page, Word segments) {
    Word masks[64];
    const Word* mask = masks;
    matcher.write_masks(page, segments, masks);
    matcher.refine(page, segments, masks);
    for (const std::uint32_t segment : SetBits(segments)) {
      visit(page << 6 | segment, *mask++);
    }
    return true;
  });
}

std::string terms_text(const Selection& selection) {
  std::string text;
  for (const TermInfo& term : selection.terms) {
    const bool excluded = term.role == Role::excluded;
    if (term.role == Role::optional || term.type->follows != nullptr ||
        (excluded && (same_type(*term.type, type_info<Disabled>) ||
                      same_type(*term.type, type_info<distributed::Ghost>)))) {
      continue;
    }
    text.append(text.empty() ? "" : ", ").append(excluded ? "Without<" : "");
    text.append(term.type->name).append(excluded ? ">" : "");
  }
  if (const std::string choices = any_of_text(selection); !choices.empty()) {
    text.append(text.empty() ? "" : ", ").append(choices);
  }
  return "query<" + text + ">";
}

}  // namespace

void check_nested(const Selection& selection, bool values, const char* call) {
  for (const TermInfo& term : selection.terms) {
    if (term.type->follows != nullptr) {
      check_inside_par_each(*selection.access, *term.type->follows, false, call);
    } else if (values && term.far_end != nullptr && term.far_end->handed) {
      check_inside_par_each(*selection.access, *term.far_end->type, term.far_end->writes, call);
    } else if (values && term.handed) {
      check_inside_par_each(*selection.access, *term.type, term.writes, call);
    }
  }
}

void require_own_query(const Storage& storage, const Storage& of_query, const char* call,
                       bool changes) {
  if (changes) require_unlocked(storage, call);
  if (&of_query == &storage) return;
  fail(std::string(call) + ": the query is of another world, whose handles mean nothing here.");
}

ColumnHead& column_of_term(const Selection& selection, const TermInfo& term) {
  if (term.type->follows == nullptr) return find_column(*selection.storage, *term.type);
  return mark_column(*selection.storage, *selection.access, *term.type);
}

ColumnHead& mark_column(const Storage& storage, const SystemAccess& access, const TypeInfo& mark) {
  const ColumnHead& followed = find_column(storage, *mark.follows);
  for (ColumnHead* head : access.marks) {
    Column& column = column_of(*head);
    if (column.followed == &followed && column.type.lost_on_write == mark.lost_on_write) {
      return column;
    }
  }
  fail("query: a system's query with Added or Changed was kept. Use it only inside that system.");
}

void check_inside_par_each(const SystemAccess& access, const TypeInfo& type, bool writes,
                           const char* call) {
  if (writes) {
    fail(call_text(call, type) + ": inside par_each, two threads could write the same value. " +
         "Write only the callback's parameters, or use Commands or an event.");
  }
  for (const TermInfo& term : access.in_par_each->terms) {
    if (!term.writes || !same_type(*term.type, type)) continue;
    fail(call_text(call, type) + ": par_each is writing " + std::string(type.name) +
         ", so the result would depend on the threads. Copy what is needed to another component " +
         "in an earlier loop, or use each.");
  }
}

std::size_t count_matches(const Selection& selection, ColumnHead** columns) {
  std::size_t count = 0;
  visit_matches(selection, columns, [&](std::uint32_t, Word mask) { count += count_bits(mask); });
  return count;
}

bool has_match(const Selection& selection, ColumnHead** columns) {
  const Matcher matcher = checked_matcher(selection, columns);
  Word mask = 0;
  matcher.each_page([&](std::uint32_t page, Word segments) {
    for (const std::uint32_t segment : SetBits(segments)) {
      if ((mask = matcher.mask_of(page << 6 | segment, all_bits)) != 0) return false;
    }
    return true;
  });
  return mask != 0;
}

std::vector<Entity> list_matches(const Selection& selection, ColumnHead** columns) {
  std::vector<Entity> entities;
  entities.reserve(count_matches(selection, columns));
  visit_matches(selection, columns, [&](std::uint32_t block, Word mask) {
    for (const std::uint32_t slot : SetBits(mask)) {
      entities.push_back(selection.storage->entity_at(block << 6 | slot));
    }
  });
  return entities;
}

Entity single_match(const Selection& selection, ColumnHead** columns) {
  std::size_t count = 0;
  std::uint32_t index = 0;
  visit_matches(selection, columns, [&](std::uint32_t block, Word mask) {
    if (mask != 0) index = block << 6 | lowest_bit(mask);
    count += count_bits(mask);
  });
  if (count == 1) return selection.storage->entity_at(index);
  fail("single: " +
       (count == 0 ? "no entity matches " : std::to_string(count) + " entities match ") +
       terms_text(selection) + ". Use each or entities unless there is exactly one.");
}

}  // namespace inlay::detail
