#include "core/hooks.hpp"

#include <algorithm>

#include "core/internal/lifecycle.hpp"
#include "core/state.hpp"

namespace inlay::detail {

void HookList::add(Hook hook) {
  const std::lock_guard lock(mutex_);
  const auto unused = std::ranges::find(hooks_, Kinds{0}, &Hook::kinds);
  (unused != hooks_.end() ? *unused : hooks_.emplace_back()) = hook;
  wanted_ |= hook.kinds;
}

void HookList::add(const Column& column) {
  add({(Kinds{1} << LifecycleEvent::tick_ending) - 1, &column, nullptr});
}

void HookList::add(const Callback& callback, Kinds kinds) { add({kinds, nullptr, &callback}); }

void HookList::remove(const Callback& callback) noexcept {
  const std::lock_guard lock(mutex_);
  Kinds wanted = 0;
  for (Hook& hook : hooks_) {
    if (hook.callback == &callback) hook = {};
    wanted |= hook.kinds;
  }
  wanted_ = wanted;
}

void HookList::run(World& world, const LifecycleEvent& event) {
  if (!wants(event.kind)) return;
  const std::lock_guard lock(mutex_);
  FirstFailure failure;
  // By position, because a hook may add others.
  for (std::size_t i = 0; i < hooks_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const auto call = [&, hook = hooks_[i]] {
      if ((hook.kinds >> event.kind & 1U) == 0) return;
      if (hook.callback != nullptr) return (*hook.callback)(event);
      if (hook.column->resource == nullptr) return;
      LifecycleEvent own = event;
      own.resource = &hook.column->type;
      own.resource->on_lifecycle(world, own);
    };
    event.kind == LifecycleEvent::world_reset ? failure.attempt(call) : call();
  }
  failure.rethrow();
}

void LifecycleHook::connect(std::initializer_list<LifecycleEvent::Kind> kinds) {
  HookList::Kinds bits = 0;
  for (const LifecycleEvent::Kind kind : kinds) bits |= HookList::Kinds{1} << kind;
  state_of(*world_).hooks.add(callback_, bits);
}

LifecycleHook::~LifecycleHook() { state_of(*world_).hooks.remove(callback_); }

void run_hooks(World& world, const LifecycleEvent& event) {
  state_of(world).hooks.run(world, event);
}

bool is_in_system(const World& world) noexcept { return state_of(world).schedules != 0; }

}  // namespace inlay::detail
