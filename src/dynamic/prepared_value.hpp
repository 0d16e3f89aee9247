#pragma once

#include <inlay/dynamic/values.hpp>

#include <optional>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// The shape of a type that a world can hold as a component or a resource. Otherwise it throws, in
/// the name of `call`.
const Shape& component_shape(const Type& type, const char* call);

/// An Init that has been checked, and so can build values inside a change to a world.
///
/// A Value is tried on an Object first, so that a bad one is refused before anything changes. The
/// new values are then copies of that object. A TypeInfo has no way to move a value, so those of a
/// type that cannot be copied are each built from the Value again.
class PreparedValue {
 public:
  /// The type has a TypeInfo. The result may refer to the original that `init` refers to.
  static Result<PreparedValue> make(const dynamic::Init& init, const char* call);

  /// An object that starts as `init` says, for the calls that move from one.
  static Result<dynamic::Object> object_for(const dynamic::Init& init, const char* call);

  /// Takes a copy of the original, if it refers to one, so that it may outlive that.
  void detach();

  [[nodiscard]] const TypeInfo& type() const noexcept { return *shape_->binding.info; }

  /// Whether every value that it builds has the same bytes.
  [[nodiscard]] bool repeats_bytes() const noexcept {
    return original_ != nullptr && type().bitwise;
  }

  /// It is good until this is moved or destroyed.
  [[nodiscard]] Part part() const noexcept;

  /// The same, to replace a value, which may own the original. It builds one elsewhere first, so a
  /// constructor that throws does so while the old value is still there.
  [[nodiscard]] Part replacement();

 private:
  explicit PreparedValue(const Shape& shape) noexcept : shape_(&shape) {}
  void build(void* place, std::size_t count) const;

  const Shape* shape_;
  /// What is copied. If it is null, each value is a default to which `value_` is assigned.
  const void* original_ = nullptr;
  std::optional<dynamic::Object> object_;
  Value value_;
};

}  // namespace inlay::detail
