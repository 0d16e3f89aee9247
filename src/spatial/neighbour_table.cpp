// Builds a Neighbours' rows, and picks the way to search them: the cell list if the space has a
// reach that suits the search, and otherwise the k-d tree. A tree costs as much to build as dozens
// of scans of every row, so it is built only once searches without it have cost that much.

#include <inlay/spatial/detail/neighbour_table.hpp>

#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/messages.hpp"
#include "schedule/parallel_loop.hpp"
#include "spatial/cell_list.hpp"
#include "spatial/halo_rules.hpp"
#include "spatial/id_order.hpp"
#include "spatial/kd_tree.hpp"
#include "spatial/spatial_errors.hpp"

namespace inlay::detail {
namespace {

/// Memory for rows, whose type is known only by its size and alignment.
class RowMemory {
 public:
  explicit RowMemory(const RowType& type) noexcept
      : size_(type.size), alignment_(std::max(type.alignment, alignof(GlobalId))) {}

  /// Room for `count` rows, or things of `least_size`. It forgets what it held.
  void* reserve(std::size_t count, std::size_t least_size = 0) {
    const std::size_t needed = count * std::max(size_, least_size);
    if (capacity_ < needed + alignment_) {
      capacity_ = 0;
      bytes_.reset();
      bytes_ = std::make_unique_for_overwrite<std::byte[]>(needed + needed / 8 + alignment_);
      capacity_ = needed + needed / 8 + alignment_;
    }
    void* start = bytes_.get();
    std::size_t room = capacity_;
    return first_ = static_cast<std::byte*>(std::align(alignment_, needed, start, room));
  }

  [[nodiscard]] void* at(std::size_t row) const noexcept { return first_ + row * size_; }

 private:
  std::size_t size_;
  std::size_t alignment_;
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t capacity_ = 0;
  std::byte* first_ = nullptr;
};

/// The best `count` of the candidates that it is offered, as a heap with the worst on top.
class NearestSoFar {
 public:
  NearestSoFar(std::size_t count, double radius) : heap_(buffer_.room_for(count)), count_(count) {
    clear(radius);
  }

  void clear(double radius) noexcept {
    size_ = 0;
    bound_ = {radius * radius, ~std::uint32_t{0}};
  }

  /// Only what is below this can still be taken.
  [[nodiscard]] const Candidate& bound() const noexcept { return bound_; }

  INLAY_INLINE void offer(Candidate candidate) noexcept {
    if (INLAY_LIKELY(!(candidate < bound_))) return;
    if (count_ <= most_kept_sorted) {
      std::size_t at = size_ < count_ ? size_++ : size_ - 1;
      for (; at != 0 && candidate < heap_[at - 1]; --at) heap_[at] = heap_[at - 1];
      heap_[at] = candidate;
      if (size_ == count_) bound_ = heap_[size_ - 1];
      return;
    }
    if (size_ == count_) std::pop_heap(heap_, heap_ + size_--);
    heap_[size_++] = candidate;
    std::push_heap(heap_, heap_ + size_);
    if (size_ == count_) bound_ = heap_[0];
  }

  std::span<const Candidate> sorted() noexcept {
    if (count_ > most_kept_sorted) std::sort(heap_, heap_ + size_);
    return {heap_, size_};
  }

 private:
  /// So few are quicker to keep in a sorted list.
  static constexpr std::size_t most_kept_sorted = 64;

  SmallBuffer<Candidate, most_kept_sorted> buffer_;
  Candidate* heap_;
  std::size_t size_ = 0;
  std::size_t count_;
  Candidate bound_{};
};

template <std::size_t D>
class NeighbourSearch final : public NeighbourTable<D> {
  using Point = PointIn<D>;
  using Axes = typename NeighbourTable<D>::Axes;

 public:
  explicit NeighbourSearch(const RowType& type) : type_(type), data_(type) {}

