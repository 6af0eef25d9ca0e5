#pragma once

#include "cpu/matrix.hpp"

namespace strida::cpu {

/// Computes a float or double product of any size in OpenBLAS, on the calling thread.
template <class T>
void blas_multiply(const Product<T>& product);

}  // namespace strida::cpu
