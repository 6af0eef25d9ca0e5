#pragma once

#include <functional>

#include "cpu/scatter/job.hpp"

namespace strida::cpu {

/// Checked updates, in order: `row_length` of them from `updates[sources[k]]` on, `row_stride`
/// apart, go to the adjacent elements of the target from `destinations[k]` on.
struct UpdateTile {
  int64_t size;
  const int64_t* destinations;
  const void* updates;
  const int64_t* sources;
  int64_t row_length, row_stride;
};

using TileVisitor = std::function<void(const UpdateTile&)>;

/// Visits the updates that fall in `share`, and reports the indices that are out of range. All
/// handling of strides and index dtypes is here.
void walk_updates(const ScatterJob& job, ScatterShare share, const TileVisitor& visit);

}  // namespace strida::cpu
