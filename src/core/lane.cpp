#include "core/lane.hpp"

namespace inlay::detail {
namespace {

thread_local Lane* current_lane = nullptr;

}  // namespace

Lane::Scope::Scope(Lane& lane, const Storage& storage, Lending& lending) noexcept
    : outer_(std::exchange(current_lane, &lane)) {
  lane.storage_ = &storage;
  lane.lending_ = &lending;
}

Lane::Scope::~Scope() { current_lane = outer_; }

Lane* Lane::current() noexcept { return current_lane; }

void Lane::merge(World& world) {
  for (Part& part : parts_) part.target->splice(part.queue);
  while (Command* const action = actions_.pop()) action->finish(*action, &world);
}

void Lane::clear() noexcept {
  parts_.clear();
  actions_.discard();
  actions_.rewind();
}

}  // namespace inlay::detail
