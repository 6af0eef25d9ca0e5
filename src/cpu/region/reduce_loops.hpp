#pragma once

#include <cstdint>

#include "cpu/map_loops.hpp"

namespace strida::cpu {

/// Candidates for the result of an `arg*` reduction, or with any other just its partial results.
struct Partial {
  const void* values;
  /// The position of value `i` is `shift + positions[i]`, or `shift` when there is no list.
  const int64_t* positions = nullptr;
  int64_t shift = 0;
};

/// The vector loops of one reduction in one dtype.
struct ReduceLoops {
  /// Combines two lists of partial results.
  MapLoop combine = nullptr;
  /// Reduces each of `rows` adjacent rows to one value.
  void (*fold)(void* results, const void* tile, int64_t rows, int64_t length) = nullptr;

  // For `arg*` only.

  /// For each row, the lowest `index * step` at which it holds its value in `wanted`.
  void (*locate)(int64_t* positions, const void* wanted, const void* tile, int64_t rows,
                 int64_t length, int64_t step) = nullptr;
  /// Replaces each value and its position where the candidate is better.
  void (*keep_best)(void* values, int64_t* positions, const Partial& candidates,
                    int64_t count) = nullptr;
};

ReduceLoops find_reduce_loops(Reduction reduction, DType operand);

}  // namespace strida::cpu
