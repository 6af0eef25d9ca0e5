#pragma once

#include "array/map.hpp"
#include "strida/complex.hpp"
#include "strida/elementwise.hpp"

// The complex functions, as formulas of real arrays that fuse into one kernel. Their errors are a
// few units in the last place of the result's larger part.

namespace strida {

/// Complex numbers as two real arrays of one dtype, which broadcast together.
struct Parts {
  Array real, imag;
};

inline Parts parts_of(const Array& z) { return {real(z), imag(z)}; }
/// As `complex`, but with the axes in memory in the order that the parts have them.
Array assemble(const Parts& z);

/// Whether the elements lie in one run of memory, which can then be read as real numbers. The parts
/// of a pending array are best left apart.
bool is_stored_run(const Array& z);

/// `function` of a real array, or of each part of a complex one.
template <class Function>
Array on_each_part(const Array& x, const Function& function) {
  return is_complex(x.dtype()) ? assemble({function(real(x)), function(imag(x))}) : function(x);
}

inline Array has_infinity(const Parts& z) { return isinf(z.real) | isinf(z.imag); }
inline Parts swapped(const Parts& z) { return {z.imag, z.real}; }
inline Parts times_i(const Parts& z) { return {-z.imag, z.real}; }

// complex_algebraic.cpp
Parts operator*(const Parts& a, const Parts& b);
Parts operator/(const Parts& a, const Parts& b);
Parts reciprocal(const Parts& z);
Parts square(const Parts& z);
Parts sqrt(const Parts& z);
Parts sign(const Parts& z);
Parts integer_power(const Parts& z, int exponent);

// complex_exponential.cpp
Parts exp(const Parts& z);
Parts expm1(const Parts& z);
Parts log(const Parts& z);
Parts log2(const Parts& z);
Parts log10(const Parts& z);
Parts log1p(const Parts& z);
Parts pow(const Parts& base, const Parts& exponent);
Parts sinh(const Parts& z);
Parts cosh(const Parts& z);
Parts tanh(const Parts& z);

// complex_inverse.cpp
Parts asin(const Parts& z);
Parts acos(const Parts& z);
Parts acosh(const Parts& z);
Parts atanh(const Parts& z);

// An odd function that is real on the real axis turns into its hyperbolic twin, and back, when the
// parts are swapped before and after.
inline Parts sin(const Parts& z) { return swapped(sinh(swapped(z))); }
inline Parts tan(const Parts& z) { return swapped(tanh(swapped(z))); }
inline Parts asinh(const Parts& z) { return swapped(asin(swapped(z))); }
inline Parts atan(const Parts& z) { return swapped(atanh(swapped(z))); }
inline Parts cos(const Parts& z) { return cosh(times_i(z)); }

}  // namespace strida
