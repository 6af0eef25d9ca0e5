#pragma once

#include "strida/array.hpp"

namespace strida {

/// Views of a complex array's parts, which write through. Of any other array: itself, and zeros.
Array real(const Array& x);
Array imag(const Array& x);

/// The complex numbers with these real parts, which broadcast together.
Array complex(const Array& real_part, const Array& imaginary_part);

}  // namespace strida
