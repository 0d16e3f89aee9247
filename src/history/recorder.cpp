#include <inlay/history/hash.hpp>
#include <inlay/schedule/event_tap.hpp>

#include "core/internal/changes.hpp"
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
      waiting_(recording_magic) {
  put_fixed(waiting_, recording_version);
  add(Chunk::note, options_.note);
}

void RecordingWriter::refuse(const Error& error) {
  if (outcome_)
    outcome_ = error_at(name_of(path_), 0, std::string("cannot record: ") + error.what());
}

void RecordingWriter::add(Chunk kind, std::string_view bytes) {
  if (!outcome_) return;
  const std::size_t start = waiting_.size();
  waiting_ += static_cast<char>(kind);
  put_text(waiting_, bytes);
  put_fixed(waiting_, chunk_checksum(std::string_view(waiting_).substr(start), written_ + start));
}

void RecordingWriter::add_state(Chunk kind, const World& world) {
  if (tick_ > highest_keyframe) return refuse(Error("the tick is beyond the limit of 2^63 - 1."));
  const Result<std::string> save = write_save(world, *registry_, {});
  if (!save) return refuse(save.error());
  std::string bytes;
  put_varint(bytes, tick_);
  add(kind, bytes += *save);
  has_keyframe_ = true;
}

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
  if (!bytes) return refuse(bytes.error());
  last_inputs_ == *bytes ? add(Chunk::same_tick, {}) : add(Chunk::tick, *bytes);
  last_inputs_ = std::move(*bytes);
  ++tick_;
  has_keyframe_ = false;
}

void RecordingWriter::write_waiting() {
  if (file_) {
    if (!write_all(file_.get(), waiting_)) outcome_ = file_error(path_, "cannot write it");
    if (had_name_ && is_deleted(file_.get()))
      refuse(Error("the file has been deleted or replaced."));
  } else if (Result<File> file = Replacement(path_).write(waiting_); !file) {
    outcome_ = file.error();
  } else {
    file_ = std::move(*file);
    if (!file_) refuse(Error("a later save has replaced the file."));
    had_name_ = file_ && !is_deleted(file_.get());
  }
  written_ += waiting_.size();
  waiting_.clear();
}

Result<void> RecordingWriter::flush() {
  if (outcome_) write_waiting();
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

}  // namespace detail

using namespace detail;

struct Recorder::Progress {
  Progress(const World& world, const Schema& schema, const std::filesystem::path& path,
           const RecordOptions& options)
      : recorded(world, "Recorder"),
        writer(schema, path, options),
        hasher(world, schema),
        first_tick(tick_of(world)),
        edit_counter(world) {
    writer.add_jump(first_tick, world);
  }

  /// Writes what is due of the present state.
  void add_state(bool is_last) {
    const World& world = *recorded;
    require_no_loop(world, "Recorder");
    if (edits != edit_counter.count()) {
      edits = edit_counter.count();
      const std::uint64_t tick = tick_of(world) + lead;
      const bool went_back =
          world.has_resource<Time>() && tick >= first_tick && tick < writer.tick();
      writer.add_jump(went_back ? tick : writer.tick(), world);
    } else if (is_last ? !writer.has_keyframe() : writer.wants_keyframe()) {
      writer.add_keyframe(world);
    }
    lead = writer.tick() - tick_of(world);
    if (!is_last && !writer.wants_hash()) return;
    const Result<void> hashed = catching([&] { writer.add_hash(hasher.hash()); });
    if (!hashed) writer.refuse(hashed.error());
  }

  WorldRef recorded;
  RecordingWriter writer;
  Hasher hasher;
  std::uint64_t first_tick;
  EditCounter edit_counter;
  std::uint64_t edits = 0;
  /// How far the recording's count is ahead of Time::tick, modulo 2^64. Loading may change it.
  std::uint64_t lead = 0;
};

Recorder::Recorder(std::unique_ptr<Progress> progress) noexcept : progress_(std::move(progress)) {}
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Result<Recorder> Recorder::start(const World& world, const Schema& schema,
                                 const std::filesystem::path& path, const RecordOptions& options) {
  auto progress = std::make_unique<Progress>(world, schema, path, options);
  if (const Result<void> written = progress->writer.flush(); !written) return written.error();
  return Recorder(std::move(progress));
}

Result<void> Recorder::record(const Inputs& inputs) {
  if (!progress_) fail("record: this Recorder has been moved from.");
  progress_->add_state(false);
  progress_->writer.add_tick(inputs);
  return progress_->writer.flush();
}

Result<void> Recorder::finish() {
  if (!progress_) fail("finish: this Recorder has been moved from.");
  progress_->add_state(true);
  return progress_->writer.finish();
}

}  // namespace inlay
