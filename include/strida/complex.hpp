#pragma once

#include "strida/array.hpp"

namespace strida {

/// Views of a complex array's parts, which write through. Of any other array: itself, and zeros.
Array real(const Array& x);
Array imag(const Array& x);

/// The complex conjugate; a copy of a real array.
Array conj(const Array& x);

struct AngleOptions {
  bool deg = false;  ///< In degrees, not radians.
};
/// The angle from the positive real axis, between -pi and pi.
Array angle(const Array& x, const AngleOptions& options = {});

/// The complex numbers with these real parts, which broadcast together.
Array complex(const Array& real_part, const Array& imaginary_part);

}  // namespace strida
