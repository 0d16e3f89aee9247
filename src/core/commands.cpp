#include <inlay/core/commands.hpp>

#include "core/internal/changes.hpp"
#include "core/internal/types.hpp"
#include "core/messages.hpp"
#include "core/thread_buffer.hpp"

namespace inlay {

Commands::Commands(World& world) noexcept
    : storage_(detail::Internals::storage(world)), resets_(storage_->resets) {}

void Commands::disable(Entity entity) {
  run([entity](World& world) {
    if (world.alive(entity)) world.disable(entity);
  });
}

void Commands::enable(Entity entity) {
  run([entity](World& world) {
    if (world.alive(entity)) world.enable(entity);
  });
}

void Commands::destroy(PendingSpawn spawn) {
  run_on(spawn, "destroy", [](World& world, Entity entity) { world.destroy(entity); });
}

void Commands::disable(PendingSpawn spawn) {
  run_on(spawn, "disable", [](World& world, Entity entity) { world.disable(entity); });
}

void Commands::enable(PendingSpawn spawn) {
  run_on(spawn, "enable", [](World& world, Entity entity) { world.enable(entity); });
}

void Commands::apply() {
  detail::require_unlocked(*storage_, "apply");
  ++applying_;
  const detail::OnExit finish([this] {
    --applying_;
    discard();
  });
  discard_if_reset();
  while (queue_.size() != 0) {
    queue_.run_some(&*storage_);
    discard_if_reset();
  }
}

void Commands::discard() noexcept {
  queue_.discard();
  ++round_;
  // A command that is running still needs its memory.
  if (applying_ == 0) queue_.rewind();
}

std::size_t Commands::size() const noexcept {
  return resets_ == storage_->resets ? queue_.size() : 0;
}

detail::CommandQueue& Commands::queue_slowly() {
  if (detail::ThreadBuffer* const buffer = detail::ThreadBuffer::current();
      buffer != nullptr && buffer->serves(*storage_)) {
    return buffer->queue_for(queue_, [this] { discard_if_reset(); });
  }
  discard_if_reset();
  return queue_;
}

detail::CommandQueue& Commands::queue_for(const PendingSpawn& spawn, const char* call) {
  detail::CommandQueue& target = queue();
  if (spawn.commands_ != this) {
    detail::fail(std::string(call) + ": the spawn is pending in another Commands. Give both " +
                 "commands to one.");
  }
  if (spawn.round_ != round_) {
    detail::fail(std::string(call) + ": the spawn has already been applied or discarded. Call " +
                 call + " before apply.");
  }
  return target;
}

void Commands::discard_if_reset() noexcept {
  if (resets_ == storage_->resets) return;
  resets_ = storage_->resets;
  discard();
}

}  // namespace inlay
