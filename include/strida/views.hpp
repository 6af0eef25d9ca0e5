#pragma once

#include <optional>

#include "strida/array.hpp"

// NumPy's other ways to look at the same elements. The results write through to `x`, unless a
// comment says otherwise. A write to a view in which elements repeat is refused.

namespace strida {

/// The axes in the given order, or else reversed.
Array transpose(const Array& x, const Axes& axes = {});
Array swapaxes(const Array& x, int axis1, int axis2);
/// `length` slices along `axis`, from `start` on.
Array narrow(const Array& x, int axis, int64_t start, int64_t length);

/// The elements in C order along one axis: a view if they lie in that order, else a copy.
Array ravel(const Array& x);
/// The same, but always a copy.
Array flatten(const Array& x);

Array atleast_1d(const Array& x);
Array atleast_2d(const Array& x);
Array atleast_3d(const Array& x);

struct RotateOptions {
  int64_t k = 1;
  Dims axes = {0, 1};
};
/// `k` quarter turns from the first of the two axes towards the second.
Array rot90(const Array& x, const RotateOptions& options = {});

struct DiagonalOptions {
  int64_t offset = 0;  ///< Positive is above the main diagonal.
  int axis1 = 0;
  int axis2 = 1;
};
/// The two axes give way to one, at the end, that runs along their diagonal.
Array diagonal(const Array& x, const DiagonalOptions& options = {});

struct WindowOptions {
  Axes axis = {};  ///< One for each extent of the window. They may repeat.
};
/// Every window of this shape: its position along the old axes, its elements along new last ones.
Array sliding_window_view(const Array& x, const Shape& window_shape,
                          const WindowOptions& options = {});

/// How many elements apart the neighbours along each axis lie.
Dims strides(const Array& x);
/// Any shape and strides, counted in elements from the first of `x`. Reaching outside the array
/// that `x` is a view of is an error.
Array as_strided(const Array& x, const Shape& shape, const Dims& strides);

/// Whether some element belongs to both, so that a write to one can show in the other.
bool shares_memory(const Array& a, const Array& b);
/// Whether the stretches of memory that they span overlap, which is quicker to tell.
bool may_share_memory(const Array& a, const Array& b);

/// The bytes of `x` read as another dtype. If the widths differ, the last extent changes to suit.
/// Unlike NumPy's `view`, this is a new array, which does not write through.
Array bitcast(const Array& x, DType dtype);

}  // namespace strida
