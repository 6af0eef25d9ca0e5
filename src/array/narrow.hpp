#pragma once

#include "strida/elementwise.hpp"

// A function of narrow floats widens them, computes in float32 and rounds once.

namespace strida {

/// A narrow float as float32; any other array itself.
inline Array widened(const Array& x) { return is_narrow_float(x.dtype()) ? astype(x, float32) : x; }

/// Rounds what was computed from widened elements of `dtype`. For other dtypes it does nothing.
inline Array narrowed(const Array& result, DType dtype) {
  return is_narrow_float(dtype) && result.dtype() == float32 ? astype(result, dtype) : result;
}

}  // namespace strida
