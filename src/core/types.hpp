// Which descriptions are of one type, and the hash map that finds a type's column.
#pragma once

#include <string>

#include "core/internal/types.hpp"

namespace inlay::detail {

struct Column;
struct State;

/// A TypeInfo whose name outlives the binary that it came from, and which retains its owner.
class OwnedType : public TypeInfo {
 public:
  explicit OwnedType(const TypeInfo& type) { assign(type); }
  OwnedType(const OwnedType&) = delete;
  OwnedType& operator=(const OwnedType&) = delete;
  ~OwnedType();

  void assign(const TypeInfo& type);

  /// Takes the anchor and the code of another description of the same type and layout.
  void use_code_of(const TypeInfo& type) noexcept;

  [[nodiscard]] bool has_code_of(const TypeInfo& type) const noexcept {
    return anchor == type.anchor && copy == type.copy && destroy == type.destroy &&
           on_leave == type.on_leave && on_lifecycle == type.on_lifecycle;
  }

 private:
  void set_owner(TypeOwner* next) noexcept;

  std::string text_;
  bool wanted_arrays_ = false;
};

/// The column of this type's name, whatever its layout, or null.
Column* look_up(const State& state, const TypeInfo& type) noexcept;

/// The column of `type`, made if need be. Throws if the world holds the name with another layout.
Column& column_for(State& state, const TypeInfo& type);

/// The same, but one that exists stays as it is, whatever its layout.
Column& column_named(State& state, const TypeInfo& type);

/// Points a column at the code of the binary that is about to give it a value, unless the code that
/// it has is likelier to stay loaded.
void refresh_code(State& state, Column& column, const TypeInfo& type) noexcept;

}  // namespace inlay::detail
