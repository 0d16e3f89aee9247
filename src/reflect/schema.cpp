#include "reflect/internal/naming.hpp"
#include "reflect/internal/own_types.hpp"
#include "reflect/internal/registry.hpp"

namespace inlay {
namespace detail {

Shape& new_shape(Registry& registry) { return registry.new_shape(); }

bool enrol(Shape& shape, const TypeInfo& info, std::string_view name) {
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

void Schema::require_name(std::string_view name) {
  const detail::Outcome problem = detail::check_name(name);
  if (problem) detail::fail("add: " + problem->what);
}

Result<const Type*> Schema::find(std::string_view name) const {
  return registry_of(*this).find(name);
}

const Type& Schema::type(const detail::TypeInfo& info) const {
  if (const detail::Shape* const shape = registry_of(*this).find(info)) return *shape;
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
