#pragma once

#include <cmath>
#include <span>

#include "core/float_format.hpp"
#include "graph/ops.hpp"
#include "strida/array.hpp"

namespace strida {

using Operands = std::span<const ArrayLike>;

/// The elementwise function `op`, with promotion and broadcasting.
Array apply(Op op, Operands operands);

/// The first operand that is an array. There must be one, and the others must be on its device.
const Array& first_array(std::string_view function, Operands operands);
/// The shape to which the operands broadcast.
Shape common_shape(std::string_view function, Operands operands);

/// `dtype`, or its counterpart with float32 parts on a device that has no float64.
inline DType available_dtype(DType dtype, Device device) {
  if (part_dtype(dtype) != float64 || supports(device, dtype)) return dtype;
  return is_complex(dtype) ? complex64 : float32;
}

inline double largest_finite(DType real_float) {
  return from_bits(float_format(real_float).overflow_code() - 1, real_float).as<double>();
}

/// The gap between 1 and the next float.
inline double epsilon_of(DType real_float) {
  return std::ldexp(1.0, -float_format(real_float).fraction_bits);
}

// The back ends compute in neither of these kinds of dtype, so each is composed of real maps.
Array apply_narrow(Op op, Operands operands, DType dtype);
Array apply_complex(Op op, Operands operands, DType dtype, Device device);

}  // namespace strida
