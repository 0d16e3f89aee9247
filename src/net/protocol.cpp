#include "net/protocol.hpp"

#include <inlay/relation/hierarchy.hpp>
#include <inlay/schedule/requests.hpp>
#include <inlay/schedule/time.hpp>

#include "core/internal/types.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "reflect/internal/draft.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr const char* traffic_names[] = {"component", "event", "request", "input", "resource"};

}  // namespace

const TypeInfo& Declaration::held() const noexcept {
  const StorageRole role = relation() != nullptr ? StorageRole::links : StorageRole::values;
  return *auxiliary_of(shape(), role)->binding.info;
}

NegotiatedProtocol::NegotiatedProtocol(const Protocol& protocol)
    : registry(protocol.definition_->registry) {
  handshake.model = "client and server";
  handshake.name = protocol.definition_->name;
  std::vector<Declaration> all = protocol.definition_->declarations;
  std::ranges::sort(all, {}, [](const Declaration& each) { return each.shape().own_name; });
  events.push_back({Traffic::event, Codec(*registry->find(type_info<Reply>)), &tap_events<Reply>});

  for (const Declaration& each : all) {
    std::string settings = each.codec.settings();
    if (each.owner_only) {
      settings += "owner only";
      owner_only |= Word{1} << components.size();
    }
    const auto role = static_cast<std::size_t>(each.traffic);
    handshake.types[traffic_names[role] + (' ' + each.shape().own_name)] =
        fingerprint(each.shape(), settings);
    std::array{&components, &events, &requests, &inputs, &resources}[role]->push_back(each);
  }
}

std::size_t position_of(const std::vector<Declaration>& list, const TypeInfo& type,
                        const char* call) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (same_type(*list[i].shape().binding.info, type)) return i;
  }
  fail(std::string(call) + ": the protocol does not declare " + std::string(type.name) +
       " for this. Add it there.");
}

}  // namespace detail

using namespace detail;

Protocol::Protocol(const Schema& schema, std::string_view name)
    : definition_(std::make_unique<ProtocolDefinition>(
          ProtocolDefinition{SharedRegistry(schema), std::string(name), {}})) {}
Protocol::Protocol(Protocol&& other) noexcept = default;
Protocol& Protocol::operator=(Protocol&& other) noexcept = default;
Protocol::~Protocol() = default;

Protocol::Entry Protocol::add(Traffic traffic, const TypeInfo& type, EventDrain (*tap)(World&),
                              const QueueKind* queue) {
  const auto refuse = [&](const std::string& why) {
    fail(std::string("Protocol::") + traffic_names[static_cast<std::size_t>(traffic)] + ": " +
         std::string(type.name) + why);
  };
  const Shape* const shape = definition_->registry->identify(type).subject;
  if (shape == nullptr) refuse(" is not in the schema. Add it.");
  const bool is_state = traffic == Traffic::resource ||
                        (traffic == Traffic::component && shape->binding.relation == nullptr);
  if (!is_state && !has_default(*shape)) refuse(" has no default constructor.");
  if (const Outcome problem = why_unbuildable(*shape))
    refuse(" cannot be received: " + problem->what);
  if (traffic == Traffic::resource) {
    if (shape->binding.relation != nullptr) refuse(" is a relation.");
    if (!same_type(*shape->binding.info, type) || definition_->registry->hides(*shape) ||
        same_type(type, type_info<Time>)) {
      refuse(" is kept by each world for itself. Copy what clients need into a type of your own.");
    }
  } else if (traffic != Traffic::component &&
             (shape->binding.relation != nullptr || shape->binding.events == nullptr)) {
    refuse(" is a relation, or is transient.");
  }
  if (traffic == Traffic::event && same_type(type, type_info<Reply>))
    refuse(" goes to whoever asked, unaided.");
  std::size_t alike = 0;
  for (const Declaration& other : definition_->declarations) {
    if (other.traffic == traffic && &other.shape() == shape) refuse(" is declared twice.");
    alike += other.traffic == traffic ? 1 : 0;
  }
  if (traffic == Traffic::input && alike != 0)
    refuse(" would be a second input. Put both in one struct.");
  if (traffic == Traffic::component && alike == most_replicated)
    refuse(" would be the 65th component.");
  const bool has_links =
      shape->binding.relation != nullptr || same_type(*shape->binding.info, type_info<Child>);
  definition_->declarations.push_back({traffic, Codec(*shape), tap, queue, has_links});
  return {*definition_, definition_->declarations.size() - 1};
}

void Protocol::names() { add(Traffic::component, type_info<Name>, nullptr); }
void Protocol::hierarchy() { add(Traffic::component, type_info<Child>, nullptr); }

Protocol::Entry Protocol::Entry::quantise(std::string_view field, double low, double high,
                                          double step) const {
  definition_->declarations[position_].codec.quantise(field, low, high, step);
  return *this;
}

Protocol::Entry Protocol::Entry::interpolate() const {
  Declaration& own = definition_->declarations[position_];
  if (own.traffic != Traffic::component || own.has_links)
    fail("interpolate: " + own.shape().name() + " is not a component.");
  const std::span<const Leaf> leaves = own.codec.leaves();
  if (!any_leaf(leaves, [](const Leaf& leaf) { return leaf.shape->kind == Form::real; })) {
    fail("interpolate: " + own.shape().name() + " has no floating-point number to interpolate. " +
         why_no_numbers(leaves));
  }
  own.interpolated = true;
  return *this;
}

Protocol::Entry Protocol::Entry::wrap(std::string_view field, double period) const {
  definition_->declarations[position_].codec.wrap(field, period);
  return interpolate();
}

Protocol::Entry Protocol::Entry::owner_only() const {
  Declaration& own = definition_->declarations[position_];
  if (own.traffic != Traffic::component) {
    fail("owner_only: " + own.shape().name() +
         " is not declared as a component, so it has no owner.");
  }
  own.owner_only = true;
  return *this;
}

}  // namespace inlay
