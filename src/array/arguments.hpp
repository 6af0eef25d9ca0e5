#pragma once

#include <optional>
#include <string_view>

#include "array/handle.hpp"

// Checks that the array functions share. `function` is the name that the error gives.

namespace strida {

/// Counts a negative axis from the end.
int checked_axis(std::string_view function, int64_t axis, int rank);
/// In the order given, none twice; all of them when none are listed.
Dims checked_axes(std::string_view function, const Axes& axes, int rank);

void require_same_device(std::string_view function, const Array& a, const Array& b);
void require_real(std::string_view function, const Array& x);
void require_integer(std::string_view function, std::string_view what, const Array& x);

/// Refuses an array too large for the kernels that are not fused regions.
void require_kernel_size(std::string_view function, Device device, int64_t elements,
                         int element_bytes);

/// Refuses a shape that no array, and so no view, can have.
void require_valid_shape(std::string_view function, const Shape& shape);

Shape broadcast_pair(std::string_view function, const Shape& a, const Shape& b);
/// A view of `x` with this shape.
Array broadcast_checked(std::string_view function, const Array& x, const Shape& shape);

/// A number as an element of `dtype`, or as the real part of one. An integer that does not fit is
/// an error, as in NumPy 2.
Bits checked_bits(std::string_view function, Scalar value, DType dtype);

/// `value` in the dtype and on the device of `model`, to be stored in it.
Array storable_in(std::string_view function, const Array& model, const ArrayLike& value);

/// `x`, or a copy, dense from the start of its buffer.
Array dense(const Array& x);

/// The axes in order, but for `last`, which come at the end.
Dims order_ending_with(int rank, const Dims& last);

}  // namespace strida
