// What restore and adopt share. Both first do all that can fail, then change the world in one go,
// and destroy the old values last.
#pragma once

#include "core/image.hpp"
#include "core/state.hpp"

namespace inlay::detail {

/// A segment that is not attached, and the column whose pools it came from.
struct DetachedSegment {
  Column* column = nullptr;
  std::uint32_t block = 0;
  Segment segment;
};

/// Segments of one page that must become those of `image`, which may be null.
struct PageChange {
  /// Null for the entity records.
  Column* column = nullptr;
  const ImageType* type = nullptr;
  PageImage* image = nullptr;
  std::uint32_t number = 0;
  Word segments = 0;
  /// Those of them that are swapped for detached segments. The others are overwritten in place.
  Word swapped = 0;
};

struct ResourceChange {
  Column* column = nullptr;
  const ColumnImage* image = nullptr;
  /// The new value until the world takes it, and the old one after. Null if copied in place.
  void* value = nullptr;
};

/// What `prepare` leaves for `commit`.
struct RestoreLists {
  std::vector<const ColumnImage*> image_by_column;
  std::vector<KindRecord*> kinds;
  std::vector<PageChange> pages;
  std::vector<ResourceChange> resources;
  /// The new segments until the world takes them, and the old ones after.
  std::vector<DetachedSegment> segments;
};

/// The transient values whose entities will not be alive afterwards. Snapshots and saves leave such
/// types out, so their values must be removed one by one.
class Orphans {
 public:
  explicit Orphans(State& state) noexcept : state_(state) {}
  Orphans(const Orphans&) = delete;
  Orphans& operator=(const Orphans&) = delete;
  ~Orphans();

  /// Notes those of a block that is about to get these slots.
  void find(std::uint32_t block, Word alive, const std::uint32_t* generations);
  void extract() noexcept;
  /// Destroys the values, apart from those that have an on_drop, which it moves out for
  /// announce_reset. The caller holds a DeferralScope.
  void dispose() noexcept;

 private:
  struct Orphan {
    Column* column;
    Entity entity;
    Place place = {};
    /// Where it is moved to for on_drop, since its slot may be taken before that has run.
    void* kept = nullptr;
    const ObserverRecord* on_drop = nullptr;
  };

  State& state_;
  std::vector<Orphan> orphans_;
};

/// For a segment that has been given other contents: tells the column's indexes, and removes the
/// transient marks, such as a Tracker's, that no longer hold.
void note_replaced(Column& column, std::uint32_t block) noexcept;

/// The snapshot itself or, if the world has since redefined some of its types, a converted copy.
Snapshot with_current_layouts(State& state, const Snapshot& snapshot);

}  // namespace inlay::detail
