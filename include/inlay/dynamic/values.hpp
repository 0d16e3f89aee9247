// Values whose types are known only at run time.
#pragma once

#include <inlay/core/detail/type_info.hpp>
#include <inlay/core/result.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace inlay {
namespace detail {

class PreparedValue;

/// A pointer to one of these says nothing of what it points to.
template <class T>
concept RawBytes = std::is_void_v<T> || std::same_as<T, char> || std::same_as<T, unsigned char> ||
                   std::same_as<T, std::byte>;

}  // namespace detail

namespace dynamic {

/// What can be done with a type. Type itself gives its name, size and fields.
struct TypeTraits {
  /// It can be a component or a resource: it was added or defined, and is no relation.
  bool component = false;
  /// It can be sent: it is a movable C++ component that is not transient, or from define_event.
  bool event = false;
  bool relation = false;
  bool to_many = false;
  /// It has no data, and takes no storage.
  bool tag = false;
  /// It is local to this process, so snapshots and saves leave it out.
  bool transient = false;
  bool default_constructible = false;
  bool copyable = false;
  /// memcpy copies it, so its bytes may be handed to other code as they are.
  bool trivially_copyable = false;
  std::size_t alignment = 1;
  /// It is an enum whose values may be combined, as in "fire|frost".
  bool flags = false;
};

[[nodiscard]] TypeTraits traits_of(const Type& type);

/// The address of a value together with its type, or null. Like a pointer, it owns nothing. On a
/// null one, `as` and `to_value` throw.
///
///     const ConstRef health = dynamic::get(world, goblin, type);
///     std::puts(to_string(health.to_value()).c_str());
class ConstRef {
 public:
  /// The caller vouches that `address` is null, or that of a value of this type.
  ConstRef(const Type& type, const void* address) noexcept : type_(&type), address_(address) {}

  /// The same, but throws unless `type` is the schema's type for T.
  template <class T>
    requires(!detail::RawBytes<T>)
  ConstRef(const Type& type, const T* address) : type_(&type), address_(address) {
    require_type(detail::type_info<T>, "ConstRef");
  }

  explicit operator bool() const noexcept { return address_ != nullptr; }
  [[nodiscard]] const Type& type() const noexcept { return *type_; }
  [[nodiscard]] const void* address() const noexcept { return address_; }

  /// Throws unless it is a T, and T is a number, a string, Entity, or was added to the schema.
  template <class T>
  [[nodiscard]] const T& as() const {
    require_type(detail::type_info<T>, "as");
    return *static_cast<const T*>(checked("as"));
  }

  /// Throws if a part of the type has not been described.
  [[nodiscard]] Value to_value() const;

 protected:
  [[nodiscard]] const void* checked(const char* call) const;

 private:
  void require_type(const detail::TypeInfo& info, const char* call) const;

  const Type* type_;
  const void* address_;
};

/// A ConstRef that may be written through. Writing marks nothing as changed: the call that handed
/// out the address has done that.
class Ref : public ConstRef {
 public:
  Ref(const Type& type, void* address) noexcept : ConstRef(type, address) {}

  template <class T>
    requires(!std::is_const_v<T> && !detail::RawBytes<T>)
  Ref(const Type& type, T* address) : ConstRef(type, address) {}

  [[nodiscard]] void* address() const noexcept { return const_cast<void*>(ConstRef::address()); }

  template <class T>
  [[nodiscard]] T& as() const {
    return const_cast<T&>(ConstRef::as<T>());
  }

  /// Writes all of `value` or none of it. Fields that a Record leaves out keep what they have.
  /// Throws if the type has parts, and can be neither copied nor default-constructed.
  Result<void> assign(const Value& value) const;
};

/// A value of its own, on the heap. It keeps its Type alive, even past the schema.
///
///     Object mana = *Object::make(type, Value::Record{{"points", 3}});
class Object {
 public:
  /// The type's default, to which `value` has been assigned unless it is null. For a type with no
  /// default constructor, it throws unless the type is trivially copyable and `value` is not null,
  /// and fails unless that gives every field.
  static Result<Object> make(const Type& type, const Value& value = {});

  /// A copy. Throws if `original` is null, or its type is not TypeTraits::copyable.
  explicit Object(ConstRef original);
  Object(const Object& other) : Object(other.ref()) {}
  /// The references of `other` become null.
  Object(Object&& other) noexcept
      : type_(other.type_), address_(std::exchange(other.address_, nullptr)) {}
  Object& operator=(Object other) noexcept {
    std::swap(type_, other.type_);
    std::swap(address_, other.address_);
    return *this;
  }
  ~Object();

  [[nodiscard]] ConstRef ref() const noexcept { return {*type_, address_}; }
  [[nodiscard]] Ref edit() noexcept { return {*type_, address_}; }

 private:
  Object(const Type& type, void* address) noexcept;

  const Type* type_;
  void* address_;
};

/// Says what a new component, resource, link or event starts as. A call that takes one fails only
/// if it has a Value that does not fit the type. It throws where Object::make or copying would.
///
///     dynamic::spawn(world, {position, {health, Value::Record{{"points", 3}}}, other.ref()});
class Init {
 public:
  /// As Object::make gives it. This is the way for a type that cannot be copied.
  Init(const Type& type, Value value = {}) noexcept : type_(&type), value_(std::move(value)) {}

  /// A copy of `original`, which must last until the call that takes this returns.
  Init(ConstRef original) noexcept
      : type_(&original.type()), original_(original.address()), copies_(true) {}

  [[nodiscard]] const Type& type() const noexcept { return *type_; }

 private:
  friend class detail::PreparedValue;

  const Type* type_;
  Value value_;
  const void* original_ = nullptr;
  bool copies_ = false;
};

/// Replaces each handle in the value that is not null by `map(handle)`, at any depth. It fails if
/// that makes two keys of a set or a map equal. Throws if a part has not been described.
///
///     const auto twin_of = [&](Entity old) { return twins[old]; };
///     Result<Object> copy = remap_entities(Object(original), twin_of);
Result<Object> remap_entities(Object value, const std::function<Entity(Entity)>& map);

}  // namespace dynamic
}  // namespace inlay
