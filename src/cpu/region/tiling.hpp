#pragma once

#include <utility>
#include <vector>

#include "cpu/region/box.hpp"
#include "graph/region.hpp"

namespace strida::cpu {

/// What the shape of a tile depends on, apart from sizes and strides.
struct TileNeeds {
  /// An access that moves data for every element of the space.
  struct Stream {
    int access, width;
    bool is_gather;
  };
  std::vector<Stream> streams;
  /// Of a tile whose registers fit the first-level cache.
  int64_t elements = 0;
  /// `arg*` takes one reduced axis at a time.
  bool has_positions = false;
  /// One load is reduced as it is, so nothing needs room in the cache.
  bool is_lone_reduction = false;
};

/// How a region's space is cut into tiles. It does not depend on the number of threads, so neither
/// does any rounding.
struct Tiling {
  Tiling(const Region& region, const TileNeeds& needs);

  /// Of a whole tile, by axis. Those at the far edges are smaller.
  Dims extents;
  /// A whole tile, and its rows.
  Box elements, rows;
  /// Whether a register holds [length, rows], so that vectors run across rows, or [rows, length].
  bool rows_are_inner = false;
  /// The number of tiles over the row axes, and over the reduced axes.
  int64_t row_tiles = 1, reduced_tiles = 1;
};

/// Walks the tiles of a region in C order, over the row axes and the reduced axes separately.
class TileCursor {
 public:
  TileCursor(const Region& region, const Tiling& tiling);

  /// Goes from the first tile to another. `level` is `row`, or `element` for the reduced axes.
  void seek(Level level, int64_t tile);
  /// Goes from the last tile back to the first.
  void advance(Level level);

  const Box& box(Level level) const { return boxes_[static_cast<int>(level)]; }

  /// Where the access puts the first element of the tile.
  int64_t position(const Access& access) const {
    int64_t position = access.offset;
    for (int axis = 0; axis < region_.shape.size(); ++axis) {
      position += origin_[axis] * access.strides[axis];
    }
    return position;
  }

 private:
  std::pair<int, int> axes_of(Level level) const;
  void fit_boxes();

  const Region& region_;
  const Tiling& tiling_;
  std::array<int64_t, max_rank> origin_;
  std::array<Box, 3> boxes_;
};

}  // namespace strida::cpu
