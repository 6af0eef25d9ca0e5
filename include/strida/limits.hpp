#pragma once

#include <cstdint>

#include "strida/dtype.hpp"

namespace strida {

struct FloatInfo {
  DType dtype;
  int bits;
  int precision;  ///< The decimal digits that it holds.
  double eps;     ///< From 1 to the next float.
  double max;
  double min;
  double smallest_normal;
  double smallest_subnormal;
};
/// Of a float dtype, or of the parts of a complex one.
FloatInfo finfo(DType dtype);

struct IntegerInfo {
  DType dtype;
  int bits;
  uint64_t max;
  int64_t min;
};
IntegerInfo iinfo(DType dtype);

/// Whether promotion takes `from` to `to`.
inline bool can_cast(DType from, DType to) { return promote_types(from, to) == to; }

}  // namespace strida
