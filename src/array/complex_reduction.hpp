#pragma once

#include "strida/array.hpp"

// Sums and products of many complex numbers, in terms of the real primitives.

namespace strida {

/// The sum over these checked axes, which it drops.
Array complex_sum(const Array& z, const Dims& axes);
/// The product along the last axis, which is not empty.
Array complex_product(const Array& rows);
/// The running products along the last axis.
Array complex_running_product(const Array& rows);
/// The product of two stacks of matrices with parts of one dtype. `a` may be real.
Array complex_matmul(const Array& a, const Array& b);

}  // namespace strida
