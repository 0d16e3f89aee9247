#include <inlay/dynamic/values.hpp>

#include <cstring>
#include <new>

#include "core/internal/types.hpp"
#include "dynamic/prepared_value.hpp"
#include "reflect/internal/assign.hpp"
#include "reflect/internal/by_name.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay {
namespace detail {
namespace {

/// A transient type's TypeInfo never says that it is copyable, since snapshots must not copy it.
bool can_copy(const Shape& shape) noexcept {
  const TypeInfo* const info = shape.binding.info;
  return info != nullptr && (info->copyable || (info->transient && info->bitwise));
}

/// Asks the reader of enums, so that the answer is always the one that `assign` goes by.
bool combines_names(const Shape& shape) {
  if (shape.kind != Form::enumeration || shape.names.empty()) return false;
  const std::string& name = shape.names.front().name;
  std::uint64_t room = 0;
  return !write_scalar(shape, &room, name + '|' + name, false);
}

void require_copyable(const Shape& shape, const void* original, const char* call) {
  if (original == nullptr) {
    fail(std::string(call) + ": the reference to a " + shape.name() + " is null. Test it first.");
  }
  if (can_copy(shape)) return;
  fail(std::string(call) + ": " + shape.name() +
       " cannot be copied. Give its type and a Value instead, such as that of to_value.");
}

void require_buildable(const Shape& shape, const Value& value, const char* call) {
  const bool is_tag = shape.binding.info != nullptr && shape.binding.info->tag;
  if (!ZeroFilled::applies_to(shape) || is_tag || (has_default(shape) && !value.is_null())) return;
  fail(std::string(call) + ": " + shape.name() + " has no default constructor. Give " +
       (has_default(shape) ? "a Value with every field, or " : "") + "a value to copy.");
}

void destroy_value(const Shape& shape, void* value) noexcept {
  const TypeInfo* const info = shape.binding.info;
  if (info == nullptr) return destroy_default(shape, value);
  if (info->destroy != nullptr) info->destroy(*info, value);
}

/// Leaves nothing at `place` after a problem.
Outcome build_from_value(const Shape& shape, void* place, const Value& value) {
  build_default(shape, place);
  OnExit undo([&] { destroy_value(shape, place); });
  Outcome problem = value.is_null() ? Outcome() : assign_new(shape, place, value, {});
  if (!problem) undo.cancel();
  return problem;
}

/// Null, if `build(place)` returns false.
template <class Build>
void* build_on_heap(const Shape& shape, Build build) {
  void* const place = ::operator new(shape.bytes, std::align_val_t{shape.align});
  OnExit undo([&] { ::operator delete(place, std::align_val_t{shape.align}); });
  if (!build(place)) return nullptr;
  undo.cancel();
  return place;
}

void* copy_on_heap(dynamic::ConstRef original) {
  const Shape& shape = shape_of(original.type());
  require_copyable(shape, original.address(), "Object");
  return build_on_heap(shape, [&](void* place) {
    copy_value(*shape.binding.info, place, original.address());
    return true;
  });
}

}  // namespace

const Shape& component_shape(const Type& type, const char* call) {
  const Shape& shape = shape_of(type);
  if (const Outcome problem = check_component(shape)) {
    fail(problem->text(call) +
         (shape.binding.relation != nullptr ? " Use link, unlink, find_link or targets." : ""));
  }
  return shape;
}

Result<dynamic::Object> PreparedValue::object_for(const dynamic::Init& init, const char* call) {
  const Shape& shape = shape_of(init.type());
  if (init.copies_) {
    require_copyable(shape, init.original_, call);
    return dynamic::Object({shape, init.original_});
  }
  require_buildable(shape, init.value_, call);
  return dynamic::Object::make(shape, init.value_);
}

Result<PreparedValue> PreparedValue::make(const dynamic::Init& init, const char* call) {
  const Shape& shape = shape_of(init.type());
  PreparedValue prepared(shape);
  if (init.copies_) {
    require_copyable(shape, init.original_, call);
    prepared.original_ = init.original_;
    return prepared;
  }
  require_buildable(shape, init.value_, call);
  if (init.value_.is_null()) return prepared;
  Result<dynamic::Object> trial = dynamic::Object::make(shape, init.value_);
  if (!trial) return trial.error();
  if (can_copy(shape)) {
    prepared.original_ = prepared.object_.emplace(std::move(*trial)).ref().address();
  } else {
    prepared.value_ = init.value_;
  }
  return prepared;
}

void PreparedValue::detach() {
  if (original_ == nullptr || object_) return;
  original_ = object_.emplace(dynamic::ConstRef(*shape_, original_)).ref().address();
}

Part PreparedValue::part() const noexcept {
  return {&type(), const_cast<PreparedValue*>(this),
          [](void* place, std::size_t count, void* self) {
            static_cast<const PreparedValue*>(self)->build(place, count);
          }};
}

Part PreparedValue::replacement() {
  if (original_ == nullptr && value_.is_null()) dynamic::Object::make(*shape_).value();
  if (!type().bitwise) detach();
  return part();
}

void PreparedValue::build(void* place, std::size_t count) const {
  const TypeInfo& info = type();
  for (std::size_t i = 0; i < count && !info.tag; ++i) {
    void* const next = static_cast<char*>(place) + i * info.size;
    if (original_ == nullptr) {
      const Outcome problem = build_from_value(*shape_, next, value_);
      if (problem) fail(problem->text(shape_->name()));
    } else if (info.bitwise) {
      // The original may be the very value that it replaces.
      std::memmove(next, original_, info.size);
    } else {
      copy_value(info, next, original_);
    }
  }
}

}  // namespace detail

