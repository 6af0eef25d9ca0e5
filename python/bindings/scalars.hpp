#pragma once

#include "convert.hpp"

// NumPy has immutable scalars beside its 0-d arrays. Here both are 0-d arrays, and they differ in
// one way: an in-place operator leaves a scalar as it was, and gives a new array.

namespace strida::python {

using ArrayObject = nb::typed<nb::object, Array>;

/// `to_object` for the functions that in NumPy never give a scalar: creation and views.
ArrayObject to_mutable_object(Array array);

/// Whether one of our arrays is 0-d, and neither shared nor from `to_mutable_object`.
bool is_scalar(nb::handle array);

}  // namespace strida::python
