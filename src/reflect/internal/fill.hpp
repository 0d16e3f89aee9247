// The one way to write a value whose C++ type is not known.
//
// `fill` goes down a live value, and asks a *source* what belongs in each part. The traversal does
// all that is the same for every format: it resizes containers, builds the entries of sets and
// maps, converts custom types, enforces the limits, and adds the path to a problem. There are four
// sources: bytes (decode_value), JSON (read_json), a Value (assign), and another value
// (copy_fields). After a problem, the value is valid but may be partly written.
#pragma once

#include <unordered_set>

#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// Tracks which parts have been written of a value that no constructor has built.
///
/// A trivially copyable type with no default constructor starts as zero bytes when it is read. That
/// is sound only if every field is then written, since zero is not what a constructor would give
/// it. A part here is whatever lies in place and is neither a record nor an array.
class ZeroFilled {
 public:
  /// Whether build_default runs no constructor for this type.
  static bool applies_to(const Shape& shape) noexcept {
    return shape.operations.construct == nullptr &&
           (shape.kind != Form::array || applies_to(inner_of(shape)));
  }

  ZeroFilled(const Shape& shape, const void* value) noexcept : whole_{&shape, value} {}

  /// Notes that a part is about to be written. True if it is still zero bytes.
  bool claim(const void* part) { return written_.insert(part).second; }

  /// The problem with the first part that has not been written, if there is one.
  friend Outcome find_unwritten(const ZeroFilled& value) { return value.check(value.whole_); }

  static Problem unwritten() {
    return {"it needs a value, because no default constructor gives it one. Set it, or add one."};
  }

 private:
  [[nodiscard]] Outcome check(ValueRef part) const;

  ValueRef whole_;
  std::unordered_set<const void*> written_;
};

/// Why a container cannot be given contents, or nothing. `verb` is "loaded" or "filled".
Outcome why_unfillable(const Shape& container, const char* verb = "loaded");

/// Gives a list or an optional `count` default elements, or a variant the alternative `count`, or
/// empties a set or a map that is to get `count` entries. `budget` is as in FillState.
Outcome resize_container(const Shape& container, void* place, std::size_t count, Budget* budget);

/// Copies the described fields of `from` over a live value, which must not overlap it. The two
/// types have the same fields in the same order, but may be of different registries, lie
/// differently in memory, and be custom in different places. `budget` is as in FillState.
Outcome copy_fields(const Shape& shape, void* place, ValueRef from, Budget* budget);

/// The same for `count` neighbouring values of two plain types.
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
  static Problem refused_by(const Shape& custom) {
    return {"a value is not a valid " + custom.name() + '.'};
  }
};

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

/// For a place that holds only zero bytes, so that every part must be given.
template <class Source>
Outcome fill_over_zeros(const Shape& shape, void* place, Source& source, const FillState& state) {
  ZeroFilled zero_filled(shape, place);
  const Outcome problem = fill(shape, place, source, {state.budget, &zero_filled, state.depth});
  return problem ? problem : find_unwritten(zero_filled);
}

/// For what build_default has just made.
template <class Source>
Outcome fill_new(const Shape& shape, void* place, Source source, const FillState& state) {
  return Source::partial && ZeroFilled::applies_to(shape)
             ? fill_over_zeros(shape, place, source, state)
             : fill(shape, place, source, state);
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

/// A key cannot be written in place, so the entry is filled apart and then moved in.
template <class Source>
Outcome fill_entry(const Shape& shape, void* place, std::size_t position, Source& source,
                   const FillState& state) {
  if (source.skips(shape, position)) return {};
  std::optional<TemporaryValue> parts[2];
  for (std::size_t i = 0, width = shape.inner.size(); i < width; ++i) {
    const Shape& type = inner_of(shape, i);
    void* const part = parts[i].emplace(type).get();
    if (Outcome problem = fill_new(type, part, source.part(shape, width * position + i), state)) {
      return problem;
    }
  }
  void* const mapped = parts[1] ? parts[1]->get() : nullptr;
  if (shape.operations.insert(shape, place, parts[0]->get(), mapped)) return {};
  return source.repeated_key(shape, position);
}

template <class Source>
Outcome fill_container(const Shape& shape, void* place, Source& source, const FillState& state,
                       bool built) {
  std::size_t count = 0;
  if (Outcome problem = source.open(shape, place, count)) return problem;
  if (Outcome problem = resize_container(shape, place, count, state.budget)) {
    return source.located(*problem);
  }
  if (shape.kind == Form::variant) {
    // Zero bytes look like the first alternative, but its constructor has not run.
    const bool constructs = !built && shape.operations.reset != nullptr;
    if (constructs) shape.operations.reset(shape, place, count);
    Source part = source.part(shape, 0);
    void* const held = element_of(shape, place, 0);
    return built || constructs ? fill(inner_of(shape, count), held, part, state)
                               : fill_over_zeros(inner_of(shape, count), held, part, state);
  }
  if (count != 0 && is_contiguous(shape) &&
      source.elements(inner_of(shape), element_of(shape, place, 0), count)) {
    return {};
  }
  const auto fill_element = [&](std::size_t position) {
    Source part = source.part(shape, position);
    return fill(inner_of(shape), element_of(shape, place, position), part, state);
  };
  for (std::size_t i = 0; i < count; ++i) {
    Outcome problem =
        has_entries(shape) ? fill_entry(shape, place, i, source, state) : fill_element(i);
    if (problem) return shape.kind == Form::optional ? problem : problem->within(source.step(i));
  }
  return {};
}

template <class Source>
Outcome fill_by_form(const Shape& shape, void* place, Source& source, FillState state) {
  bool built = true;
  if (Source::partial && state.zero_filled != nullptr && shape.kind != Form::record &&
      shape.kind != Form::array) {
    built = !std::exchange(state.zero_filled, nullptr)->claim(place);
  }
  if (is_scalar(shape)) return source.scalar(shape, place, built);
  if (shape.kind == Form::custom) {
    const Proxy proxy(shape, Source::partial && built ? place : nullptr);
    if (Outcome problem = fill(inner_of(shape), proxy.get(), source, state)) return problem;
    return shape.operations.from_proxy(place, proxy.get()) ? Outcome() : source.refused_by(shape);
  }
  if (state.budget != nullptr && state.depth++ >= deepest_value) {
    return source.located({std::string(too_deep)});
  }
  return shape.kind == Form::record ? fill_record(shape, place, source, state)
                                    : fill_container(shape, place, source, state, built);
}

}  // namespace inlay::detail
