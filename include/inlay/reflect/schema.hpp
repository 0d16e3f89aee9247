#pragma once

#include <inlay/core/result.hpp>
#include <inlay/reflect/detail/auxiliary.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {

/// Says more about a type that Schema::add has added. It must not outlive the schema.
template <class T>
class TypeBuilder {
 public:
  /// Describes one field by hand. The first call replaces what was found. Throws if the name is
  /// taken, or is not a name as Schema::add describes, or if a union's members are described
  /// together and are not all numbers. For a member of a virtual base it builds one default T, and
  /// throws if T has no default constructor.
  template <class Member, class Owner>
  TypeBuilder field(std::string_view name, Member Owner::* member) const {
    constexpr bool fits = detail::is_field_type<Member>();
    static_assert(fits,
                  "inlay: a field cannot be const, a function or a long double. Leave it out, "
                  "or describe the whole type with as<Other>(to, from).");
    constexpr bool owned = std::is_same_v<Owner, T> || std::is_base_of_v<Owner, T>;
    static_assert(owned, "inlay: the field is a member of another class.");
    if constexpr (fits && owned) {
      detail::add_field(*shape_, name, detail::shape_for<Member>(*shape_->registry),
                        detail::find_offset<T>(member));
    }
    return *this;
  }

  /// Leaves out one field, of any type, and keeps the others. Saves, hashes, SQL and properties do
  /// not see it. A load or a blueprint leaves it at its default, and a clone copies it. Throws if
  /// the type has no such field.
  TypeBuilder skip(std::string_view field) const {
    detail::skip_field(*shape_, field);
    return *this;
  }

  /// Has a field that is an array of char read and written as a string, which ends at its first
  /// zero or with the array. A longer string is refused, and so is an edit that leaves no room for
  /// the zero. Throws if the type has no such field, or it is not such an array.
  TypeBuilder text(std::string_view field) const {
    detail::make_text(*shape_, field);
    return *this;
  }

  /// Names a value of an enum. Values from -128 to 255, and higher powers of two, are found
  /// unaided. A value may have several names: all are read, and the last one given is written.
  TypeBuilder value(std::string_view name, T enumerator) const
    requires std::is_enum_v<T>
  {
    using Integer = std::underlying_type_t<T>;
    using Bits = std::conditional_t<std::is_same_v<Integer, char>, unsigned char, Integer>;
    detail::add_enumerator(*shape_, name, static_cast<std::int64_t>(static_cast<Bits>(enumerator)));
    return *this;
  }

  /// Also finds the names of an enum's values from `Low` to `High`, which are numbers or
  /// enumerators. A range has at most 4,096 values, and an enum may have any number of ranges.
  template <auto Low, auto High>
  TypeBuilder range() const
    requires std::is_enum_v<T>
  {
    constexpr auto first = static_cast<std::uint64_t>(Low);
    constexpr auto last = static_cast<std::uint64_t>(High);
    using Integer = std::underlying_type_t<T>;
    constexpr bool fits = last - first < 4096 &&
                          static_cast<std::uint64_t>(static_cast<Integer>(first)) == first &&
                          static_cast<std::uint64_t>(static_cast<Integer>(last)) == last;
    static_assert(fits,
                  "inlay: range<Low, High>() takes 1 to 4096 values that the enum can hold. Split "
                  "it, or name far values with value(name, value).");
    // Every value of a one-byte enum has been tried already.
    if constexpr (fits && sizeof(T) > 1)
      detail::find_names_from<T, first, last - first + 1>(*shape_);
    return *this;
  }

  /// Has the type read and written as an Other. `to(value)` returns one, and `from(other)` returns
  /// a T. It refuses by returning an empty `std::optional<T>`, or by throwing a `std::exception`
  /// other than `std::bad_alloc`, whose message becomes part of the error. T may be a pointer of
  /// any kind, and needs no default constructor.
  template <class Other, class To, class From>
  TypeBuilder as(To to, From from) const {
    constexpr bool fits = std::is_invocable_r_v<Other, const To&, const T&> &&
                          std::is_invocable_r_v<std::optional<T>, const From&, Other> &&
                          std::is_default_constructible_v<Other> && detail::is_field_type<Other>();
    static_assert(
        fits,
        "inlay: as<Other>(to, from) takes a function from const T& to Other, and one from "
        "Other to T or std::optional<T>. Other needs a default constructor.");
    if constexpr (fits) detail::describe_as<T, Other>(*shape_, std::move(to), std::move(from));
    shape_->has_user_converter = true;
    return *this;
  }

  /// Text for editors and tools to show.
  TypeBuilder description(std::string_view text) const {
    shape_->about = text;
    return *this;
  }

  /// Tells editors and tools what the type is meant as.
  TypeBuilder usage(Usage meant_as) const {
    shape_->meant_as = meant_as;
    return *this;
  }

  /// Declares that the type's four floating-point numbers are a rotation: see Type::is_quaternion.
  TypeBuilder quaternion() const {
    shape_->declares_quaternion = true;
    return *this;
  }

  // Hints about one field, which editors and tools read from its Field. They limit nothing that a
  // program, a blueprint or a save may write. Each throws if the type has no such field.