  void build(const Selection& selection, double reach, bool periodic, const Axes& axes) override {
    set_space(reach, periodic, axes);
    const bool wants_tree = spent_.exchange(0) > most_scans * size();
    this->order = {};
    has_tree_ = false;
    has_strays_ = false;

    const Loop loop(selection, Visits::blocks);
    halo_ = HaloRules::for_search(*type_.position, loop.cursor().loop());
    const SharedWork work = gather(loop.cursor().loop());
    const std::size_t count = data_.points.size();
    this->rows = data_.gathered.at(0);
    has_cells_ = reach > 0 && count != 0;
    const IdOrder ids(*selection.storage, data_.indices, work, halo_.applies);
    if (has_cells_ || ids.is_needed()) sort_rows(*selection.storage, work, ids);
    // A system that needed a tree is likely to again, and here all its threads can help.
    if (wants_tree && count > most_without_tree) build_tree(work);
    this->order = {data_.indices, data_.listed};
  }

  void within(const Point& centre, double radius, FoundRows<D>& found) const override {
    search_ball(centre, radius, 0, "within", found);
  }

  void after(std::uint32_t row, double radius, FoundRows<D>& found) const override {
    if (is_ghost(data_.indices[row])) return;
    Point centre = data_.points[row];
    if (has_strays_) {
      std::uint32_t index = 0;
      type_.read(static_cast<const std::byte*>(this->rows) + row * type_.size, 1, &centre, &index);
    }
    search_ball(centre, radius, row + 1, "pairs", found);
  }

  void in_box(const Point& low, const Point& high, FoundRows<D>& found) const override {
    Region<D> region;
    Point centre{};
    bool wraps = has_strays_;
    bool is_narrow = false;
    Point reach{};
    for (std::size_t i = 0; i < D; ++i) {
      if (!(low[i] <= high[i])) {
        refuse("in_box", "the corner " + point_text(low) + " must not be above " +
                             point_text(high) + " on any axis, and neither may be NaN.");
      }
      wraps |= cover(i, low[i], high[i], region[i]);
      const double middle = low[i] / 2 + high[i] / 2;
      centre[i] =
          std::abs(middle) <= largest_coordinate ? middle : axes_[i].low + axes_[i].length() / 2;
      is_narrow |= high[i] - low[i] < reach_ / 2;
      reach[i] = halo_.forgive_rounding(high[i] / 2 - low[i] / 2);
    }
    if (halo_.applies) check_in_halo(centre, reach, "in_box");
    if (wraps) found.image_centre = centre;
    search(region, is_narrow, 0, found, [&](const Point& point) {
      bool is_inside = true;
      for (std::size_t i = 0; i < D; ++i) is_inside &= region[i].overlaps(point[i], point[i]);
      return is_inside;
    });
  }

  void nearest(const Point& centre, std::size_t count, double radius,
               FoundRows<D>& found) const override {
    check_ball(centre, radius, "nearest");
    count = std::min(count, size());
    if (count == 0) return;
    NearestSoFar best(count, radius);
    if (is_periodic_) {
      found.image_centre = centre;
      find_nearest(DistanceFrom<D, true>{wrapped(centre), periods_}, radius, best);
    } else {
      find_nearest(DistanceFrom<D, false>{centre, periods_}, radius, best);
    }
    for (const Candidate& candidate : best.sorted()) found.push_back(candidate.row);
  }

  [[nodiscard]] Point image(std::uint32_t row, const Point& centre) const noexcept override {
    Point point = data_.points[row];
    for (std::size_t i = 0; i < D; ++i) {
      const double gap = centre[i] - point[i];
      if (std::abs(gap) <= periods_[i] / 2) continue;
      point[i] += periods_[i] * std::floor(gap / periods_[i] + 0.5);
    }
    return point;
  }

 private:
  static constexpr std::size_t most_without_tree = 64;
  static constexpr std::uint64_t most_scans = 32;
  /// A lookup in the cells' hash table takes about as long as scanning this many rows.
  static constexpr double rows_per_lookup = 32;
  /// A task for fewer rows than this would cost more to share than it saves.
  static constexpr std::size_t rows_per_task = 8192;

  /// All that takes memory. It is kept from one build to the next.
  struct Data {
    explicit Data(const RowType& type) : gathered(type), sorted(type) {}

