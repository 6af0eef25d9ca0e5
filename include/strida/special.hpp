#pragma once

#include "strida/array.hpp"

// Special functions of real arguments, with SciPy's names. Integers become floats.

namespace strida::special {

Array erf(const Array& x);
/// 1 - erf(x), accurate far into the tail.
Array erfc(const Array& x);
Array erfinv(const Array& x);

}  // namespace strida::special
