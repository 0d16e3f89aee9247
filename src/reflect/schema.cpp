#include <inlay/relation/hierarchy.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/random.hpp>
#include <inlay/schedule/requests.hpp>

#include "core/internal/changes.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/registry.hpp"
#include "schedule/internal/state.hpp"

namespace inlay {
namespace detail {
namespace {

// With a compiler that spells names in some new way, saves would otherwise get wrong ones.
static_assert(type_name<GlobalId>() == "inlay::GlobalId" &&
                  field_name<Kill, 0>.view() == "target" &&
                  enum_names<Spelled, ValuesFrom<1, 3>>.view() == "field,enumerators,,",
              "inlay: this compiler spells names in a way that parse_signature cannot read.");

template <class... Types>
void add_primitives(Registry& registry) {
  for (const auto& [shape, info] : {std::pair(&shape_for<Types>(registry), &type_info<Types>)...}) {
    shape->binding.info = info;
    registry.primitives.emplace(shape->name(), shape);
  }
}

template <class T>
Shape& add_hidden(Registry& registry, std::string_view name) {
  Shape& shape = shape_for<T>(registry);
  shape.binding.info = &type_info<T>;
  registry.hide(shape, std::string(name));
  return shape;
}

template <class T>
void add_own_event(Registry& registry, std::string_view name) {
  Shape& shape = add_hidden<T>(registry, name);
  add_queue(shape, StorageRole::events, queue_kind<T>);
}

/// Describes the primitives, and all that the library itself keeps in a world. Saves hold these
/// names and fields, so a change to one is a change to the format.
void add_own_types(Schema& schema) {
  Registry& registry = registry_of(schema);
  add_primitives<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                 std::uint16_t, std::uint32_t, std::uint64_t, float, double, std::string, Entity>(
      registry);
  schema.add<Disabled>("inlay::Disabled").description("Queries skip this entity.");
  schema.add<Time>("inlay::Time");
  schema.add<Random>("inlay::Random");
  schema.add<GlobalId>("inlay::GlobalId");

  add_hidden<Name>(registry, "inlay::Name");
  add_hidden<distributed::Ghost>(registry, "inlay::Ghost");
  add_hidden<Child>(registry, "inlay::Child");
  add_hidden<Siblings>(registry, "inlay::Siblings");
  add_hidden<EventIds>(registry, "inlay::EventIds");
  add_hidden<Timers>(registry, "inlay::Timers");
  add_own_event<Spawned>(registry, "inlay::Spawned");
  add_own_event<Destroyed>(registry, "inlay::Destroyed");
  schema.add<Create>("inlay::Create");
  schema.add<Kill>("inlay::Kill");
  schema.add<Reply>("inlay::Reply");
  schema.add<PeerJoined>("inlay::PeerJoined");
  schema.add<PeerLeft>("inlay::PeerLeft");
}

}  // namespace

Shape& new_shape(Registry& registry) { return registry.new_shape(); }

bool register_type(Shape& shape, const TypeInfo& info, std::string_view name) {
  Registry& registry = *shape.registry;
  const Shape* const known = registry.find(info);
  if (registry.hides(shape)) return false;
  if (known == &shape && name.empty()) return false;
  if (known != nullptr && known != &shape) {
    fail("add: " + std::string(info.name) + " has already been added by another binary. Add it " +
         "in only one of them.");
  }
  std::string chosen(name.empty() ? shape.own_name : name);
  if (const Outcome problem = registry.name_problem(chosen, &shape)) {
    fail("add<" + std::string(info.name) + ">: " + problem->what);
  }
  shape.binding.info = &info;
  registry.list(shape, std::move(chosen));
  return known == nullptr;
}

void name_pointer(Shape& shape, std::string_view name) { shape.own_name = name; }

Result<const Shape*> find_component(const Schema& schema, std::string_view name) {
  const Result<const Type*> type = schema.find(name);
  if (!type) return type.error();
  if (shape_of(**type).binding.relation == nullptr) return &shape_of(**type);
  return Error((*type)->name() + " is a relation, and not a component.");
}

}  // namespace detail

Schema::Schema() : registry_(new detail::Registry) {
  detail::OnExit undo([this] { registry_->release(); });
  detail::add_own_types(*this);
  undo.cancel();
}

Schema::~Schema() {
  if (registry_ != nullptr) registry_->release();
}

detail::Registry& registry_of(const Schema& schema) {
  if (schema.registry_ != nullptr) return *schema.registry_;
  detail::fail("this schema has been moved from. Use the one that it was moved to.");
}

void Schema::require_name(std::string_view name) { detail::require_valid_name("add", name); }

Result<const Type*> Schema::find(std::string_view name) const {
  return registry_of(*this).find(name);
}

const Type& Schema::type(const detail::TypeInfo& info) const {
  if (const detail::Shape* const shape = registry_of(*this).find(info)) return *shape;
  for (const auto& [name, shape] : registry_of(*this).math_types) {
    if (same_type(*shape->binding.info, info)) return *shape;
  }
  detail::fail("type: the schema has no " + std::string(info.name) + ". Add it first.");
}

std::vector<const Type*> Schema::types() const {
  std::vector<const Type*> types;
  for (const auto& [name, shape] : registry_of(*this).listed()) {
    if (!name.starts_with(detail::own_prefix)) types.push_back(shape);
  }
  return types;
}

}  // namespace inlay
