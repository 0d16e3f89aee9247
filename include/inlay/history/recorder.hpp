#pragma once

#include <inlay/core/result.hpp>
#include <inlay/history/inputs.hpp>

#include <filesystem>
#include <string>

namespace inlay {

class Schema;

struct RecordOptions {
  /// How many ticks lie between hashes, which bounds how exactly a replay can say where it
  /// diverged, and between keyframes, which bounds the cost of seeking. Zero means never.
  std::uint32_t hash_every = 1;
  std::uint32_t keyframe_every = 600;
  /// Any text of the game's, such as its name and version.
  std::string note = {};
};

/// Writes a recording as a game runs. Each tick reaches the operating system before it is run, so
/// a crash of the game loses nothing, and the replay shows it. After a call fails, what was written
/// still plays, and later calls fail too. It follows a world that is moved, and may outlive the
/// schema.
///
///     inlay::Recorder recorder = *inlay::Recorder::start(world, schema, "race.replay");
///     while (playing) {
///       recorder.record(inputs).value();
///       inputs.apply(world);
///       step(world);
///     }
///     recorder.finish().value();
class Recorder {
 public:
  /// Replaces the file, as `save` does, with one that holds the world as it is now. Until this
  /// recorder finishes, fails or is destroyed, any other recorder, save or export to that file
  /// fails, in any process.
  static Result<Recorder> start(const World& world, const Schema& schema,
                                const std::filesystem::path& path,
                                const RecordOptions& options = {});

  /// `other` refuses every call until another is assigned to it.
  Recorder(Recorder&& other) noexcept;
  Recorder& operator=(Recorder&& other) noexcept;
  /// Without `finish`, the recording counts as cut short.
  ~Recorder();

  /// Call it before each tick, with the inputs that are about to be applied. After a restore, a
  /// load or note_edit, it also writes the whole world. If Time::tick has then gone back, the ticks
  /// that were undone are left out of the replay. It fails if the file has been deleted.
  Result<void> record(const Inputs& inputs = {});

  /// Writes the world as it ends, with its hash, and syncs the file.
  Result<void> finish();

 private:
  struct Session;
  explicit Recorder(std::unique_ptr<Session> session) noexcept;
  std::unique_ptr<Session> session_;
};

}  // namespace inlay
