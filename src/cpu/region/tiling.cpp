#include "cpu/region/tiling.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/layout.hpp"

namespace strida::cpu {
namespace {

/// Where accesses disagree on the fastest axis, each gets runs of this many bytes if they fit.
constexpr int64_t run_bytes = 1024;
/// Such a tile may outgrow the usual one by a factor in this range, if that leaves enough tiles.
constexpr int64_t least_growth = 4;
constexpr int64_t most_growth = 16;
constexpr int64_t enough_tiles = 64;
/// A run of this many elements is worth a tile of its own, if that spares a copy.
constexpr int64_t long_run = 256;
/// An axis is cut at multiples of this, so that loops see whole vectors.
constexpr int64_t cut_multiple = 64;
/// Below this length, vectors run across rows.
constexpr int64_t short_row = 32;
/// Below this number of rows, `arg*` does not run across them.
constexpr int64_t few_rows = 16;
/// With several passes, a tile of up to this many elements is allowed in order to hold whole rows.
constexpr int64_t whole_rows_limit = 8192;
/// Several passes cannot split a row among threads, so they leave at least this many tiles of rows.
constexpr int64_t multipass_row_tiles = 16;

/// The axes along which an access moves, fastest first.
Dims moving_axes(const Dims& strides) {
  const Dims slowest_first = axes_by_stride(strides);
  Dims axes;
  for (int place = slowest_first.size() - 1; place >= 0; --place) {
    if (strides[slowest_first[place]] != 0) axes.push_back(slowest_first[place]);
  }
  return axes;
}

/// Chooses the extents of a tile.
class TileShaper {
 public:
  TileShaper(const Region& region, const TileNeeds& needs)
      : region_(region), needs_(needs), limits_(region.shape), order_(main_order()) {
    if (needs.has_positions) keep_one_reduced_axis();
    if (region.program->passes > 1 && leads_with_rows()) {
      int64_t& limit = limits_[order_[0]];
      limit = std::min(limit, round_up(ceil_div(limit, multipass_row_tiles), cut_multiple));
    }
  }

  int fastest_axis() const { return static_cast<int>(order_[0]); }

  Dims extents() const {
    if (limits_.product() <= needs_.elements) return limits_;
    const Dims least = least_extents();
    const int64_t allowed =
        std::clamp(region_.shape.product() / enough_tiles, least_growth * needs_.elements,
                   std::min(most_growth * needs_.elements, Box::size_limit));
    Dims extents = least;
    for (int64_t bytes = run_bytes; bytes > 0; bytes /= 2, extents = least) {
      cover_runs(extents, bytes);
      if (extents.product() <= allowed) break;
    }
    grow_to_budget(extents);
    return extents;
  }

 private:
  const Access& access_of(const TileNeeds::Stream& stream) const {
    return region_.accesses[stream.access];
  }
  bool leads_with_rows() const { return fastest_axis() < region_.row_rank; }

  /// The access that touches the most memory; null if there is none.
  const Access* largest_access() const {
    const Access* largest = nullptr;
    int64_t most = 0;
    for (const TileNeeds::Stream& stream : needs_.streams) {
      const Access& access = access_of(stream);
      int64_t size = distinct_size({region_.shape, access.strides});
      if (stream.is_gather && size > 1) size = region_.shape.product();
      if (size > most) largest = &access;
      most = std::max(most, size);
    }
    return largest;
  }

  /// All the axes, fastest first: as the store has them, or with reductions as the largest access.
  Dims main_order() const {
    const int rank = region_.shape.size();
    Dims order;
    if (const Access* largest = region_.program->passes > 0 ? largest_access() : nullptr) {
      order = moving_axes(largest->strides);
      if (order.size() == rank) return order;
      order = order.slice(0, std::min(order.size(), 1));
    }
    const int64_t fastest = order.empty() ? -1 : order[0];
    for (int axis = rank - 1; axis >= 0; --axis) {
      if (axis != fastest) order.push_back(axis);
    }
    return order;
  }

  void keep_one_reduced_axis() {
    int kept = limits_.size() - 1;
    for (int axis = kept - 1; axis >= region_.row_rank; --axis) {
      if (limits_[kept] < std::min(short_row, limits_[axis])) kept = axis;
    }
    for (int axis = region_.row_rank; axis < limits_.size(); ++axis) {
      if (axis != kept) limits_[axis] = 1;
    }
  }

  /// Whole rows if they fit, which spares later passes from computing values again.
  Dims least_extents() const {
    Dims extents = Dims::filled(limits_.size(), 1);
    if (region_.program->passes <= 1) return extents;
    const int64_t rows = leads_with_rows() ? std::min(cut_multiple, limits_[fastest_axis()]) : 1;
    if (rows * region_.row_length() > whole_rows_limit) return extents;
    for (int axis = region_.row_rank; axis < limits_.size(); ++axis) extents[axis] = limits_[axis];
    return extents;
  }

