#include "core/thread_buffer.hpp"

#include <inlay/core/world.hpp>

namespace inlay::detail {

constinit thread_local ThreadBuffer* current_thread_buffer = nullptr;

ThreadBuffer::Scope::Scope(ThreadBuffer& buffer, const Storage& storage, Lending& lending) noexcept
    : outer_(std::exchange(current_thread_buffer, &buffer)) {
  buffer.storage_ = &storage;
  buffer.lending_ = &lending;
}

ThreadBuffer::Scope::~Scope() { current_thread_buffer = outer_; }

void ThreadBuffer::merge(World& world) {
  for (Part& part : parts_) part.target->splice(part.queue);
  while (actions_.size() != 0) actions_.run_some(&Internals::storage(world));
}

void ThreadBuffer::clear() noexcept {
  parts_.clear();
  actions_.discard();
  actions_.rewind();
}

}  // namespace inlay::detail
