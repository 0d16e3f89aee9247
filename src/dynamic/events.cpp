// Events by run-time types, and the queues of those that define_event makes.

#include "dynamic/events.hpp"

#include <inlay/dynamic/systems.hpp>

#include "core/internal/changes.hpp"
#include "dynamic/prepared_value.hpp"

namespace inlay {
namespace detail {
namespace {

void add_defined_queue(Shape& event) {
  auto& [name, kind] = event.registry->new_queue_kind();
  // No type that a user defines has angle brackets in its name.
  name = "events<" + event.own_name + '>';
  kind.element = event.binding.info;
  kind.copyable = true;
  kind.copy = kind.element->copy;
  describe_resources(kind, kind, *kind.element, name, event.own_name);
  add_event_queue(event, kind);
}

}  // namespace

const Shape& event_shape(const Type& type, const char* call) {
  if (shape_of(type).binding.events != nullptr) return shape_of(type);
  fail(std::string(call) + ": " + type.name() +
       " cannot be an event. Make it with define_event, or add a C++ type that is movable, and "
       "neither transient nor a relation.");
}

}  // namespace detail

Result<const Type*> dynamic::define_event(Schema& schema, std::string_view name,
                                          const std::vector<FieldDefinition>& fields,
                                          std::string_view description) {
  Result<const Type*> type = schema.define(name, fields, description);
  if (type) detail::add_defined_queue(const_cast<detail::Shape&>(detail::shape_of(**type)));
  return type;
}

Result<EventId> dynamic::send(World& world, const Init& event, EventId cause) {
  using namespace detail;
  const Shape& shape = event_shape(event.type(), "send");
  require_unlocked(world, "send");
  Result<Object> value = PreparedValue::object_for(event, "send");
  if (!value) return value.error();
  const QueueKind& kind = *shape.binding.events;
  // Throws now if the world has another layout of it, so that no id is used up.
  find_column(world, kind.queue);
  const Envelope envelope = next_envelope(world, cause);
  deliver_erased(world, kind, value->edit().address(), envelope);
  return envelope.id;
}

}  // namespace inlay
