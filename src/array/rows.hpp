#pragma once

#include "array/arguments.hpp"
#include "strida/manipulation.hpp"

namespace strida {

/// `x` as the kernels that work row by row take it: dense, with `axis` last.
inline Array dense_rows(const Array& x, int axis) { return dense(moveaxis(x, axis, -1)); }

inline Rows rows_of(const Tensor& tensor) {
  const int64_t length = tensor.layout.shape.back();
  return {tensor.buffer, tensor.dtype, tensor.layout.size() / length, length};
}

}  // namespace strida
