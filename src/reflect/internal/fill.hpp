// The one way to write a value whose C++ type is not known.
//
// `fill` goes down a live value, and asks a *source* what belongs in each part. The traversal does
// all that is the same for every format: it resizes containers, builds the entries of sets and
// maps, converts custom types, enforces the limits, and adds the path to a problem. There are four
// sources: bytes (decode_value), JSON (read_json), a Value (assign), and another value
// (copy_fields). After a problem, the value is valid but may be partly written.
#pragma once

#include "reflect/internal/draft.hpp"
#include "reflect/internal/scalars.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// Whether a container gets its elements by moving each in, and not by filling default ones.
inline bool takes_whole_elements(const Shape& container) noexcept {
  return container.operations.insert != nullptr;
}

/// Why a container cannot be given contents, or nothing. `verb` is "loaded" or "filled".
Outcome why_unfillable(const Shape& container, const char* verb = "loaded");

/// Gives a list or an optional `count` default elements. It fails if they have no default
/// constructor. `budget` is as in FillState.
Outcome resize_container(const Shape& container, void* place, std::size_t count, Budget* budget);

/// The same with no checks. For a variant, `count` is the alternative.
void reset_container(const Shape& container, void* place, std::size_t count);

/// Empties a container that takes whole elements, and is to get `count` of them.
Outcome empty_container(const Shape& container, void* place, std::size_t count, Budget* budget);

/// Copies the described fields of `from` over a live value, which must not overlap it. The two
/// types have the same fields in the same order, but may be of different registries, lie
/// differently in memory, and be custom in different places. The rest is as in FillState.
Outcome copy_fields(const Shape& shape, void* place, ValueRef from, Budget* budget,
                    ZeroFilled* zero_filled = nullptr);

/// The same between two values of one type, for a value that the type has accepted before. Throws
/// if it now refuses it, as one that loads a file may.
void copy_over(const Shape& shape, void* place, const void* original, Budget* budget = nullptr);

/// As copy_fields, for `count` neighbouring values of two plain types.
void copy_plain(const Shape& shape, void* place, ValueRef from, std::size_t count) noexcept;

/// What `fill` passes down.
struct FillState {
  /// Set when data is being loaded. Containers are then charged to it, and nesting is limited.
  Budget* budget = nullptr;
  /// Set while the place is part of a value that no constructor has built.
  ZeroFilled* zero_filled = nullptr;
  int depth = 0;
};

/// A source is a cursor on the input for one value. It derives from this, hides whichever of these
/// defaults do not suit it, and adds:
///
///     Outcome scalar(shape, place, built)   Writes a scalar. Unless `built`, it was zero bytes.
///     Outcome open(shape, place, count&)    Starts a container: `count` is as for Visitor::open.
///     Source part(shape, position)          Called in order, numbered as for Visitor::next.
///     Problem refused_by(custom)            Shows the value that a custom type has refused.
///
/// If it `names_fields`, it gives a record through `Outcome fields(shape, use)` instead, which
/// calls `use(field, source)` for each field that it has. Sources are template arguments, so that a
/// load makes no virtual calls.
struct FillSource {
  static constexpr bool names_fields = false;
  /// Whether it may leave parts out, which then keep their values.
  static constexpr bool partial = false;

  /// The fast paths: true if it has written the whole value, or these neighbouring elements.
  static bool whole(const Shape&, void*) { return false; }
  static bool elements(const Shape&, void*, std::size_t) { return false; }

  /// Whether to leave out an entry of a set or a map.
  static bool skips(const Shape&, std::size_t) { return false; }

  // How it words problems. The positions are those of elements or entries.
  static std::string step(std::size_t position) { return index_step(position); }
  static Problem located(Problem problem) { return problem; }
  static Problem repeated_key(const Shape&, std::size_t) { return {"a key is given twice."}; }

  /// Called before a custom value is read, for a source that must go back there in `refused_by`.
  static void begin_custom() {}
};

/// The usual wording of `refused_by`.
Problem refusal_of(const Shape& custom, ValueRef given);

template <class Source>
Outcome fill_by_form(const Shape& shape, void* place, Source& source, FillState state);

/// Writes what `source` holds over the live value at `place`. This part is small, so that the
/// fast paths are inlined into the loops over fields and elements.
template <class Source>
inline Outcome fill(const Shape& shape, void* place, Source& source, const FillState& state) {
  if (source.whole(shape, place)) return {};
  if (is_scalar(shape) && state.zero_filled == nullptr) return source.scalar(shape, place, true);
  return fill_by_form(shape, place, source, state);
}

/// For a whole new value. If no constructor has built it, every part must be given.
template <class Source>
Outcome fill_whole(const Shape& shape, void* place, ZeroFilled* parts, Source source,
                   const FillState& state) {
  const Outcome problem = fill(shape, place, source, {state.budget, parts, state.depth});
  return problem || !Source::partial || parts == nullptr ? problem : find_unwritten(*parts);
}

