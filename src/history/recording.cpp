#include <algorithm>

#include "history/recording_index.hpp"
#include "io/internal/save.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"

namespace inlay {

using namespace detail;

namespace {

/// Goes once through a recording, checks every chunk, and notes where the keyframes are.
class RecordingScan {
 public:
  explicit RecordingScan(RecordingIndex& index) noexcept
      : index_(index), reader_(index.bytes, read_ahead) {}

  /// `opened` says whether the bytes could be opened.
  Result<void> run(const Result<void>& opened) {
    if (!opened) return opened;
    const Outcome problem = read_chunks();
    if (reader_.has_failed()) return error_at(index_.source, 0, "cannot read all of it.");
    return !problem ? Result<void>() : error_at(index_.source, 0, problem->what);
  }

 private:
  static constexpr std::uint64_t read_ahead = 1 << 16;
  static constexpr std::uint64_t bytes_per_report = 1 << 26;

  /// A bad last chunk is what a crash leaves, so it ends the recording. Any other is a problem.
  Outcome read_chunks() {
    const std::uint64_t size = index_.bytes.size();
    constexpr std::uint64_t header_size = recording_magic.size() + sizeof recording_version;
    ByteReader in(reader_.bytes_at(0, header_size));
    if (in.bytes(recording_magic.size()) != recording_magic)
      return Problem{size == 0 ? "it is empty." : "it is not a recording."};
    const auto version = in.fixed<std::uint32_t>();
    if (version > recording_version) return Problem{newer_format(version, recording_version)};
    if (version == 0) return Problem{"its header is cut short or damaged."};

    for (std::uint64_t at = header_size; at < size;) {
      const std::optional<ChunkHeader> header = reader_.header_at(at);
      if (header && header->size > index_.options.max_bytes) {
        return Problem{"the chunk at byte " + std::to_string(at) +
                       " is too large: " + too_many_bytes(header->size, index_.options.max_bytes)};
      }
      const std::optional<ChunkBody> body = header ? reader_.body_of(*header) : std::nullopt;
      if (!body && only_zeros_from(header ? header->end() : size) && !has_ending()) break;
      if (!body || !add_chunk(*header, *body)) {
        return Problem{"it is damaged at byte " + std::to_string(at) + ", after tick " +
                       std::to_string(index_.last_tick) + '.'};
      }
      at = header->end();
      if (index_.options.progress && header->start / bytes_per_report != at / bytes_per_report) {
        index_.options.progress(static_cast<double>(at) / static_cast<double>(size));
      }
    }
    if (index_.keyframes.empty())
      return Problem{"it is cut short before the end of its first state."};
    return {};
  }

  /// A machine that loses power may leave zeros where the last writes were to go.
  bool only_zeros_from(std::uint64_t offset) {
    for (; offset < index_.bytes.size(); offset += read_ahead) {
      if (reader_.bytes_at(offset, read_ahead).find_first_not_of('\0') != std::string_view::npos) {
        return false;
      }
    }
    return true;
  }

  /// Whether the file ends as `finish` leaves it, so that nothing before can have been cut short.
  bool has_ending() {
    std::string ending{static_cast<char>(Chunk::end), '\0'};
    const std::uint64_t start = index_.bytes.size() - ending.size() - sizeof(std::uint32_t);
    put_fixed(ending, chunk_checksum(ending, start));
    return reader_.bytes_at(start, ending.size()) == ending;
  }

  /// False if the chunk makes no sense where it is.
  bool add_chunk(const ChunkHeader& header, const ChunkBody& body) {
    const Chunk kind = header.kind;
    const bool started = !index_.keyframes.empty();
    if (index_.finished || (!started && kind != Chunk::note && kind != Chunk::jump)) return false;
    switch (kind) {
      case Chunk::note:
        index_.note = body.bytes;
        return true;
      case Chunk::end:
        index_.finished = true;
        return true;
      case Chunk::hash:
        return body.bytes.size() >= sizeof(std::uint64_t);
      case Chunk::tick:
        last_inputs_ = header.start;
        [[fallthrough]];
      case Chunk::same_tick:
        if (last_inputs_ != 0) ++index_.last_tick;
        return last_inputs_ != 0;
      case Chunk::keyframe:
      case Chunk::jump:
        return add_keyframe(header, body);
    }
    return false;
  }

