#pragma once

#include <cstdint>

#include "graph/ops.hpp"

namespace strida::cpu {

/// `count` pieces, each `length` steps of `width` adjacent elements, with steps `pitch` apart.
struct ScanBlock {
  const void* input;
  void* output;
  int64_t count, length, width, pitch;
  /// The totals of the `earlier` pieces that come before this one along the scan, `width` for each.
  void* totals = nullptr;
  int64_t earlier = 0;

  static constexpr int64_t width_limit = 2048;
};

struct ScanLoops {
  /// Writes the totals of one piece after those of the earlier ones.
  void (*total)(const ScanBlock& block);
  void (*scan)(const ScanBlock& block);
};

/// Running float32 values are held as float64, so their error does not grow with the length.
ScanLoops find_scan_loops(Reduction reduction, DType dtype);

}  // namespace strida::cpu