namespace dynamic {

using namespace detail;

TypeTraits traits_of(const Type& type) {
  const Shape& shape = shape_of(type);
  const WorldBinding& binding = shape.binding;
  const TypeInfo info = binding.info != nullptr ? *binding.info : TypeInfo{};
  return {.component = !check_component(shape),
          .event = binding.events != nullptr,
          .relation = binding.relation != nullptr,
          .to_many = binding.relation != nullptr && binding.relation->to_many,
          .tag = info.tag,
          .transient = info.transient,
          .default_constructible = !ZeroFilled::applies_to(shape),
          .copyable = can_copy(shape),
          .trivially_copyable = info.bitwise && can_copy(shape),
          .alignment = shape.align,
          .flags = combines_names(shape)};
}

const void* ConstRef::checked(const char* call) const {
  if (address_ != nullptr) return address_;
  fail(std::string(call) + ": the reference to a " + type_->name() + " is null. Test it first.");
}

void ConstRef::require_type(const TypeInfo& info, const char* call) const {
  const TypeInfo* const own = shape_of(*type_).binding.info;
  if (own != nullptr && same_type(*own, info) && own->layout_hash == info.layout_hash) return;
  fail(std::string(call) + ": the type " + type_->name() + " is not the schema's type for " +
       std::string(info.name) + ". Use that of Schema::type, or go through a Value.");
}

Value ConstRef::to_value() const { return value_of(shape_of(*type_), checked("to_value")); }

Result<void> Ref::assign(const Value& value) const {
  const Shape& shape = shape_of(type());
  const ConstRef old(shape, checked("assign"));
  Outcome problem;
  // A value with parts could fail halfway, so it is tried on a stand-in first.
  if (!is_scalar(shape)) {
    if (!can_copy(shape) && ZeroFilled::applies_to(shape)) {
      fail("assign: " + shape.name() + " cannot be copied or made. Assign one field at a time.");
    }
    Object trial = can_copy(shape) ? Object(old) : *Object::make(shape);
    problem = detail::assign(shape, trial.edit().address(), value, false);
  }
  if (!problem) problem = detail::assign(shape, address(), value, false);
  if (problem) return problem->error(shape.name());
  return {};
}

Result<Object> Object::make(const Type& type, const Value& value) {
  const Shape& shape = shape_of(type);
  require_buildable(shape, value, "Object::make");
  Outcome problem;
  void* const address = build_on_heap(shape, [&](void* place) {
    problem = build_from_value(shape, place, value);
    return !problem;
  });
  if (problem) return problem->error(shape.name());
  return Object(type, address);
}

Object::Object(ConstRef original) : Object(original.type(), copy_on_heap(original)) {}

Object::Object(const Type& type, void* address) noexcept : type_(&type), address_(address) {
  shape_of(type).registry->retain();
}

Object::~Object() {
  if (address_ == nullptr) return;
  const Shape& shape = shape_of(*type_);
  destroy_value(shape, address_);
  ::operator delete(address_, std::align_val_t{shape.align});
  shape.registry->release();
}

Result<Object> remap_entities(Object value, const std::function<Entity(Entity)>& map) {
  const Ref own = value.edit();
  if (!own) fail("remap_entities: the object has been moved from.");
  if (!map) fail("remap_entities: the function is empty.");
  const EntityChange change([&](Entity& entity) {
    if (entity) entity = map(entity);
  });
  if (change_entities(shape_of(own.type()), own.address(), change)) return value;
  return Error(own.type().name() +
               ": a set or a map in it would lose entries, because their keys would become equal.");
}

}  // namespace dynamic
}  // namespace inlay
