#pragma once

#include <span>
#include <string>
#include <vector>

#include "strida/dtype.hpp"

namespace strida::io {

/// The elements in one notation and padded to one width, as NumPy shows them inside an array.
std::vector<std::string> aligned_text(std::span<const Scalar> elements, DType dtype);

/// One element as NumPy's `str` shows it outside an array.
std::string scalar_text(Scalar element, DType dtype);

}  // namespace strida::io