    RowMemory gathered;
    RowMemory sorted;
    /// By row. A point is inside the space even where its position had to be wrapped.
    std::vector<Point> points;
    std::vector<std::uint32_t> indices;
    std::vector<Word> listed;
    /// By page of the query's matches: the number of its first row.
    std::vector<std::size_t> first_rows;
    /// By block.
    std::vector<Word> ghosts;
    CellList<D> cells;
    KdTree<D> tree;
  };

  [[nodiscard]] std::size_t size() const noexcept { return this->order.indices.size(); }

  [[noreturn]] void refuse(const char* call, const std::string& why) const {
    fail(call_text(call, *type_.position) + ": " + why);
  }

  // Building

  void set_space(double reach, bool periodic, const Axes& axes) {
    if (reach != 0 && !(reach >= 1 / largest_coordinate && reach <= largest_coordinate)) {
      refuse("Space", "the reach is " + coordinate_text(reach) +
                          ". It must be 0, or a distance from 1e-150 to 1e150.");
    }
    is_periodic_ = false;
    for (std::size_t i = 0; i < D; ++i) {
      const Axis& axis = axes[i];
      if (!(-largest_coordinate <= axis.low && axis.low < axis.high &&
            axis.high <= largest_coordinate)) {
        refuse("Space", std::string(1, "xyz"[i]) + " would run from " + coordinate_text(axis.low) +
                            " to " + coordinate_text(axis.high) +
                            ". A size must be positive, or 0 for no bounds.");
      }
      is_periodic_ |= axis.periodic;
      periods_[i] = axis.periodic ? axis.length() : std::numeric_limits<double>::infinity();
      // Covers the rounding of a squared distance that underflows, and of one across an edge.
      slack_[i] = 1 / largest_coordinate +
                  (axis.periodic ? (std::abs(axis.low) + std::abs(axis.high)) * 0x1p-49 : 0);
    }
    if (periodic && !is_periodic_) refuse("Space", "it is periodic, but has no size.");
    if (is_periodic_ && !type_.has_images) {
      refuse("Space",
             "a periodic space hands out shifted positions, so the coordinates must be signed, and "
             "Traits::coordinates, if there is one, must return references to them.");
    }
    reach_ = reach;
    axes_ = axes;
  }

  /// Copies the matches into rows, in index order, and returns how to share the work on them.
  SharedWork gather(LoopState& loop) {
    std::size_t count = 0;
    for_each_block(loop.pages, [&](std::uint32_t, Word mask) { count += count_bits(mask); });
    if (4 * count + 1024 < data_.points.capacity()) data_ = Data(type_);
    data_.gathered.reserve(count);
    resize_to_overwrite(data_.points, count);
    resize_to_overwrite(data_.indices, count);
    data_.listed.assign(loop.pages.empty() ? 0 : (loop.pages.back().page + 1) * std::size_t{64}, 0);
    data_.ghosts.assign(halo_.applies ? data_.listed.size() : 0, 0);
    const ColumnHead& ghosts = column_of<distributed::Ghost>(*loop.selection.storage);
    data_.first_rows.assign(1, 0);
    for (const Slice& page : loop.pages) {
      data_.first_rows.push_back(data_.first_rows.back());
      for_each_block({&page, 1}, [&](std::uint32_t block, Word mask) {
        data_.listed[block] = mask;
        if (halo_.applies) data_.ghosts[block] = ghosts.pages[block / 64]->present[block % 64];
        data_.first_rows.back() += count_bits(mask);
      });
    }

    SharedWork work;
    if (const auto* const system = static_cast<const SystemContext*>(loop.selection.access);
        system != nullptr && system->parallel_loop->executor != nullptr) {
      const ParallelLoop& threads = *system->parallel_loop;
      const std::size_t worthwhile = threads.min_saving > 0 ? count / rows_per_task : count;
      work = {threads.executor,
              std::clamp<std::size_t>(worthwhile, 1, 4 * threads.executor->threads())};
    }
    work.run(loop.pages.size(), [&](std::size_t, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        MatchCursor cursor;
        cursor.start(loop, loop.pages.subspan(i, 1));
        type_.gather(cursor, data_.gathered.at(data_.first_rows[i]));
        read_points(*loop.selection.storage, data_.gathered, data_.first_rows[i],
                    data_.first_rows[i + 1]);
      }
    });
    return work;
  }

