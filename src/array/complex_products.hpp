#pragma once

#include "strida/array.hpp"

// Products of many complex numbers, which mix the parts and so are no reduction of either.

namespace strida {

/// The product along the last axis, which is not empty.
Array complex_product(const Array& rows);
/// The running products along the last axis.
Array complex_running_product(const Array& rows);
/// The product of two stacks of matrices with parts of one dtype. `a` may be real.
Array complex_matmul(const Array& a, const Array& b);

}  // namespace strida