template <class Source>
Outcome fill_record(const Shape& shape, void* place, Source& source, const FillState& state) {
  require_described(shape);
  const auto use = [&](const Field& field, Source part) {
    Outcome problem = fill(shape_of(*field.type), field_of(field, place), part, state);
    if (problem) problem->path.insert(0, '.' + field.name);
    return problem;
  };
  if constexpr (Source::names_fields) {
    return source.fields(shape, use);
  } else {
    for (std::size_t i = 0; i < shape.members.size(); ++i) {
      if (Outcome problem = use(shape.members[i], source.part(shape, i))) return problem;
    }
    return {};
  }
}

/// A key cannot be written in place, and an element with no default constructor cannot be made
/// there. So the entry is filled apart and then moved in.
template <class Source>
Outcome fill_entry(const Shape& shape, void* place, std::size_t position, Source& source,
                   const FillState& state) {
  if (has_entries(shape) && source.skips(shape, position)) return {};
  std::optional<Draft> drafts[2];
  for (std::size_t i = 0, width = shape.inner.size(); i < width; ++i) {
    const Shape& type = inner_of(shape, i);
    Draft& draft = drafts[i].emplace(type);
    Outcome problem = fill_whole(type, draft.get(), draft.parts(),
                                 source.part(shape, width * position + i), state);
    if (problem) return problem;
  }
  void* const mapped = drafts[1] ? drafts[1]->get() : nullptr;
  if (shape.operations.insert(shape, place, drafts[0]->get(), mapped)) return {};
  return source.repeated_key(shape, position);
}

/// `unbuilt` is set if no constructor has built the variant.
template <class Source>
Outcome fill_variant(const Shape& shape, void* place, Source& source, const FillState& state,
                     ZeroFilled* unbuilt) {
  std::size_t alternative = 0;
  if (Outcome problem = source.open(shape, place, alternative)) return problem;
  const Shape& type = inner_of(shape, alternative);
  // Zero bytes look like the first alternative, but its constructor has not run.
  const bool is_held = unbuilt == nullptr && alternative == shape.operations.count(place);
  if (!is_held) {
    if (Outcome problem = why_unfillable(shape, state.budget != nullptr ? "loaded" : "filled")) {
      return source.located(*problem);
    }
  }
  Source part = source.part(shape, 0);
  if (is_held || shape.operations.reset != nullptr) {
    if (!is_held) reset_container(shape, place, alternative);
    return fill(type, element_of(shape, place, 0), part, state);
  }
  Draft held(type);
  if (Outcome problem = fill_whole(type, held.get(), held.parts(), std::move(part), state)) {
    return problem;
  }
  const bool is_hole = unbuilt != nullptr && unbuilt->is_hole(place);
  shape.operations.emplace(place, alternative, held.get(), !is_hole);
  if (is_hole) unbuilt->close_hole(place);
  return {};
}

template <class Source>
Outcome fill_container(const Shape& shape, void* place, Source& source, const FillState& state) {
  std::size_t count = 0;
  if (Outcome problem = source.open(shape, place, count)) return problem;
  const bool inserts =
      takes_whole_elements(shape) && !(Source::partial && shape.kind == Form::optional &&
                                       count == 1 && length_of(shape, place) == 1);
  if (Outcome problem =
          (inserts ? empty_container : resize_container)(shape, place, count, state.budget)) {
    return source.located(*problem);
  }
  if (count != 0 && !inserts && is_contiguous(shape) &&
      source.elements(inner_of(shape), element_of(shape, place, 0), count)) {
    return {};
  }
  const Elements elements(shape, place);
  const auto fill_element = [&](std::size_t position) {
    Source part = source.part(shape, position);
    return fill(inner_of(shape), elements[position], part, state);
  };
  for (std::size_t i = 0; i < count; ++i) {
    Outcome problem = inserts ? fill_entry(shape, place, i, source, state) : fill_element(i);
    if (problem) return shape.kind == Form::optional ? problem : problem->within(source.step(i));
  }
  return {};
}

template <class Source>
Outcome fill_by_form(const Shape& shape, void* place, Source& source, FillState state) {
  ZeroFilled* unbuilt = nullptr;
  if (state.zero_filled != nullptr && shape.kind != Form::record && shape.kind != Form::array) {
    unbuilt = claim(std::exchange(state.zero_filled, nullptr), place);
  }
  if (is_scalar(shape)) return source.scalar(shape, place, unbuilt == nullptr);
  if (shape.kind == Form::custom) {
    // A default may be one that `to` does not take, such as a null pointer, so it is read only if
    // some of it may be kept.
    const Shape& written = written_as(shape);
    const bool may_keep =
        !is_scalar(written) || written.kind == Form::enumeration || written.capacity != 0;
    const Proxy proxy(shape, Source::partial && unbuilt == nullptr && may_keep ? place : nullptr);
    source.begin_custom();
    if (Outcome problem = fill(inner_of(shape), proxy.get(), source, state)) return problem;
    const Acceptance taken = take_proxy(shape, place, proxy.get(), unbuilt);
    return taken ? Outcome() : with_reason(source.refused_by(shape), taken);
  }
  if (state.budget != nullptr && state.depth++ >= deepest_value) {
    return source.located({std::string(too_deep)});
  }
  if (shape.kind == Form::variant) return fill_variant(shape, place, source, state, unbuilt);
  return shape.kind == Form::record ? fill_record(shape, place, source, state)
                                    : fill_container(shape, place, source, state);
}

}  // namespace inlay::detail