  void read_points(const Storage& storage, const RowMemory& from, std::size_t first,
                   std::size_t end) {
    type_.read(from.at(first), end - first, data_.points.data() + first,
               data_.indices.data() + first);
    const Axes axes = axes_;
    for (std::size_t row = first; row < end; ++row) {
      Point& point = data_.points[row];
      bool is_inside = true;
      for (std::size_t i = 0; i < D; ++i) is_inside &= axes[i].contains(point[i]);
      if (!INLAY_LIKELY(is_inside)) wrap_stray(storage, data_.indices[row], point);
    }
  }

  INLAY_NOINLINE void wrap_stray(const Storage& storage, std::uint32_t index, Point& point) {
    for (std::size_t i = 0; i < D; ++i) {
      const bool is_number = std::abs(point[i]) <= largest_coordinate;
      if (is_number && (axes_[i].periodic || axes_[i].contains(point[i]))) continue;
      refuse("Neighbours",
             describe_entity(storage, storage.entity_at(index)) + " is at " + point_text(point) +
                 (is_number ? ", but " + std::string(1, "xyz"[i]) + " runs from " +
                                  coordinate_text(axes_[i].low) + " to " +
                                  coordinate_text(axes_[i].high) +
                                  ". Keep it inside with Space::confine, or give the space no size."
                            : ". A coordinate must be a number from -1e150 to 1e150."));
    }
    point = wrapped(point);
    has_strays_.store(true, std::memory_order_relaxed);
  }

  void sort_rows(const Storage& storage, const SharedWork& work, IdOrder ids) {
    const std::size_t count = data_.points.size();
    // The ids borrow the memory of the sorted rows, until those are copied.
    void* const room = data_.sorted.reserve(count, ids.is_needed() ? sizeof(GlobalId) : 0);
    if (ids.is_needed()) ids.gather(data_.indices, room);
    const std::uint32_t one_cell[] = {0, static_cast<std::uint32_t>(count)};
    if (has_cells_) {
      data_.cells.build(data_.points, reach_, work, data_.indices);
    } else {
      std::iota(data_.indices.begin(), data_.indices.end(), 0U);
    }
    if (ids.is_needed()) ids.sort(has_cells_ ? data_.cells.starts() : one_cell, data_.indices);
    work.run(count, [&](std::size_t, std::size_t first, std::size_t end) {
      // In batches, so that the rows are still in the cache when they are read.
      for (std::size_t last = 0; first < end; first = last) {
        last = std::min(first + 256, end);
        type_.copy(data_.gathered.at(0), &data_.indices[first], last - first,
                   data_.sorted.at(first));
        read_points(storage, data_.sorted, first, last);
      }
    });
    this->rows = data_.sorted.at(0);
  }

  void build_tree(const SharedWork& work) const {
    data_.tree.build(data_.points, work);
    has_tree_.store(true, std::memory_order_release);
  }

  /// For a search that would cost as much as scanning `cost` rows without it. Null if that is to be
  /// paid.
  const KdTree<D>* tree(std::size_t cost) const {
    if (size() <= most_without_tree) return nullptr;
    const std::uint64_t most = most_scans * size();
    const bool is_due = spent_.load(std::memory_order_relaxed) > most ||
                        spent_.fetch_add(cost, std::memory_order_relaxed) + cost > most;
    if (has_tree_.load(std::memory_order_acquire)) return &data_.tree;
    if (!is_due) return nullptr;
    // On this thread alone: a pool could hand it another search while it holds the lock.
    const std::lock_guard lock(tree_mutex_);
    if (!has_tree_) build_tree({});
    return &data_.tree;
  }

  // Searching

  [[nodiscard]] Point wrapped(Point point) const noexcept {
    for (std::size_t i = 0; i < D; ++i) {
      if (axes_[i].periodic) point[i] = axes_[i].confine(point[i]);
    }
    return point;
  }

