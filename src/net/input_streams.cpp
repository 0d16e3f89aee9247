#include "net/input_streams.hpp"

namespace inlay::detail {
namespace {

/// Added to a lead, so that it can be sent as an unsigned number.
constexpr std::int64_t lead_bias = 1 << 13;

}  // namespace

void put_seat_input(std::string& out, const SeatInput& input) {
  put_varint(out, input ? input->size() + 1 : 0);
  out += input.value_or("");
}

SeatInput read_seat_input(ByteReader& in) {
  const std::uint64_t size = in.varint(largest_seat_input + 1);
  return size != 0 ? SeatInput(in.bytes(size - 1)) : std::nullopt;
}

std::uint64_t InputStream::write(std::uint64_t from, std::size_t room, std::string& out) const {
  const std::size_t limit = out.size() + room;
  const std::uint64_t last = std::min(end(), from + longest_lead / 4);
  put_varint(out, from);
  while (from < last && out.size() < limit) {
    std::uint64_t count = 1;
    while (from + count < last && at(from + count) == at(from)) ++count;
    put_varint(out, count);
    put_seat_input(out, at(from));
    from += count;
  }
  put_varint(out, 0);
  return from;
}

std::string InputsMessage::header(std::uint64_t tick, std::int64_t lead, std::uint64_t verified,
                                  std::span<const InputStream> streams) {
  lead = std::clamp(lead, -lead_bias, lead_bias - 1) + lead_bias;
  std::string out =
      make_message(Message::inputs, {tick, static_cast<std::uint64_t>(lead), verified});
  for (const InputStream& stream : streams) put_varint(out, stream.end());
  return out;
}

std::optional<InputsMessage> InputsMessage::read(ByteReader& in, std::size_t seats) {
  constexpr std::uint64_t highest_tick = UINT64_MAX / 4;
  InputsMessage message;
  message.tick = in.varint(highest_tick);
  message.lead = static_cast<std::int64_t>(in.varint(2 * lead_bias)) - lead_bias;
  message.verified = in.varint(highest_tick);
  while (message.ends.size() < seats) message.ends.push_back(in.varint(highest_tick));
  while (in.left() != 0 && message.ranges.size() < seats) {
    Range& range = message.ranges.emplace_back();
    range.seat = static_cast<std::size_t>(in.varint(seats - 1));
    range.first = in.varint(highest_tick);
    std::uint64_t room = longest_lead / 4;
    while (const std::uint64_t count = in.varint(room)) {
      range.runs.push_back({count, read_seat_input(in)});
      room -= count;
    }
  }
  return in.ok() && in.left() == 0 ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace inlay::detail
