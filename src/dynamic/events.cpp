// Events by run-time types, and the queues of those that define_event makes.
//
// A world keeps the events of a C++ type T in a resource, a Queue<T>. For a type made at run time,
// that resource is a Queue<Object>, so one instance of the kernel's queue code serves them all.
// Each such type gets a TypeInfo of its own for the queue, which gives it a column of its own, and
// a shape, through which saves and hashes read it as they do any other queue.
#include "dynamic/events.hpp"

#include <inlay/dynamic/systems.hpp>

#include "core/internal/changes.hpp"
#include "dynamic/prepared_value.hpp"

namespace inlay::detail {
namespace {

using DefinedEvents = std::vector<dynamic::Object>;
using DefinedQueue = Queue<dynamic::Object>;

/// All defined queues share one QueueRuntime, which holds only their listeners: an Object's
/// value never moves, so there is no outgrown buffer to keep.
struct DefinedRuntime : QueueRuntime {};

}  // namespace
}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::DefinedRuntime> {
  static constexpr bool transient = true;
  static void on_lifecycle(World& world, const detail::LifecycleEvent& event);
};

namespace inlay {
namespace detail {
namespace {

/// queue_kind_of fills in the types of the event and the queue.
constexpr QueueKind defined_queue_kind = {
    nullptr,
    {nullptr, nullptr, &build_default<DefinedQueue>},
    {&type_info<DefinedRuntime>, nullptr, &build_default<DefinedRuntime>},
    &count_queued<dynamic::Object>,
    &drop_oldest<dynamic::Object>,
    &shrink_queue<dynamic::Object>,
    {}};

constexpr EventOperations defined_event_operations = {
    &defined_queue_kind,
    [](const Shape& shape, void* place, QueueRuntime&, void* event, const Envelope& envelope) {
      DefinedQueue& queue = as_mutable<DefinedQueue>(place);
      queue.values.emplace_back(dynamic::ConstRef(shape, event));
      OnExit undo([&] { queue.values.pop_back(); });
      note_envelope(queue.log, queue.log.first + queue.values.size() - 1, envelope);
      undo.cancel();
    }};

const Shape& defined_events_shape(const Shape& event) {
  Shape& list = bare_shape<DefinedEvents>(*event.registry);
  list.kind = Form::list;
  list.inner = {&event};
  list.operations.count = [](const void* events) { return as<DefinedEvents>(events).size(); };
  list.operations.item = [](const Shape&, const void* events, std::size_t position) {
    return as_mutable<DefinedEvents>(const_cast<void*>(events))[position].edit().address();
  };
  list.operations.reset = [](const Shape& own, void* events, std::size_t count) {
    DefinedEvents(count, *dynamic::Object::make(inner_of(own)))
        .swap(as_mutable<DefinedEvents>(events));
  };
  return list;
}

std::size_t defined_queue_heap_bytes(const TypeInfo&, const void* place) noexcept {
  const DefinedQueue& queue = as<DefinedQueue>(place);
  std::size_t bytes =
      heap_bytes_of(queue.log) + allocation_bytes(queue.values.size() * sizeof(dynamic::Object));
  for (const dynamic::Object& event : queue.values) {
    const TypeInfo& type = *shape_of(event.ref().type()).binding.info;
    bytes += allocation_bytes(type.size);
    if (type.heap_bytes != nullptr) bytes += type.heap_bytes(type, event.ref().address());
  }
  return bytes;
}

void add_defined_queue(Shape& event) {
  Shape& queue = bare_shape<DefinedQueue>(*event.registry);
  describe_queue(queue, {offset_of_member(&DefinedQueue::values), &defined_events_shape(event)});
  // No type that a user defines has angle brackets in its name.
  queue.about = "events<" + event.own_name + '>';

  // The owner is the event's, which leads the hook back to that.
  TypeInfo& info = event.registry->new_info().info = type_info<DefinedQueue>;
  info.name = queue.about;
  info.name_hash = hash_text(info.name);
  info.layout_hash = mix_hash(hash_layout(info), event.binding.info->layout_hash);
  info.anchor = &queue;
  info.binary = nullptr;
  info.rtti = nullptr;
  info.role = TypeRole::event_queue;
  info.subject = event.own_name;
  info.owner = event.binding.info->owner;
  info.heap_bytes = defined_queue_heap_bytes;
  info.on_lifecycle = [](World& world, const LifecycleEvent& happening) {
    const Shape& own = *static_cast<const DefinedInfo*>(happening.resource->owner)->shape;
    queue_hook(world, happening, queue_kind_of(own));
  };
  queue.binding.info = &info;
  add_auxiliary(event, StorageRole::events, queue);
  event.binding.events = &defined_event_operations;
}

}  // namespace

const Shape& event_shape(const Type& type, const char* call) {
  if (shape_of(type).binding.events != nullptr) return shape_of(type);
  fail(std::string(call) + ": " + type.name() +
       " cannot be an event. Make it with define_event, or add a C++ type that is movable, and "
       "neither transient nor a relation.");
}

QueueKind queue_kind_of(const Shape& event) noexcept {
  QueueKind kind = *event.binding.events->kind;
  kind.type = event.binding.info;
  kind.queue.type = auxiliary_of(event, StorageRole::events)->binding.info;
  return kind;
}

EventCopier event_copier_of(const Shape& event) {
  struct Described {
    SharedRegistry registry;
    const Shape* shape;
  };
  if (!event.binding.info->copyable) return {};
  return {[](const void* context, const void* from, std::size_t index, void* to,
             QueueRuntime& runtime, const Envelope& envelope) {
            const Shape& shape = *as<Described>(context).shape;
            const Field& list = events_field(*auxiliary_of(shape, StorageRole::events));
            dynamic::Object copy(dynamic::ConstRef(
                shape, element_of(shape_of(*list.type), field_of(list, from), index)));
            shape.binding.events->append(shape, to, runtime, copy.edit().address(), envelope);
          },
          std::make_shared<Described>(Described{SharedRegistry(*event.registry), &event})};
}

}  // namespace detail

void Traits<detail::DefinedRuntime>::on_lifecycle(World& world,
                                                  const detail::LifecycleEvent& event) {
  detail::runtime_hook(world, event, detail::defined_queue_kind);
}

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
  const QueueKind queue = queue_kind_of(shape);
  // Throws now if the world has another layout of it, so that no id is used up.
  find_column(world, *queue.queue.type);
  const Envelope envelope = next_envelope(world, cause);
  EventLog& log = open_queue(world, queue);
  shape.binding.events->append(shape, &log, open_runtime(world, queue), value->edit().address(),
                               envelope);
  return envelope.id;
}

}  // namespace inlay
