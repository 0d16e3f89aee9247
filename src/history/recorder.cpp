#include <inlay/history/hash.hpp>
#include <inlay/schedule/event_tap.hpp>

#include <mutex>
#include <set>

#include "core/internal/changes.hpp"
#include "history/chunks.hpp"
#include "history/internal/edit_counter.hpp"
#include "history/internal/inputs.hpp"
#include "history/internal/recording.hpp"
#include "io/internal/save.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {

RecordingWriter::RecordingWriter(const Schema& schema, std::filesystem::path path,
                                 RecordOptions options)
    : registry_(schema),
      path_(std::move(path)),
      options_(std::move(options)),
      buffer_(recording_magic) {
  put_fixed(buffer_, recording_version);
  add(Chunk::note, options_.note);
}

void RecordingWriter::set_error(const Error& error) {
  if (outcome_)
    outcome_ = error_at(name_of(path_), 0, std::string("cannot record: ") + error.what());
}

void RecordingWriter::add(Chunk kind, std::string_view bytes) {
  if (!outcome_) return;
  const std::size_t start = buffer_.size();
  buffer_ += static_cast<char>(kind);
  put_text(buffer_, bytes);
  put_fixed(buffer_, chunk_checksum(std::string_view(buffer_).substr(start), written_ + start));
}

void RecordingWriter::add_state(Chunk kind, const World& world) {
  if (tick_ > highest_keyframe)
    return set_error(Error("the tick is beyond the limit of 2^63 - 1."));
  const Result<std::string> save = write_save(world, *registry_, {});
  if (!save) return set_error(save.error());
  std::string bytes;
  put_varint(bytes, tick_);
  add(kind, bytes += *save);
  has_keyframe_ = true;
}

void RecordingWriter::add_keyframe(const World& world) { add_state(Chunk::keyframe, world); }

void RecordingWriter::add_jump(std::uint64_t tick, const World& world) {
  tick_ = tick;
  last_inputs_.reset();
  add_state(Chunk::jump, world);
}

void RecordingWriter::add_hash(std::uint64_t hash) {
  std::string bytes;
  put_fixed(bytes, hash);
  add(Chunk::hash, bytes);
}

void RecordingWriter::add_tick(const Inputs& inputs) {
  Result<std::string> bytes = encode_inputs(inputs, *registry_);
  if (!bytes) return set_error(bytes.error());
  last_inputs_ == *bytes ? add(Chunk::same_tick, {}) : add(Chunk::tick, *bytes);
  last_inputs_ = std::move(*bytes);
  ++tick_;
  has_keyframe_ = false;
}

void RecordingWriter::write_buffer() {
  if (file_) {
    if (!write_all(file_.get(), buffer_)) outcome_ = file_error(path_, "cannot write it");
    if (had_name_ && is_deleted(file_.get()))
      set_error(Error("the file has been deleted or replaced."));
  } else if (Result<File> file = Replacement(path_).write(buffer_); !file) {
    outcome_ = file.error();
  } else {
    file_ = std::move(*file);
    if (!file_) set_error(Error("a later save has replaced the file."));
    had_name_ = file_ && !is_deleted(file_.get());
  }
  written_ += buffer_.size();
  buffer_.clear();
}

Result<void> RecordingWriter::flush() {
  if (outcome_) write_buffer();
  if (!outcome_) file_.reset();
  return outcome_;
}

Result<void> RecordingWriter::finish() {
  add(Chunk::end, {});
  if (flush() && !sync_file(file_.get())) outcome_ = file_error(path_, "cannot write it");
  file_.reset();
  return std::exchange(outcome_,
                       error_at(name_of(path_), 0, "cannot record: it has been finished."));
}

namespace {

/// The ids of the worlds that a Recorder is writing.
struct RecordedWorlds {
  std::mutex mutex;
  std::multiset<std::uint64_t> ids;
};

/// Shared, since a Recorder may be destroyed after static variables are.
const std::shared_ptr<RecordedWorlds>& recorded_worlds() {
  static const auto worlds = std::make_shared<RecordedWorlds>();
  return worlds;
}

/// Has is_recorded hold until the result is destroyed.
std::shared_ptr<void> mark_recorded(const World& world) {
  const std::shared_ptr<RecordedWorlds>& worlds = recorded_worlds();
  std::unique_lock lock(worlds->mutex);
  const auto entry = worlds->ids.insert(world_id(world));
  lock.unlock();
  return {nullptr, [worlds, entry](void*) {
            const std::lock_guard erasing(worlds->mutex);
            worlds->ids.erase(entry);
          }};
}

}  // namespace

bool is_recorded(const World& world) {
  const std::lock_guard lock(recorded_worlds()->mutex);
  return recorded_worlds()->ids.contains(world_id(world));
}

}  // namespace detail

using namespace detail;

struct Recorder::Session {
  Session(const World& world, const Schema& schema, const std::filesystem::path& path,
          const RecordOptions& options)
      : world_ref(world, "Recorder"),
        writer(schema, path, options),
        hasher(world, schema),
        first_tick(tick_of(world)),
        edit_counter(world),
        recorded_mark(mark_recorded(world)) {
    writer.add_jump(first_tick, world);
  }

  /// Adds a jump if the world was edited, or else a keyframe if one is due, and then any due hash.
  void add_state(bool is_last) {
    const World& world = *world_ref;
    require_no_loop(world, "Recorder");
    if (edits != edit_counter.count()) {
      edits = edit_counter.count();
      const std::uint64_t tick = tick_of(world) + tick_offset;
      const bool went_back =
          world.has_resource<Time>() && tick >= first_tick && tick < writer.tick();
      writer.add_jump(went_back ? tick : writer.tick(), world);
    } else if (is_last ? !writer.has_keyframe() : writer.wants_keyframe()) {
      writer.add_keyframe(world);
    }
    tick_offset = writer.tick() - tick_of(world);
    if (!is_last && !writer.wants_hash()) return;
    const Result<void> hashed = catching([&] { writer.add_hash(hasher.hash()); });
    if (!hashed) writer.set_error(hashed.error());
  }

  WorldRef world_ref;
  RecordingWriter writer;
  Hasher hasher;
  std::uint64_t first_tick;
  EditCounter edit_counter;
  std::shared_ptr<void> recorded_mark;
  std::uint64_t edits = 0;
  /// How far the recording's count is ahead of Time::tick, modulo 2^64. Loading may change it.
  std::uint64_t tick_offset = 0;
};

Recorder::Recorder(std::unique_ptr<Session> session) noexcept : session_(std::move(session)) {}
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Result<Recorder> Recorder::start(const World& world, const Schema& schema,
                                 const std::filesystem::path& path, const RecordOptions& options) {
  auto session = std::make_unique<Session>(world, schema, path, options);
  if (const Result<void> written = session->writer.flush(); !written) return written.error();
  return Recorder(std::move(session));
}

Result<void> Recorder::record(const Inputs& inputs) {
  if (!session_) fail("record: this Recorder has been moved from.");
  session_->add_state(false);
  session_->writer.add_tick(inputs);
  return session_->writer.flush();
}

Result<void> Recorder::finish() {
  if (!session_) fail("finish: this Recorder has been moved from.");
  session_->add_state(true);
  session_->recorded_mark.reset();
  return session_->writer.finish();
}

}  // namespace inlay