  /// Widens the tile until each access reads or writes runs of `bytes`.
  void cover_runs(Dims& extents, int64_t bytes) const {
    for (const TileNeeds::Stream& stream : needs_.streams) {
      const Dims& strides = access_of(stream).strides;
      if (stream.is_gather || strides[fastest_axis()] == 0) continue;
      int64_t wanted = ceil_div<int64_t>(bytes, stream.width);
      for (const int64_t axis : moving_axes(strides)) {
        extents[axis] = std::max(extents[axis], std::min(wanted, limits_[axis]));
        wanted = ceil_div(wanted, extents[axis]);
      }
    }
  }

  /// Whether some access would need a copy only because the tile goes on from `inner` to `outer`.
  bool breaks_a_run(int64_t inner, int64_t outer) const {
    return std::ranges::any_of(needs_.streams, [&](const TileNeeds::Stream& stream) {
      const Dims& strides = access_of(stream).strides;
      return strides[inner] == 1 && strides[outer] != 0 && strides[outer] != region_.shape[inner];
    });
  }

  void grow_to_budget(Dims& extents) const {
    for (int place = 0; place < order_.size(); ++place) {
      if (place == 1 && extents[order_[0]] >= long_run && breaks_a_run(order_[0], order_[1]))
        return;
      const int64_t axis = order_[place];
      int64_t room = needs_.elements / (extents.product() / extents[axis]);
      if (room > cut_multiple && room < limits_[axis]) room -= room % cut_multiple;
      extents[axis] = std::max(extents[axis], std::min(room, limits_[axis]));
      if (room < limits_[axis]) return;
    }
  }

  const Region& region_;
  const TileNeeds& needs_;
  Dims limits_;
  Dims order_;
};

void add_axis(Box& box, int axis, int64_t extent) {
  if (extent == 1) return;
  box.axes[box.rank] = axis;
  box.extents[box.rank++] = extent;
  box.size *= extent;
}

void add_axes(Box& box, const Box& other) {
  for (int place = 0; place < other.rank; ++place) {
    add_axis(box, other.axes[place], other.extents[place]);
  }
}

}  // namespace

Tiling::Tiling(const Region& region, const TileNeeds& needs) : extents(region.shape) {
  const int rank = region.shape.size();
  int fastest = rank - 1;
  if (rank == 1) {
    extents[0] =
        std::min(extents[0], needs.elements * (needs.is_lone_reduction ? least_growth : 1));
  } else if (rank > 1 && (region.program->passes > 0 || extents.product() > needs.elements)) {
    const TileShaper shaper(region, needs);
    extents = shaper.extents();
    fastest = shaper.fastest_axis();
  }

  Box reduced;
  for (int axis = 0; axis < rank; ++axis) {
    const bool is_row = axis < region.row_rank;
    if (extents[axis] < region.shape[axis]) {
      (is_row ? row_tiles : reduced_tiles) *= ceil_div(region.shape[axis], extents[axis]);
    }
    if (!is_row || axis != fastest) add_axis(is_row ? rows : reduced, axis, extents[axis]);
  }
  const bool leads_with_rows = fastest >= 0 && fastest < region.row_rank;
  if (leads_with_rows) add_axis(rows, fastest, extents[fastest]);

  const bool enough_rows = rows.size >= (needs.has_positions || !leads_with_rows ? few_rows : 2);
  rows_are_inner = enough_rows && (leads_with_rows || reduced.size < short_row);
  add_axes(elements, rows_are_inner ? reduced : rows);
  add_axes(elements, rows_are_inner ? rows : reduced);
}

TileCursor::TileCursor(const Region& region, const Tiling& tiling)
    : region_(region), tiling_(tiling) {
  for (int axis = 0; axis < region.shape.size(); ++axis) origin_[axis] = 0;
  add_axes(boxes_[static_cast<int>(Level::row)], tiling.rows);
  add_axes(boxes_[static_cast<int>(Level::element)], tiling.elements);
}

std::pair<int, int> TileCursor::axes_of(Level level) const {
  if (level == Level::row) return {0, region_.row_rank};
  return {region_.row_rank, region_.shape.size()};
}

void TileCursor::seek(Level level, int64_t tile) {
  if (tile == 0) return;
  const auto [first, end] = axes_of(level);
  for (int axis = end - 1; axis >= first; --axis) {
    const int64_t tiles = ceil_div(region_.shape[axis], tiling_.extents[axis]);
    origin_[axis] = tile % tiles * tiling_.extents[axis];
    tile /= tiles;
  }
  fit_boxes();
}

void TileCursor::advance(Level level) {
  if ((level == Level::row ? tiling_.row_tiles : tiling_.reduced_tiles) == 1) return;
  const auto [first, end] = axes_of(level);
  for (int axis = end - 1; axis >= first; --axis) {
    origin_[axis] += tiling_.extents[axis];
    if (origin_[axis] < region_.shape[axis]) break;
    origin_[axis] = 0;
  }
  fit_boxes();
}

void TileCursor::fit_boxes() {
  for (Box& box : boxes_) {
    box.size = 1;
    for (int place = 0; place < box.rank; ++place) {
      const int axis = box.axes[place];
      const int64_t extent = std::min(tiling_.extents[axis], region_.shape[axis] - origin_[axis]);
      if (extent != box.extents[place]) ++box.version;
      box.extents[place] = extent;
      box.size *= extent;
    }
  }
}

}  // namespace strida::cpu
