#pragma once

#include "cpu/matrix.hpp"

// Products too small to repay a call into BLAS.

namespace strida::cpu {

/// The most columns, and the greatest depth, that `small_multiply` takes.
inline constexpr int64_t small_extent = 32;

void small_multiply(const Products<float>& products);
void small_multiply(const Products<double>& products);

}  // namespace strida::cpu
