#pragma once

#include <cstddef>

#include "cpu/chunks.hpp"
#include "graph/backend.hpp"

namespace strida::cpu {

/// The indices or the updates of a scatter. Strides are in elements.
struct ScatterOperand {
  const std::byte* data;
  int64_t width;  ///< Bytes in an element.
  int64_t outer_stride, count_stride, inner_stride;
};

/// A `ScatterCall`, or a part of one.
struct ScatterJob {
  std::byte* target;
  int64_t outer, extent, inner, count;
  ScatterOperand indices, updates;
  FaultSlot fault;

  explicit ScatterJob(const ScatterCall& call);

  int64_t target_size() const { return outer * extent * inner; }
  int64_t update_count() const { return outer * count * inner; }
  /// Whether each index sends a whole row of `inner` updates.
  bool moves_rows() const { return inner > 1 && indices.inner_stride == 0; }
  /// Whether the inner axis is wide enough to share among so many threads.
  bool splits_into_strips(int64_t strips) const;

  /// The job for some places on the outer axis.
  ScatterJob slabs(Interval kept) const;
  /// The job for some places on the axis of `count`.
  ScatterJob stretch(Interval kept) const;
};

/// The elements of the target that one thread may write.
struct ScatterShare {
  Interval indices, columns;

  /// One of `count` disjoint shares that cover the target. It may be empty.
  static ScatterShare of(const ScatterJob& job, int64_t share = 0, int64_t count = 1);
};

}  // namespace strida::cpu