  INLAY_INLINE void check_ball(const Point& centre, double radius, const char* call) const {
    bool is_plain = radius >= 0 && radius <= halo_.width;
    for (std::size_t i = 0; i < D; ++i) {
      is_plain &= centre[i] >= halo_.owned.low[i] && centre[i] <= halo_.owned.high[i];
    }
    if (!INLAY_LIKELY(is_plain)) check_ball_slowly(centre, radius, call);
  }

  INLAY_NOINLINE void check_ball_slowly(const Point& centre, double radius,
                                        const char* call) const {
    if (!(radius >= 0)) {
      refuse(call, "the radius is " + coordinate_text(radius) + ". It must be 0 or more.");
    }
    for (const double x : centre) {
      if (std::abs(x) <= largest_coordinate) continue;
      refuse(call, "the centre is " + point_text(centre) +
                       ". A coordinate must be a number from -1e150 to 1e150.");
    }
    Point reach;
    reach.fill(radius);
    check_in_halo(centre, reach, call);
  }

  void check_in_halo(const Point& centre, const Point& reach, const char* call) const {
    const std::string why = halo_.why_uncovered(wrapped(centre), reach, periods_);
    if (!why.empty()) refuse(call, why);
  }

  [[nodiscard]] bool is_ghost(std::uint32_t index) const noexcept {
    return halo_.applies && has_bit(data_.ghosts[block_of(index)], index);
  }

  /// Finds what an interval covers of an axis, and returns whether it crosses a periodic edge.
  INLAY_INLINE bool cover(std::size_t i, double low, double high,
                          Intervals<double>& covered) const noexcept {
    const Axis& axis = axes_[i];
    covered.parts[0] = {low, high};
    covered.count = 1;
    if (INLAY_LIKELY(!axis.periodic || (low >= axis.low && high < axis.high))) return false;
    if (!(high - low < axis.length())) {
      covered.parts[0] = {axis.low, axis.high};
    } else if (const double first = axis.confine(low), last = axis.confine(high); first > last) {
      covered = {{{axis.low, last}, {first, axis.high}}, 2};
    } else {
      // The ends of an interval that is nearly a period long can round past each other.
      const bool has_lapped = (high - low) - (last - first) > axis.length() / 2;
      covered.parts[0] = {has_lapped ? axis.low : first, has_lapped ? axis.high : last};
    }
    return true;
  }

  /// The same for a ball whose centre is inside the space.
  INLAY_INLINE bool cover_ball(const Point& centre, double radius,
                               Region<D>& region) const noexcept {
    bool wraps = false;
    for (std::size_t i = 0; i < D; ++i) {
      const double half = radius * (1 + 0x1p-49) + slack_[i];
      wraps |= cover(i, centre[i] - half, centre[i] + half, region[i]);
    }
    return wraps;
  }

  INLAY_INLINE void search_ball(const Point& centre, double radius, std::uint32_t first_row,
                                const char* call, FoundRows<D>& found) const {
    check_ball(centre, radius, call);
    const Point inside = wrapped(centre);
    Region<D> region;
    const bool wraps = cover_ball(inside, radius, region);
    if (wraps || inside != centre || has_strays_.load(std::memory_order_relaxed)) {
      found.image_centre = centre;
    }
    const auto search_by = [&](auto distance) {
      search(region, radius < reach_ / 4, first_row, found,
             [distance, limit = radius * radius](const Point& point) {
               return distance.to(point) <= limit;
             });
    };
    wraps ? search_by(DistanceFrom<D, true>{inside, periods_})
          : search_by(DistanceFrom<D, false>{inside, periods_});
  }

