#include "net/rollback.hpp"

#include "core/internal/changes.hpp"
#include "io/internal/binary_values.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

const Shape& find_input_shape(const Schema& schema, const TypeInfo& type) {
  const Shape* const shape = registry_of(schema).find(type);
  if (shape != nullptr && shape->binding.events != nullptr && has_default(*shape)) return *shape;
  fail("RollbackSession: the input " + std::string(type.name) +
       " must be in the schema, and have a default constructor.");
}

/// Whether to queue more reliable bytes. The bound keeps UDP's window full, and lies far below the
/// backlog at which that transport drops a connection.
bool has_reliable_room(const Transport& transport, ConnectionId connection) {
  return transport.stats(connection).bytes_waiting < 256'000;
}

}  // namespace

bool IncomingSave::take(ByteReader& in) {
  const bool is_last = in.varint(1) != 0;
  if (is_whole || !in.ok() || bytes.size() + in.left() > largest_sent_save) return false;
  bytes += in.bytes(in.left());
  is_whole = is_last;
  return true;
}

RollbackCore::RollbackCore(RollbackSetup setup)
    : RollbackSetup(std::move(setup)), handshake_{"rollback", options.name, {}} {
  if (!transport || !step) fail("RollbackSession: it needs a transport and a step.");
  if (options.input_delay > 30 || options.max_rollback > 120) {
    fail("RollbackSession: input_delay is at most 30, and max_rollback at most 120.");
  }
  if (!options.log) options.log = [](std::string_view) {};
  handshake_.types["input " + input_shape.own_name] = 0;
  for (const auto& [name, shape] : registry_of(schema).listed()) {
    if (!shape->binding.info->transient && !name.starts_with(own_prefix))
      handshake_.types["type " + name] = fingerprint(*shape);
  }
}

Result<void> RollbackCore::advance(const void* input) {
  require_idle(*world, "advance");
  if (!outcome_) return outcome_;
  std::string bytes;
  if (encode_value(input_shape, input, bytes) || bytes.size() > largest_seat_input) {
    fail("advance: this " + input_shape.name() + " takes more than 128 bytes.");
  }
  if (game && !facts_of(input_shape).plain && !game->is_readable(bytes)) {
    if (const std::string why = game->take_refusal(); !why.empty()) fail("advance: " + why);
  }
  ++calls_;
  for (std::size_t count = 0; count < most_messages_per_tick && outcome_;) {
    const auto event = polled_.empty() ? next_event(*transport, count) : std::move(polled_.front());
    if (!event) break;
    if (!polled_.empty()) {
      polled_.pop_front();
      ++count;
    }
    handle(*event);
  }
  Result<void> played = outcome_ ? play(bytes) : outcome_;
  transport->flush();
  return played;
}

Result<void> RollbackCore::leave() {
  close_all();
  transport->flush();
  if (outcome_) outcome_ = Error("this peer has left the session.");
  return game ? game->finish() : Result<void>();
}

void RollbackCore::try_tick(std::uint32_t max_predicted) {
  if (game->tick() < std::min(last_tick_, game->first_missing() + max_predicted)) game->run_tick();
}

Outcome RollbackCore::check_timeout(const Timestamp& heard, const std::string& who) const {
  if (!(now().ticks_since(heard) > options.timeout_ticks)) return {};
  return Problem{who + " has stopped answering for longer than timeout_ticks (" +
                 std::to_string(options.timeout_ticks) + ')'};
}

std::string RollbackCore::loss_reason(const TransportEvent& event) {
  return event.bytes == "it timed out" ? "it was silent for longer than the transport's timeout"
                                       : event.bytes;
}

void RollbackCore::keep_alive() {
  for (std::size_t count = polled_.size(); auto event = next_event(*transport, count);)
    polled_.push_back(std::move(*event));
}

std::shared_ptr<const std::string> RollbackCore::save_of(const Snapshot& state) {
  const Progress progress = [this](double) { keep_alive(); };
  return std::make_shared<std::string>(
      *save_bytes(world_from(state), schema, {.progress = progress}));
}

void RollbackCore::send_save(ConnectionId connection, OutgoingSave& save) const {
  constexpr std::size_t fragment_size = 32'000;
  for (int count = 0; count < 4 && save.bytes && has_reliable_room(*transport, connection);
       ++count) {
    const std::size_t size = save.bytes->size() <= largest_sent_save ? save.bytes->size() : 0;
    const std::size_t length = std::min(fragment_size, size - save.sent);
    std::string message = make_message(Message::save_fragment, {save.sent + length == size});
    transport->send(connection, message.append(*save.bytes, save.sent, length), Delivery::reliable);
    if ((save.sent += length) == size) save = {};
  }
}

