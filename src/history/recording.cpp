#include "history/recording.hpp"

#include "io/bytes.hpp"
#include "io/packing.hpp"
#include "io/save.hpp"

namespace inlay {

using namespace detail;

std::uint32_t detail::chunk_checksum(std::string_view chunk, std::uint64_t offset) noexcept {
  return static_cast<std::uint32_t>(hash_bytes(chunk, offset));
}

namespace {

/// False if the chunk makes no sense where it is.
bool add_chunk(RecordingIndex& index, Chunk kind, std::string_view bytes) {
  ByteReader in(bytes);
  const bool started = !index.keyframes.empty();
  if (index.finished || (!started && kind != Chunk::note && kind != Chunk::jump)) return false;
  switch (kind) {
    case Chunk::note:
      index.note = bytes;
      return true;
    case Chunk::end:
      index.finished = true;
      return true;
    case Chunk::hash:
      index.hashes.back() = in.fixed<std::uint64_t>();
      return in.ok();
    case Chunk::same_tick:
      if (index.inputs.empty()) return false;
      bytes = index.inputs.back();
      [[fallthrough]];
    case Chunk::tick:
      index.inputs.push_back(bytes);
      index.hashes.emplace_back();
      return true;
    case Chunk::keyframe:
    case Chunk::jump:
      break;
    default:
      return false;
  }

  const std::uint64_t tick = in.count(UINT64_MAX / 2);
  if (!started) index.first_tick = tick;
  if (!in.ok() || tick < index.first_tick || tick > index.last_tick()) return false;
  if (kind == Chunk::keyframe) {
    return tick == index.last_tick() &&
           index.keyframes.try_emplace(tick, RecordingIndex::Keyframe{in.bytes(in.left())}).second;
  }
  index.inputs.resize(static_cast<std::size_t>(tick - index.first_tick));
  index.hashes.resize(index.inputs.size());
  index.hashes.emplace_back();
  index.keyframes.erase(index.keyframes.lower_bound(tick), index.keyframes.end());
  index.keyframes[tick] = {in.bytes(in.left()), true};
  return true;
}

/// Whether the file ends as `finish` leaves it, so that nothing before can have been cut short.
bool has_ending(std::string_view file) {
  std::string ending{static_cast<char>(Chunk::end), '\0'};
  put_fixed(ending, chunk_checksum(ending, file.size() - ending.size() - sizeof(std::uint32_t)));
  return file.ends_with(ending);
}

/// Returns what is wrong, or nothing.
std::string read_chunks(RecordingIndex& index) {
  const std::string_view file = index.bytes;
  if (file.size() > index.options.max_bytes)
    return "it is larger than the limit. See LoadOptions::max_bytes.";
  if (!file.starts_with(recording_magic))
    return file.empty() ? "it is empty." : "it is not a recording.";
  ByteReader in(file);
  in.bytes(recording_magic.size());
  const auto version = in.fixed<std::uint32_t>();
  if (version > recording_version) return newer_format(version, recording_version);
  if (version == 0) return "its header is cut short or damaged.";

  while (in.left() != 0) {
    const std::size_t start = file.size() - in.left();
    const auto kind = in.fixed<Chunk>();
    const std::string_view bytes = in.text();
    const std::string_view chunk = file.substr(start, file.size() - in.left() - start);
    const auto checksum = in.fixed<std::uint32_t>();
    const bool whole = in.ok() && checksum == chunk_checksum(chunk, start);
    if (whole && add_chunk(index, kind, bytes)) continue;

    // A machine that loses power may leave zeros where the last writes were to go.
    const bool is_tail =
        file.find_first_not_of('\0', file.size() - in.left()) == std::string_view::npos;
    if (!whole && is_tail && !has_ending(file)) break;
    return "it is damaged at byte " + std::to_string(start) + ", after tick " +
           std::to_string(index.last_tick()) + '.';
  }
  return index.keyframes.empty() ? "it is cut short before the end of its first state." : "";
}

Result<std::shared_ptr<const RecordingIndex>> index_of(std::string source, std::string bytes,
                                                       const LoadOptions& options) {
  auto index = std::make_shared<RecordingIndex>();
  index->source = std::move(source);
  index->options = options;
  index->bytes = std::move(bytes);
  const std::string problem = read_chunks(*index);
  if (!problem.empty()) return error_at(index->source, 0, problem);
  return index;
}

}  // namespace

Result<Recording> Recording::open(const std::filesystem::path& path, const LoadOptions& options) {
  Result<std::string> bytes = read_file(path, options.max_bytes);
  if (!bytes) return bytes.error();
  const auto index = index_of(name_of(path), std::move(*bytes), options);
  if (!index) return index.error();
  return Recording(*index);
}

Result<Recording> Recording::open_bytes(std::string bytes, const LoadOptions& options) {
  const auto index = index_of("the recording in memory", std::move(bytes), options);
  if (!index) return index.error();
  return Recording(*index);
}

std::uint64_t Recording::first_tick() const noexcept { return index_->first_tick; }
std::uint64_t Recording::last_tick() const noexcept { return index_->last_tick(); }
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
    return loader.finish_opened(read_save(after->second.save, loader));
  }
  std::string nearest = after != all.begin() ? std::to_string(std::prev(after)->first) : "";
  if (after != all.end()) nearest += (nearest.empty() ? "" : " or ") + std::to_string(after->first);
  return error_at(index_->source, 0,
                  "it has no keyframe at tick " + std::to_string(tick) + ". The nearest is at " +
                      nearest + '.');
}

}  // namespace inlay
