#pragma once

#include "strida/array.hpp"

namespace strida {

/// The matrix product over the last two axes; the others broadcast. A 1-d operand is a vector.
Array matmul(const Array& a, const Array& b);

}  // namespace strida
