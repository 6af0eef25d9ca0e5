#pragma once

#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"
#include "strida/views.hpp"

// NumPy's names for functions that the Array API standard spells otherwise.

namespace strida {

inline Array absolute(const Array& x) { return abs(x); }
inline Array arccos(const Array& x) { return acos(x); }
inline Array arccosh(const Array& x) { return acosh(x); }
inline Array arcsin(const Array& x) { return asin(x); }
inline Array arcsinh(const Array& x) { return asinh(x); }
inline Array arctan(const Array& x) { return atan(x); }
inline Array arctanh(const Array& x) { return atanh(x); }
inline Array invert(const Array& x) { return bitwise_invert(x); }

inline Array arctan2(const ArrayLike& a, const ArrayLike& b) { return atan2(a, b); }
inline Array left_shift(const ArrayLike& a, const ArrayLike& b) { return bitwise_left_shift(a, b); }
inline Array mod(const ArrayLike& a, const ArrayLike& b) { return remainder(a, b); }
inline Array power(const ArrayLike& a, const ArrayLike& b) { return pow(a, b); }
inline Array right_shift(const ArrayLike& a, const ArrayLike& b) {
  return bitwise_right_shift(a, b);
}

inline Array amax(const Array& x, const ReduceOptions& options = {}) { return max(x, options); }
inline Array amin(const Array& x, const ReduceOptions& options = {}) { return min(x, options); }

inline Array concatenate(const std::vector<Array>& arrays, const JoinOptions& options = {}) {
  return concat(arrays, options);
}
inline Array flipud(const Array& x) { return flip(x, {0}); }
inline Array fliplr(const Array& x) { return flip(x, {1}); }

// Unlike the standard's two, these flatten `x` when they are given no axis.
inline Array cumsum(const Array& x, const CumulativeOptions& options = {}) {
  return cumulative_sum(options.axis ? x : ravel(x), options);
}
inline Array cumprod(const Array& x, const CumulativeOptions& options = {}) {
  return cumulative_prod(options.axis ? x : ravel(x), options);
}

}  // namespace strida