  bool add_keyframe(const ChunkHeader& header, const ChunkBody& body) {
    ByteReader in(body.bytes);
    const std::uint64_t tick = in.varint(highest_keyframe);
    if (index_.keyframes.empty()) index_.first_tick = index_.last_tick = tick;
    if (!in.ok() || tick < index_.first_tick || tick > index_.last_tick) return false;
    if (header.kind == Chunk::jump) {
      index_.last_tick = tick;
      index_.keyframes.erase(index_.keyframes.lower_bound(tick), index_.keyframes.end());
      index_.jumps.erase(std::ranges::lower_bound(index_.jumps, tick), index_.jumps.end());
      index_.jumps.push_back(tick);
      last_inputs_ = 0;
    }
    const RecordingIndex::Keyframe keyframe{header, body.checksum, {header.end(), last_inputs_}};
    return tick == index_.last_tick && index_.keyframes.try_emplace(tick, keyframe).second;
  }

  RecordingIndex& index_;
  ChunkReader reader_;
  /// Where the latest tick chunk since the latest jump starts, or zero.
  std::uint64_t last_inputs_ = 0;
};

constexpr std::string_view changed_since_opened =
    "the file has been overwritten since it was opened, or cannot be read.";

bool is_tick(Chunk kind) noexcept { return kind == Chunk::tick || kind == Chunk::same_tick; }

}  // namespace

Result<void> RecordingIndex::read_keyframe(std::uint64_t tick, Loader& loader) const {
  const Keyframe& keyframe = keyframes.at(tick);
  ChunkReader reader(bytes, 0);
  const std::optional<ChunkBody> body = reader.body_of(keyframe.header);
  if (!body || body->checksum != keyframe.checksum) return loader.error(changed_since_opened);
  ByteReader in(body->bytes);
  in.varint();
  return read_save(in.bytes(in.left()), loader);
}

Result<RecordedTick> RecordingIndex::read_tick(std::uint64_t tick, RecordingCursor cursor) const {
  constexpr std::uint64_t most_of_a_tick = 512;
  ChunkReader reader(bytes, most_of_a_tick);
  std::optional<ChunkHeader> header = reader.header_at(cursor.offset);
  while (header && !is_tick(header->kind)) header = reader.header_at(header->end());
  if (header && header->kind == Chunk::tick) cursor.inputs = header->start;
  const std::optional<ChunkHeader> inputs =
      header && reader.body_of(*header) ? reader.header_at(cursor.inputs) : std::nullopt;
  const std::optional<ChunkBody> body = inputs ? reader.body_of(*inputs) : std::nullopt;
  if (!body) return error_at(place(tick), 0, changed_since_opened);

  RecordedTick recorded{std::string(body->bytes), std::nullopt, {header->end(), cursor.inputs}};
  // A file that was cut short may stop anywhere after its last tick.
  for (header = reader.header_at(header->end());
       header && (header->kind == Chunk::keyframe || header->kind == Chunk::hash);
       header = reader.header_at(header->end())) {
    if (header->kind != Chunk::hash) continue;
    if (const std::optional<ChunkBody> hash = reader.body_of(*header)) {
      recorded.hash = ByteReader(hash->bytes).fixed<std::uint64_t>();
    }
  }
  return recorded;
}

Result<Recording> Recording::open(const std::filesystem::path& path, const LoadOptions& options) {
  const auto index = std::make_shared<RecordingIndex>(name_of(path), options);
  const Result<void> done = RecordingScan(*index).run(index->bytes.open(path, options.max_bytes));
  return done ? Result<Recording>(Recording(index)) : done.error();
}

Result<Recording> Recording::open_bytes(std::string bytes, const LoadOptions& options) {
  const auto index = std::make_shared<RecordingIndex>("the recording in memory", options);
  const Result<void> done = RecordingScan(*index).run(index->bytes.assign(std::move(bytes)));
  return done ? Result<Recording>(Recording(index)) : done.error();
}

std::uint64_t Recording::first_tick() const noexcept { return index_->first_tick; }
std::uint64_t Recording::last_tick() const noexcept { return index_->last_tick; }
bool Recording::finished() const noexcept { return index_->finished; }
const std::string& Recording::note() const noexcept { return index_->note; }

std::vector<std::uint64_t> Recording::keyframes() const {
  std::vector<std::uint64_t> ticks;
  ticks.reserve(index_->keyframes.size());
  for (const auto& [tick, keyframe] : index_->keyframes) ticks.push_back(tick);
  return ticks;
}

Result<OpenedSave> Recording::open_keyframe(std::uint64_t tick) const {
  const auto& all = index_->keyframes;
  const auto after = all.lower_bound(tick);
  if (after != all.end() && after->first == tick) {
    Loader loader(index_->place(tick), nullptr, index_->options);
    return loader.finish_opened(index_->read_keyframe(tick, loader));
  }
  std::string nearest = after != all.begin() ? std::to_string(std::prev(after)->first) : "";
  if (after != all.end()) nearest += (nearest.empty() ? "" : " or ") + std::to_string(after->first);
  return error_at(index_->source, 0,
                  "it has no keyframe at tick " + std::to_string(tick) + ". The nearest is at " +
                      nearest + '.');
}

}  // namespace inlay
