#pragma once

#include "gpu/builder/value.hpp"
#include "graph/ops.hpp"

namespace strida::gpu {

/// `op` with strida's meaning on every device: NaN, wrapping, saturation and accuracy. `operand` is
/// the dtype of the last argument.
Value apply(Op op, DType operand, DType result, const Values& arguments);

/// `Op::random_bits` for all of a thread's places at once, since neighbors share their work.
Values random_bits(const Values& places, const Value& key);

inline Value combine(Reduction reduction, DType dtype, Value a, Value b) {
  return apply(combining_op(reduction), dtype, dtype, {a, b});
}

}  // namespace strida::gpu
