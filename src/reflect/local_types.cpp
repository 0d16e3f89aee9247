#include "reflect/internal/locals.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/places.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {
namespace {

class BuiltInLocals {
 public:
  BuiltInLocals() {
    add<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
        std::uint32_t, std::uint64_t, float, double, std::string, Entity>();
  }

  [[nodiscard]] const ShapesByName& by_name() const noexcept { return shapes_; }

 private:
  template <class... Types>
  void add() {
    Registry& registry = registry_of(schema_);
    (add(shape_for<Types>(registry), shape_for<std::vector<Types>>(registry),
         type_info<std::vector<Types>>),
     ...);
  }

  void add(const Shape& primitive, Shape& list, const TypeInfo& list_info) {
    list.binding.info = &list_info;
    shapes_.emplace(primitive.name(), &primitive);
    shapes_.emplace("inlay::vector::" + primitive.name(), &list);
  }

  Schema schema_;
  ShapesByName shapes_;
};

}  // namespace

const ShapesByName& built_in_locals() {
  // Never destroyed, since a save may run as the program ends.
  static const auto* const all = new BuiltInLocals;
  return all->by_name();
}

Result<LocalType> type_of_local(const Registry& registry, const TypeInfo& local) {
  const TypeInfo type = value_type_of_local(local);
  for (const auto& [name, shape] : built_in_locals()) {
    if (same_type(*shape->binding.info, type)) return LocalType{name, shape};
  }
  if (const Shape* const added = registry.identify(type).subject) {
    return LocalType{added->own_name, added};
  }
  return Error(describe_local(local) + ", whose type is not in the schema. Write schema.add<" +
               as_in_source(type.name) + ">(\"" + unqualified(type.name) +
               "\"), or make the type transient.");
}

std::string describe_local(const TypeInfo& local) {
  return '"' + std::string(local.subject.substr(0, local.subject.rfind('/'))) +
         "\" keeps a Local<" + as_in_source(local.name) + '>';
}

}  // namespace inlay::detail
