#include <cstdio>
#include <cstdlib>

#include "core/destroy.hpp"
#include "core/messages.hpp"

namespace inlay {
namespace detail {
namespace {

State* new_state(WorldOptions options, const void* binary) {
  auto state = std::make_unique<State>(options, binary);
  // Now, so that their code is never a plugin's.
  column_for(*state, type_info<Name>);
  column_for(*state, type_info<Disabled>);
  return state.release();
}

/// What a world is left with when it is moved from.
State* new_hollow_state(World& owner) {
  auto* const state = new State({}, nullptr);
  state->owner = &owner;
  state->set_lock(Lock::moved);
  return state;
}

void end_world(State& state) noexcept {
  // Destructors may call the world, whatever it was locked for.
  state.set_lock(Lock::none);
  disconnect_all(state);
  destroy_contents(state);
  state.owner = nullptr;
  ++state.resets;
  state.set_lock(Lock::gone);
  state.release_memory();
  release(state);
}

}  // namespace
}  // namespace detail

World::World(WorldOptions options, const void* binary)
    : storage_(detail::new_state(options, binary)) {
  storage_->owner = this;
}

World::World(World&& other) noexcept
    : storage_(std::exchange(other.storage_, detail::new_hollow_state(other))) {
  storage_->owner = this;
}

// NOLINTNEXTLINE(performance-noexcept-move-constructor): misuse throws
World& World::operator=(World&& other) {
  if (this == &other) return *this;
  detail::State& old = detail::state_of(*storage_);
  if (old.lock != detail::Lock::moved) detail::require_idle(old, "assigning to a world");
  // First, because `other` may be something that this world holds.
  detail::Storage* const taken = std::exchange(other.storage_, detail::new_hollow_state(other));
  detail::end_world(old);
  storage_ = taken;
  storage_->owner = this;
  return *this;
}

World::~World() {
  if (const char* running = detail::what_is_running(*storage_)) {
    std::fprintf(stderr, "inlay: a world was destroyed inside %s of its own. End that first.\n",
                 running);
    std::abort();
  }
  detail::end_world(detail::state_of(*storage_));
}

Builder World::build(std::string_view name) {
  Builder builder(*storage_);
  if (!name.empty()) builder.with(detail::Name{std::string(name)});
  return builder;
}

Kind World::kind(Entity entity) const {
  if (!alive(entity)) detail::fail_dead(*storage_, entity, "kind");
  return {*storage_, *storage_->blocks[detail::block_of(entity.index())].kind};
}

void World::disable(Entity entity) {
  detail::require_unlocked(*storage_, "disable");
  if (!alive(entity)) detail::fail_dead(*storage_, entity, "disable");
  if (!has<Disabled>(entity)) set(entity, Disabled{});
}

void World::enable(Entity entity) {
  detail::require_unlocked(*storage_, "enable");
  if (!alive(entity)) detail::fail_dead(*storage_, entity, "enable");
  remove<Disabled>(entity);
}

}  // namespace inlay