void RollbackCore::send_inputs(ConnectionId connection, std::uint64_t peer_tick,
                               std::uint64_t verified, std::span<std::uint64_t> from,
                               std::uint64_t until) const {
  // Two ranges of the largest inputs hold more ticks than a joiner runs in one call.
  constexpr int most_ranges = 2;
  const auto lead = static_cast<std::int64_t>(game->tick() - peer_tick);
  const std::string start = InputsMessage::header(game->tick(), lead, verified, game->streams());
  const std::size_t room = largest_datagram - start.size() - largest_seat_input - 16;
  std::string message = start;
  for (std::size_t seat = 0; seat < from.size(); ++seat) {
    const InputStream& stream = game->streams()[seat];
    for (int count = 0; count < most_ranges; ++count) {
      if (from[seat] < stream.first() || from[seat] >= std::min(stream.end(), until)) break;
      std::string range;
      put_varint(range, seat);
      const std::uint64_t next = stream.write(from[seat], room, range);
      if (next == stream.end()) {
        if (message.size() + range.size() > largest_datagram)
          transport->send(connection, std::exchange(message, start), Delivery::unreliable);
        message += range;
        break;
      }
      if (!has_reliable_room(*transport, connection)) break;
      transport->send(connection, start + range, Delivery::reliable);
      from[seat] = next;
    }
  }
  transport->send(connection, message, Delivery::unreliable);
}

Error RollbackCore::report_desync(const Mismatch& mismatch, std::string_view other_save,
                                  const std::string& joiner_name, bool is_host) {
  const std::uint64_t tick = mismatch.tick;
  const Progress progress = [this](double) { keep_alive(); };
  std::string message = "desync: the host and " + joiner_name + " first differ after tick " +
                        std::to_string(mismatch.first_tick - 1);
  if (tick != mismatch.first_tick)
    message += ", and are compared after tick " + std::to_string(tick - 1);
  // The host's state, and then the joiner's.
  World worlds[2] = {World({.checks = false}), World({.checks = false})};
  worlds[is_host ? 0 : 1].restore(mismatch.state);
  const Result<void> loaded = load_bytes(worlds[is_host ? 1 : 0], schema, other_save,
                                         {.max_bytes = largest_sent_world, .progress = progress});
  desync = {mismatch.first_tick - 1, "", {}, worlds[0].snapshot(), worlds[1].snapshot()};
  if (!loaded) return Error(message + ". The other's state did not arrive whole.");

  const Differences found = *diff(worlds[0], worlds[1], schema, {.max_differences = 1});
  if (!found.empty()) desync->difference = found[0];
  message +=
      found.empty() ? ", in their hashes only." : ": " + sanitised(to_string(found[0])) + '.';
  for (std::size_t i = 0; i < 2 && !options.desync_folder.empty(); ++i) {
    const auto path = options.desync_folder / ("desync-" + std::to_string(tick - 1) +
                                               (i == 0 ? "-host" : "-guest") + ".inlay");
    const Result<void> saved = save(worlds[i], schema, path, {.progress = progress});
    message += saved ? " Saved " + name_of(path) + '.' : std::string(" ") + saved.error().what();
  }
  return Error(message);
}

RollbackBase::RollbackBase(bool hosts, World& world, const Schema& schema, Step step,
                           const TypeInfo& input, std::unique_ptr<Transport> transport,
                           RollbackOptions options)
    : core_((hosts ? make_host : make_joiner)({WorldRef(world, "RollbackSession"), schema,
                                               std::move(step), find_input_shape(schema, input),
                                               std::move(transport), std::move(options)})) {}
RollbackBase::RollbackBase(RollbackBase&& other) noexcept = default;
RollbackBase& RollbackBase::operator=(RollbackBase&& other) noexcept = default;
RollbackBase::~RollbackBase() = default;

Result<void> RollbackBase::advance(const void* input) { return core_->advance(input); }
Result<void> RollbackBase::leave() { return core_->leave(); }
PeerId RollbackBase::peer() const noexcept { return core_->player; }
bool RollbackBase::started() const noexcept { return core_->started(); }
JoinProgress RollbackBase::join_progress() const noexcept { return core_->join_progress(); }
bool RollbackBase::ended() const noexcept { return core_->ended(); }
std::uint64_t RollbackBase::tick() const noexcept { return core_->game ? core_->game->tick() : 0; }
std::uint64_t RollbackBase::confirmed_tick() const noexcept {
  return core_->game ? core_->game->confirmed() : 0;
}
std::uint64_t RollbackBase::ticks_rerun() const noexcept {
  return core_->game ? core_->game->reruns() : 0;
}
const std::optional<Desync>& RollbackBase::desync() const noexcept { return core_->desync; }
ConnectionStats RollbackBase::stats(PeerId player) const { return core_->stats(player); }

}  // namespace inlay::detail
