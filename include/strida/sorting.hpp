#pragma once

#include "strida/array.hpp"

// NaN of either sign ranks above every number, and -0.0 equals 0.0. Complex numbers rank by
// their real parts, and then by their imaginary parts.

namespace strida {

struct SortOptions {
  int axis = -1;
  bool descending = false;
  bool stable = true;  ///< Equal elements keep their order either way.
};
Array sort(const Array& x, const SortOptions& options = {});
Array argsort(const Array& x, const SortOptions& options = {});

}  // namespace strida
