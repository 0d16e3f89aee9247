// Making values of types that have no default constructor.
//
// Such a value cannot be built first and filled afterwards. A trivially copyable one starts as zero
// bytes. Any other is put together a field at a time in a Draft, and then moved to where it belongs
// by its own move constructor. Either way it is whole only once every field has been written.
#pragma once

#include <unordered_set>

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// Tracks which parts have been written of a value that no constructor has built.
///
/// Every part must be, since none starts as what a constructor would give it. A part here is
/// whatever lies in place and is neither a record nor an array. A *hole* is a part that is still
/// raw memory: a custom type or a variant that only its data can build.
class ZeroFilled {
 public:
  /// Whether build_default runs no constructor for this type.
  static bool applies_to(const Shape& shape) noexcept {
    return shape.operations.construct == nullptr &&
           (shape.kind != Form::array || applies_to(inner_of(shape)));
  }

  ZeroFilled(const Shape& shape, const void* value) noexcept : whole_{&shape, value} {}

  /// Notes that a part is about to be written. Returns `value` if the part has no value yet, and
  /// otherwise null. `value` may be null.
  friend ZeroFilled* claim(ZeroFilled* value, const void* part) {
    return value != nullptr && (value->written_.insert(part).second || value->is_hole(part))
               ? value
               : nullptr;
  }

  [[nodiscard]] bool is_hole(const void* part) const noexcept { return holes_.contains(part); }
  void close_hole(const void* part) noexcept { holes_.erase(part); }

  /// The problem with the first part that has not been written, if there is one.
  friend Outcome find_unwritten(const ZeroFilled& value) { return value.check(value.whole_); }

  static Problem unwritten() {
    return {"it needs a value, because no default constructor gives it one. Set it, or add one."};
  }

 private:
  friend class Draft;

  [[nodiscard]] Outcome check(ValueRef part) const;

  ValueRef whole_;
  std::unordered_set<const void*> written_;
  std::unordered_set<const void*> holes_;
};

/// Gives a custom value that of its proxy. `unbuilt` is what `claim` returned for it.
Acceptance take_proxy(const Shape& custom, void* place, void* proxy, ZeroFilled* unbuilt);

/// Ends a sentence about a refusal with the reason that the type gave, if it gave one.
Problem with_reason(Problem problem, const Acceptance& refusal);

/// Why a Draft of the type cannot be made and moved, with advice, or nothing.
Outcome why_unbuildable(const Shape& shape);

/// A new value on the heap, to be filled. It is the default value if the type has one.
class Draft {
 public:
  /// The type is not unbuildable, or is a part of one that is not.
  explicit Draft(const Shape& shape);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] void* get() const noexcept { return memory_.place; }
  /// What must be passed to whatever fills it. Null if a constructor has built it.
  [[nodiscard]] ZeroFilled* parts() noexcept { return memory_.parts ? &*memory_.parts : nullptr; }

  /// Builds a value in raw memory from one that has `parts`, all of which have been written.
  void move_to(void* place) const;

 private:
  /// It destroys only what it has built, so the type's own destructor never runs without its
  /// constructor. It is a member so that it does so even if Draft's constructor throws.
  struct Memory {
    ~Memory();

    const Shape& shape;
    void* place;
    bool is_default = false;
    std::optional<ZeroFilled> parts = {};
    std::vector<ValueRef> built = {};
  };

  void start(const Shape& shape, void* place);

  Memory memory_;
};

}  // namespace inlay::detail