  /// Lists the rows from `first_row` on whose points pass `test`, all of which are in `region`. A
  /// narrow search leaves a crowded cell to the tree.
  template <class Test>
  INLAY_INLINE void search(const Region<D>& region, bool is_narrow, std::uint32_t first_row,
                           FoundRows<D>& found, Test test) const {
    const Point* const points = data_.points.data();
    const auto scan = [&](std::uint32_t first, std::uint32_t end) {
      std::uint32_t* next = found.room_for(end - first);
      for (std::uint32_t row = std::max(first, first_row); row < end; ++row) {
        *next = row;
        next += test(points[row]) ? 1 : 0;
      }
      found.end_at(next);
    };
    const auto scan_run = [&, most = is_narrow ? 512 : ~std::uint32_t{0}](std::uint32_t first,
                                                                          std::uint32_t end) {
      return end - first <= most && (scan(first, end), true);
    };
    const auto may_look_up = [&](double count) {
      const double cost = count * rows_per_lookup;
      return cost < static_cast<double>(size()) && tree(static_cast<std::size_t>(cost)) == nullptr;
    };
    if (INLAY_LIKELY(has_cells_ && data_.cells.for_each_run(region, scan_run, may_look_up))) return;

    found.end_at(found.begin());
    const KdTree<D>* const kd_tree = tree(size());
    if (kd_tree == nullptr) {
      for (std::size_t first = first_row; first < size(); first += 128) {
        scan(static_cast<std::uint32_t>(first),
             static_cast<std::uint32_t>(std::min(first + 128, size())));
      }
      return;
    }
    kd_tree->for_each_leaf(region, [&](auto items) {
      std::uint32_t* next = found.room_for(items.size());
      for (const auto& item : items) {
        *next = item.row;
        next += static_cast<int>(test(item.point)) & static_cast<int>(item.row >= first_row);
      }
      found.end_at(next);
    });
    std::sort(found.begin(), found.end());
  }

  /// Tries wider and wider balls. False if the nearest are too far, or the cells too crowded.
  template <class Distance>
  bool find_nearest_in_cells(const Distance& distance, double radius, NearestSoFar& best) const {
    std::size_t budget = 2048;
    const auto scan = [&](std::uint32_t first, std::uint32_t end) {
      if (end - first >= budget) return false;
      budget -= end - first + 1;
      for (std::uint32_t row = first; row < end; ++row)
        best.offer({distance.to(data_.points[row]), row});
      return true;
    };
    for (int reaches = 1; reaches <= 16; reaches *= 2) {
      const double tried = std::min(reaches * reach_, radius);
      Region<D> region;
      cover_ball(distance.centre, tried, region);
      const bool is_whole = data_.cells.for_each_run(region, scan, [](double) { return false; });
      if (is_whole && best.bound().distance <= tried * tried) return true;
      best.clear(radius);
      if (!is_whole) break;
    }
    return false;
  }

  template <class Distance>
  void find_nearest(const Distance& distance, double radius, NearestSoFar& best) const {
    if (has_cells_ && !has_tree_.load(std::memory_order_relaxed) &&
        find_nearest_in_cells(distance, radius, best))
      return;
    if (const KdTree<D>* const kd_tree = tree(size())) {
      return kd_tree->for_nearest_leaves(distance, best.bound(), [&](auto items) {
        // Most are too far, and leaving those out this way takes no branch.
        Candidate close[KdTree<D>::most_per_leaf];
        Candidate* end = close;
        for (const double limit = best.bound().distance; const auto& item : items) {
          *end = {distance.to(item.point), item.row};
          end += end->distance <= limit ? 1 : 0;
        }
        for (const Candidate& candidate : std::span(close, end)) best.offer(candidate);
      });
    }
    for (std::uint32_t row = 0; row < size(); ++row) {
      best.offer({distance.to(data_.points[row]), row});
    }
  }

  RowType type_;
  double reach_ = 0;
  Axes axes_;
  Point periods_{};
  Point slack_{};
  bool is_periodic_ = false;
  bool has_cells_ = false;
  HaloRules halo_;
  /// Whether some position lies outside a periodic space, and so differs from its point.
  std::atomic<bool> has_strays_{false};

  mutable Data data_;
  /// What the searches that want a tree would cost without, in rows, counted until one is due.
  mutable std::atomic<std::uint64_t> spent_{0};
  mutable std::atomic<bool> has_tree_{false};
  mutable std::mutex tree_mutex_;
};

}  // namespace

template <>
std::shared_ptr<NeighbourTable<2>> NeighbourTable<2>::make(const RowType& type) {
  return std::make_shared<NeighbourSearch<2>>(type);
}

template <>
std::shared_ptr<NeighbourTable<3>> NeighbourTable<3>::make(const RowType& type) {
  return std::make_shared<NeighbourSearch<3>>(type);
}

}  // namespace inlay::detail
