#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "strida/dims.hpp"

namespace strida::cpu {

/// The part of a region's space that a tile covers. A register holds its elements densely, in the
/// order of `axes`, the last of which varies fastest.
struct Box {
  /// Enough for any tile, since each of its axes at least doubles its size.
  static constexpr int axis_limit = 16;
  static constexpr int64_t size_limit = int64_t{1} << axis_limit;

  int rank = 0;
  int64_t size = 1;
  /// Changes whenever the extents do.
  int64_t version = 0;
  std::array<int, axis_limit> axes;
  std::array<int64_t, axis_limit> extents;

  /// Whether memory with these strides holds the box just as a register does, or does so in every
  /// `step`-th place.
  bool is_dense(const Dims& strides, int64_t step = 1) const {
    int64_t expected = step;
    for (int place = rank - 1; place >= 0; --place) {
      if (extents[place] > 1 && strides[axes[place]] != expected) return false;
      expected *= extents[place];
    }
    return true;
  }
};

/// An axis along which elements move, with the strides on either side.
struct Move {
  int64_t extent, from, to;
};

/// Calls `visit(from, to)` with the offsets of each index of these axes.
template <class Visit>
void for_each_offset(const Move* axes, int rank, const Visit& visit) {
  std::array<int64_t, Box::axis_limit> index;
  for (int axis = 0; axis < rank; ++axis) index[axis] = 0;
  int64_t from = 0;
  int64_t to = 0;
  while (true) {
    visit(from, to);
    int axis = rank - 1;
    for (; axis >= 0 && ++index[axis] == axes[axis].extent; --axis) {
      index[axis] = 0;
      from -= (axes[axis].extent - 1) * axes[axis].from;
      to -= (axes[axis].extent - 1) * axes[axis].to;
    }
    if (axis < 0) return;
    from += axes[axis].from;
    to += axes[axis].to;
  }
}

}  // namespace strida::cpu
