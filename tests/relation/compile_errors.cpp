// Each case must give exactly one error, which holds the words after it.

#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>

struct Shield {
  int charge;
};
struct Targets {};
struct Likes {};

template <>
struct inlay::Traits<Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<Likes> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};

template <class... Terms>
void in_system(inlay::Schedule& schedule) {
  schedule.add("a", [](inlay::Query<Terms...> query) { static_cast<void>(query.count()); });
}

void misuse([[maybe_unused]] inlay::World& world, [[maybe_unused]] inlay::Schedule& schedule) {
  using namespace inlay;
#if defined(CASE_RELATION_AS_COMPONENT)  // error: a relation is not a component
  world.each([](const Targets&) {});
#elif defined(CASE_OPTIONAL_PARENT)     // error: a relation is not a component
  world.query<Shield, const ChildOf*>().each([](Shield&, const ChildOf*) {});
#elif defined(CASE_CHANGED_RELATION)    // error: a relation is not a component
  in_system<Changed<ChildOf>>(schedule);
#elif defined(CASE_RELATION_IN_VIA)     // error: a relation is not a component
  in_system<Via<Targets, ChildOf>>(schedule);
#elif defined(CASE_ENTITY_AS_TERM)      // error: Entity is not a query term
  world.query<Entity, Shield>().each([](Entity, Shield&) {});
#elif defined(CASE_VIA_IN_WITHOUT)      // error: not another term
  in_system<Without<Via<Targets, Shield>>>(schedule);
#elif defined(CASE_VIA_AS_PARAMETER)    // error: not another term
  world.each([](Via<Targets, Shield>) {});
#elif defined(CASE_FILTER_IN_ADDED)     // error: not another term
  in_system<Added<With<Shield>>>(schedule);
#elif defined(CASE_RESOURCE_AS_TERM)    // error: a system's parameter
  world.each([](Shield&, Res<const Time>) {});
#elif defined(CASE_NOTICE_AS_TERM)      // error: an event
  in_system<Shield, With<ComponentAdded<Shield>>>(schedule);
#elif defined(CASE_REFERENCE_IN_VIA)    // error: Leave out any &
  in_system<Via<Targets, Shield&>>(schedule);
#elif defined(CASE_CHANGED_IN_VIA)      // error: do not work inside a Via
  in_system<Via<Targets, Changed<Shield>>>(schedule);
#elif defined(CASE_SECOND_HOP_TO_MANY)  // error: Via follows a ToOne
  in_system<Via<Targets, Via<Likes, Shield>>>(schedule);
#endif
}
