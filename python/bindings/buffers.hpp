#pragma once

#include <optional>

#include "convert.hpp"
#include "strida/sharing.hpp"

// Host memory, as Python's buffer protocol and NumPy describe it.

namespace strida::python {

nb::module_ numpy();

/// NumPy's dtype. Imports ml_dtypes for those that NumPy lacks.
nb::object numpy_dtype(DType dtype);

/// Whether NumPy has the dtype without ml_dtypes.
constexpr bool is_in_numpy(DType dtype) { return !is_narrow_float(dtype) || dtype == float16; }

/// The memory of a buffer or a NumPy array. None unless it holds aligned elements of one of our
/// dtypes, in this machine's byte order.
std::optional<SharedMemory> memory_of(nb::handle object);

/// A NumPy copy.
nb::object to_numpy(const Array& x);

/// A NumPy array that has the memory of `x`, which is on the CPU, on loan.
nb::object share_with_numpy(const Array& x);

}  // namespace strida::python
