#pragma once

#include <cstddef>

#include "graph/ops.hpp"

namespace strida::cpu {

/// `out[i] = op(a[i], b[i], c[i])` for i < count, on elements as they lie in memory. It touches no
/// other element, needs no alignment, and `out` may be an operand of the same width.
using MapLoop = void (*)(void* out, const void* a, const void* b, const void* c, size_t count);

/// The loop for this processor. `operand` is the dtype of the last operand.
MapLoop find_map_loop(Op op, DType operand, DType result);

}  // namespace strida::cpu
