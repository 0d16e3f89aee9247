#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

// ComponentChanged needs two marks. A value that is known but no longer unchanged has been written,
// and one that is not known is new.
constexpr MarkType known_to_notices{"notices: known", false};
constexpr MarkType unchanged_for_notices{"notices: unchanged", true};

std::string notice_mark_name(const MarkType& mark, std::string_view frame_reader) {
  return std::string(mark.name).append(frame_reader.empty() ? "" : " in ").append(frame_reader);
}

Column& ensure_notice_mark(State& state, const TypeInfo& type, const MarkType& mark,
                           std::string_view frame_reader) {
  if (frame_reader.empty()) return ensure_mark(state, type, mark);
  return ensure_mark(state, type, {notice_mark_name(mark, frame_reader), mark.lost_on_write, true});
}

}  // namespace

bool is_saveable(const MarkType& mark) noexcept {
  return mark.name.starts_with(system_mark_prefix(mark.lost_on_write)) ||
         mark.name == (mark.lost_on_write ? unchanged_for_notices : known_to_notices).name;
}

Column& ensure_mark(State& state, const TypeInfo& followed, const MarkType& mark) {
  TypeInfo type;
  type.name = mark.name;
  type.name_hash = mix_hash(followed.name_hash, hash_text(mark.name));
  type.size = 1;
  type.tag = type.bitwise = true;
  type.transient = mark.transient || followed.transient;
  type.copyable = !type.transient;
  type.follows = &column_for(state, followed).type;
  type.role = TypeRole::bookkeeping;
  type.lost_on_write = mark.lost_on_write;
  type.layout_hash = hash_layout(type);
  return column_for(state, type);
}

ColumnView ensure_mark(World& world, const TypeInfo& followed, const MarkType& mark) {
  return ColumnView(ensure_mark(state_of(world), followed, mark));
}

void open_marks(Column& mark) {
  const BlockSet& needed = mark.followed->blocks;
  for (std::uint32_t page = 0; page < mark.state.page_count(); ++page) {
    for (const std::uint32_t segment : SetBits(needed.in_page(page) & ~mark.blocks.in_page(page))) {
      mark.open_segment(page << 6 | segment);
    }
  }
}

void set_marks(Column& mark) noexcept {
  // An aliased value may be written at any time, so it is never known to be unchanged.
  if (mark.type.lost_on_write && mark.followed->type.aliased) return;
  for (std::uint32_t number = 0; number < mark.state.page_count(); ++number) {
    const Page& values = *mark.followed->pages[number];
    Page& marks = *mark.pages[number];
    for (const std::uint32_t segment : SetBits(mark.blocks.in_page(number))) {
      if (marks.present[segment] == values.present[segment]) continue;
      marks.present[segment] = values.present[segment];
      marks.versions.dirty[segment] = true;
    }
  }
}

void clear_marks(Column& mark) noexcept {
  mark.blocks.each([&](std::uint32_t block) {
    Page& page = mark.page_of_block(block);
    page.present[block & 63] = 0;
    page.versions.dirty[block & 63] = true;
    mark.state.defer_cleanup(block);
  });
  mark.state.flush_deferred_if_due();
}

void gather_changes(World& world, const TypeInfo& type, std::string_view frame_reader,
                    const Function<void(Entity)>& notify) {
  State& state = state_of(world);
  Column& known = ensure_notice_mark(state, type, known_to_notices, frame_reader);
  Column& unchanged = ensure_notice_mark(state, type, unchanged_for_notices, frame_reader);
  known.blocks.each([&](std::uint32_t block) {
    for (const std::uint32_t slot : SetBits(presence(known, block) & ~presence(unchanged, block))) {
      notify(state.entity_at(index_at(block, slot)));
    }
  });
  for (Column* mark : {&known, &unchanged}) {
    open_marks(*mark);
    set_marks(*mark);
  }
}

void forget_changes(World& world, const TypeInfo& type, std::string_view frame_reader) {
  for (Column* mark : column_of(find_column(Internals::storage(world), type)).followers) {
    if (mark->type.name == notice_mark_name(known_to_notices, frame_reader) ||
        mark->type.name == notice_mark_name(unchanged_for_notices, frame_reader)) {
      clear_marks(*mark);
    }
  }
}

}  // namespace inlay::detail
