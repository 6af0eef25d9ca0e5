#pragma once

#include "array/arguments.hpp"
#include "array/narrow.hpp"

namespace strida {

/// `x` in the dtype in which its statistics are computed.
inline Array as_inexact(const Array& x) {
  return is_inexact(x.dtype()) ? widened(x) : astype(x, default_float(x.device()));
}

/// How many elements go into each result.
inline double reduced_count(std::string_view function, const Array& x, const Axes& axis) {
  return static_cast<double>(permuted(x.shape(), checked_axes(function, axis, x.ndim())).product());
}

}  // namespace strida
