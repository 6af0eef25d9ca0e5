#pragma once

#include <cstdint>

#include "graph/ops.hpp"

namespace strida::cpu {

/// `count` pieces, each `length` steps of `width` adjacent elements, with steps `pitch` apart.
struct ScanBlock {
  const void* input;
  void* output;  ///< Null when only the totals are wanted.
  int64_t count, length, width, pitch;
  /// The totals of the `earlier` pieces that come before this one along the scan, `width` for each.
  /// Without an output, this piece's totals are written after them.
  void* totals = nullptr;
  int64_t earlier = 0;

  static constexpr int64_t width_limit = 2048;
};

using ScanLoop = void (*)(const ScanBlock& block);

/// Running float32 values are held as float64, so their error does not grow with the length.
ScanLoop find_scan_loop(Reduction reduction, DType dtype);

}  // namespace strida::cpu