  /// The numbers to offer. Throws if `low` is above `high`.
  TypeBuilder range(std::string_view field, double low, double high) const {
    detail::set_range(*shape_, field, {low, high});
    return *this;
  }
  TypeBuilder description(std::string_view field, std::string_view text) const {
    detail::field_for(*shape_, "description", field).description = text;
    return *this;
  }
  TypeBuilder hidden(std::string_view field) const {
    detail::field_for(*shape_, "hidden", field).hidden = true;
    return *this;
  }
  TypeBuilder read_only(std::string_view field) const {
    detail::field_for(*shape_, "read_only", field).read_only = true;
    return *this;
  }

 private:
  friend class Schema;
  explicit TypeBuilder(detail::Shape& shape) noexcept : shape_(&shape) {}

  detail::Shape* shape_;
};

/// A field of a component that is made at run time.
struct FieldDefinition {
  std::string name;
  /// bool, i8 to i64, u8 to u64, f32, f64, string, Entity, a copyable type of the schema, or one of
  /// `vector<T>`, `optional<T>` and `array<T, N>` around any of these.
  std::string type;
  /// What it starts as. Null means the type's own default.
  Value initial = {};
};

/// Describes types, for whatever handles a world without its C++ types. One schema may serve many
/// worlds, and any number of threads once it is complete. The order of the calls means nothing.
class Schema {
 public:
  Schema();
  /// `other` refuses every call until a schema is assigned to it.
  Schema(Schema&& other) noexcept : registry_(std::exchange(other.registry_, nullptr)) {}
  Schema& operator=(Schema other) noexcept {
    std::swap(registry_, other.registry_);
    return *this;
  }
  ~Schema();

  /// Adds a component, resource, event or relation under its C++ name, without the namespace. An
  /// aggregate's fields and an enum's names are found, and the types of its fields need no add of
  /// their own. Throws if another type has the name.
  template <class T>
  TypeBuilder<T> add() {
    constexpr bool reflectable = detail::is_reflectable<T>();
    static_assert(
        reflectable,
        "inlay: a class that is described by hand needs a name. Write "
        "schema.add<T>(\"Name\").field(\"x\", &T::x), or .as<Other>(to, from). Unaided, "
        "fields are found only in a struct without constructors, whose fields are "
        "public, in one class, at most 64, and not volatile, in an anonymous union, bit-fields or "
        "references.");
    static_assert(!reflectable || !detail::type_name<T>().ends_with('>'),
                  "inlay: compilers spell templates differently, so give this one a name: "
                  "schema.add<T>(\"Name\").");
    return add_as<T>({});
  }

  template <class First, class Second, class... Rest>
  void add() {
    add<First>();
    add<Second>();
    (add<Rest>(), ...);
  }

  /// The same, under a name that outlives the C++ one, and for a type that needs describing by
  /// hand. A name has up to 200 letters, digits, underscores and colons, and any UTF-8 counts as
  /// letters.
  template <class T>
  TypeBuilder<T> add(std::string_view name) {
    require_name(name);
    return add_as<T>(name);
  }

  /// Makes a component type at run time, which is stored as any other. It may have 1,024 fields and
  /// 1 MiB. Worlds and snapshots that hold its values may outlive the schema.
  Result<const Type*> define(std::string_view name, const std::vector<FieldDefinition>& fields,
                             std::string_view description = {});

  /// Letter case is ignored where that is unambiguous. A wrong name suggests the nearest.
  [[nodiscard]] Result<const Type*> find(std::string_view name) const;

  /// Throws unless it has been added, or described by add_glm or add_eigen.
  template <class T>
  [[nodiscard]] const Type& type() const {
    return type(detail::type_info<T>);
  }

  /// What has been added or defined, by name.
  [[nodiscard]] std::vector<const Type*> types() const;

  /// Finds the mistakes that would otherwise show only when a value is first read or saved. Call it
  /// at start-up, once the schema is complete. The error has a line for each field that has not
  /// been described, each type that could not be loaded, each enum with no names, and each default
  /// other than zero that would be saved by number. It builds one default value of each type.
  [[nodiscard]] Result<void> check() const;

  /// The same, and also each enum value in the world that would be saved by number, and each type
  /// there that is neither in the schema nor transient. It reads every value that holds an enum.
  [[nodiscard]] Result<void> check(const World& world) const;

  /// From now on, the call that first brings the world a type which is neither in this schema nor
  /// transient throws, and changes nothing. So the mistake shows where it is made, and not at the
  /// next save. This call throws if the world has met such a type already. Types that are added to
  /// the schema later count, and the world may outlive it. It costs nothing for a known type.
  void enforce(World& world) const;

  friend detail::Registry& registry_of(const Schema& schema);

 private:
  template <class T>
  TypeBuilder<T> add_as(std::string_view name) {
    detail::Shape& shape = detail::shape_for<T>(registry_of(*this));
    if constexpr (std::is_pointer_v<T>) {
      detail::name_pointer(shape, name);
    } else if (detail::register_type(shape, detail::type_info<T>, name)) {
      detail::add_auxiliary_types<T>(shape);
    }
    return TypeBuilder<T>(shape);
  }

  static void require_name(std::string_view name);
  [[nodiscard]] const Type& type(const detail::TypeInfo& info) const;

  detail::Registry* registry_;
};

}  // namespace inlay
