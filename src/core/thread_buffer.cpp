#include "core/thread_buffer.hpp"

namespace inlay::detail {
namespace {

thread_local ThreadBuffer* current_buffer = nullptr;

}  // namespace

ThreadBuffer::Scope::Scope(ThreadBuffer& buffer, const Storage& storage, Lending& lending) noexcept
    : outer_(std::exchange(current_buffer, &buffer)) {
  buffer.storage_ = &storage;
  buffer.lending_ = &lending;
}

ThreadBuffer::Scope::~Scope() { current_buffer = outer_; }

ThreadBuffer* ThreadBuffer::current() noexcept { return current_buffer; }

void ThreadBuffer::merge(World& world) {
  for (Part& part : parts_) part.target->splice(part.queue);
  while (Command* const action = actions_.pop()) action->finish(*action, &world);
}

void ThreadBuffer::clear() noexcept {
  parts_.clear();
  actions_.discard();
  actions_.rewind();
}

}  // namespace inlay::detail
