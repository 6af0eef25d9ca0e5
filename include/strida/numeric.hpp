#pragma once

#include <optional>

#include "strida/reduction.hpp"

// Everyday helpers for rounding, comparing and tidying numbers.

namespace strida {

/// Rounded to so many decimal places, halves to even. A negative count rounds to tens and so on.
Array round(const Array& x, int decimals);

struct CloseOptions {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
};
/// Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself.
Array isclose(const ArrayLike& a, const ArrayLike& b, const CloseOptions& options = {});
bool allclose(const ArrayLike& a, const ArrayLike& b, const CloseOptions& options = {});

struct EqualOptions {
  bool equal_nan = false;
};
/// Whether the shapes and all the elements are equal.
bool array_equal(const Array& a, const Array& b, const EqualOptions& options = {});

struct NanToNumOptions {
  double nan = 0;
  std::optional<double> posinf = {};  ///< Left out: the largest finite number.
  std::optional<double> neginf = {};  ///< Left out: the lowest.
};
/// A copy with numbers in the place of NaNs and infinities, in each part of a complex number.
Array nan_to_num(const Array& x, const NanToNumOptions& options = {});

Array count_nonzero(const Array& x, const ReduceOptions& options = {});

struct DiffOptions {
  int axis = -1;
  int64_t n = 1;  ///< How many times the differences are taken.
  /// Joined to `x` along the axis first. A number or a 0-d array stands for one slice.
  std::optional<ArrayLike> prepend = {};
  std::optional<ArrayLike> append = {};
};
/// `x[i + 1] - x[i]` along an axis; for bool, whether the two differ.
Array diff(const Array& x, const DiffOptions& options = {});

}  // namespace strida
