#include "net/lockstep.hpp"

#include "history/internal/inputs.hpp"
#include "io/internal/binary_values.hpp"

namespace inlay::detail {

World world_from(const Snapshot& state) {
  World world({.checks = false});
  world.restore(state);
  return world;
}

Lockstep::Lockstep(World& world, const Schema& schema, Step step, const Shape& input,
                   std::uint64_t tick, const std::vector<SeatInput>& before,
                   const RollbackOptions& options)
    : input_(input),
      hasher_(world, schema),
      timeline_(world,
                [this, step = std::move(step)](World& running) {
                  step(running);
                  hashes_.push_back(hasher_.hash());
                },
                {SIZE_MAX, SIZE_MAX}),
      offset_(tick - timeline_.tick()),
      confirmed_(tick),
      oldest_(tick),
      first_hash_(tick),
      hashes_{hasher_.hash()} {
  for (const SeatInput& last : before) streams_.emplace_back(tick, last);
  if (!options.record.empty())
    writer_.emplace(schema, options.record, options.record_options).add_jump(tick, world);
}

std::uint64_t Lockstep::first_missing() const noexcept {
  return std::ranges::min_element(streams_, {}, &InputStream::end)->end();
}

void Lockstep::push(std::size_t seat, SeatInput input) {
  InputStream& stream = streams_[seat];
  if (stream.end() < tick() && input != stream.at(stream.end()))
    first_mispredicted_ = std::min(first_mispredicted_, stream.end());
  stream.push(std::move(input));
}

Outcome Lockstep::decode(ByteReader& in, void* value) const {
  Budget budget(1 << 20);
  return read_value(input_, value, in, budget);
}

bool Lockstep::is_readable(const std::string& bytes) {
  ByteReader in(bytes);
  const Outcome problem = decode(in, TemporaryValue(input_).get());
  if (problem && in.ok() && problem->what != too_large) refusal_ = problem->text(input_.name());
  return !problem && in.ok() && in.left() == 0;
}

bool Lockstep::take(const InputsMessage::Range& range) {
  const InputStream& stream = streams_[range.seat];
  std::uint64_t end = range.first;
  for (const auto& [count, input] : range.runs) {
    if (end > stream.end()) break;
    end += count;
    if (end <= stream.end()) continue;
    if (end > confirmed_ + 4 * longest_lead || (input && !is_readable(*input))) return false;
    while (stream.end() < end) push(range.seat, input);
  }
  return true;
}

Inputs Lockstep::inputs_for(std::uint64_t tick) const {
  Inputs inputs;
  for (PeerId player = 1; player <= streams_.size(); ++player) {
    const SeatInput& input = streams_[player - 1].at(tick);
    const bool was_there = streams_[player - 1].before(tick).has_value();
    if (input && !was_there) inputs.send(PeerJoined{player});
    if (!input && was_there) inputs.send(PeerLeft{player});
    if (!input) continue;
    ByteReader in(*input);
    static_cast<void>(decode(
        in, add_input(inputs, input_, {.act = InputItem::event, .value = {}, .sender = player})));
  }
  return inputs;
}

Result<void> Lockstep::resimulate() {
  if (const std::uint64_t from = std::exchange(first_mispredicted_, UINT64_MAX); from < tick()) {
    for (std::uint64_t each = from; each < tick(); ++each)
      timeline_.set_inputs(each - offset_, inputs_for(each));
    reruns_ += tick() - from;
    hashes_.resize(static_cast<std::size_t>(from - first_hash_ + 1));
    timeline_.rerun(from - offset_);
  }
  for (const std::uint64_t end = std::min(first_missing(), tick()); confirmed_ < end;
       ++confirmed_) {
    if (!writer_) continue;
    if (writer_->wants_keyframe()) writer_->add_keyframe(world_from(state_at(confirmed_)));
    if (writer_->wants_hash()) writer_->add_hash(hash_at(confirmed_));
    writer_->add_tick(timeline_.inputs(confirmed_ - offset_));
  }
  return writer_ ? writer_->flush() : Result<void>();
}

void Lockstep::forget_before(std::uint64_t state, std::uint64_t hash,
                             std::uint64_t input) noexcept {
  oldest_ = std::max(oldest_, state);
  timeline_.forget_before(oldest_ - offset_);
  for (; first_hash_ < hash; ++first_hash_) hashes_.pop_front();
  for (InputStream& stream : streams_) stream.forget_before(input);
}

Result<void> Lockstep::finish() {
  if (tick() != confirmed_) timeline_.go_to(confirmed_ - offset_);
  if (!writer_) return {};
  if (!writer_->has_keyframe()) writer_->add_keyframe(world_from(state_at(confirmed_)));
  writer_->add_hash(hash_at(confirmed_));
  const OnExit forget([this] { writer_.reset(); });
  return writer_->finish();
}

}  // namespace inlay::detail
