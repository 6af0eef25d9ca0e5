// The inverse trigonometric and hyperbolic functions of complex numbers. Each is worked out in the
// first quadrant, and takes its signs from the argument, which picks the side of a branch cut.

#include <cmath>
#include <numbers>

#include "array/complex_parts.hpp"

namespace strida {
namespace {

/// What asin, acos and acosh share.
struct Arc {
  Array adjacent;  ///< The real part of asin(z) is atan2(real(z), adjacent).
  Array height;    ///< The size of its imaginary part.
};

// Kahan's formulas, from the roots of 1 - z and 1 + z. Far out, the 1 no longer counts.
Arc arc_of(const Parts& z) {
  constexpr double shrink = 0.25;  // keeps the modulus finite
  const Array x = abs(z.real);
  const Array y = abs(z.imag);
  const Parts left = sqrt(Parts{1 - x, y});
  const Parts right = sqrt(Parts{1 + x, y});
  const double far = 1 / epsilon_of(x.dtype());
  const Array is_far = (x > far) | (y > far);

  const Array adjacent = where(is_far, y, left.real * right.real + left.imag * right.imag);
  const Array height = asinh(where(is_far, hypot(x * shrink, y * shrink),
                                   left.real * right.imag + left.imag * right.real));
  return {where(x == 0, 1, adjacent), where(is_far, height - std::log(shrink), height)};
}

/// log(|1 + z| / |1 - z|), for z = x + iy with x >= 0.
Array log_of_distance_ratio(const Array& x, const Array& y) {
  const double epsilon = epsilon_of(x.dtype());
  const Array near = hypot(1 - x, y);
  const Array difference = x / (hypot(1 + x, y) * 0.25 + near * 0.25);
  // Next to the pole the quotient would overflow, so a factor is taken out of it.
  const Array is_at_pole = near < epsilon * epsilon;
  const Array result = log1p(difference / where(is_at_pole, near * (1 / epsilon), near));
  return where(is_at_pole, result - std::log(epsilon), result);
}

}  // namespace

Parts asin(const Parts& z) {
  const auto [adjacent, height] = arc_of(z);
  return {atan2(z.real, adjacent), copysign(height, z.imag)};
}

Parts acos(const Parts& z) {
  const auto [adjacent, height] = arc_of(z);
  return {atan2(adjacent, z.real), -copysign(height, z.imag)};
}

Parts acosh(const Parts& z) {
  const auto [adjacent, height] = arc_of(z);
  return {height, copysign(atan2(adjacent, z.real), z.imag)};
}

Parts atanh(const Parts& z) {
  const Array x = abs(z.real);
  const Array y = abs(z.imag);
  const Array twice_real = where(has_infinity(z) | (x == 0), 0, log_of_distance_ratio(x, y));
  const Array height = y + y;
  const Array twice_imaginary =
      where(isinf(height), std::numbers::pi, atan2(height, (1 - x) * (1 + x) - square(y)));
  return {copysign(twice_real * 0.5, z.real), copysign(twice_imaginary * 0.5, z.imag)};
}

}  // namespace strida
