// Exponentials, logarithms and hyperbolic functions of complex numbers.

#include <cmath>
#include <numbers>

#include "array/complex_parts.hpp"

namespace strida {
namespace {

/// Up to here `exp` is finite. Past it, its product with a sine or cosine may still be.
double largest_exponent(const Array& x) { return std::floor(std::log(largest_finite(x.dtype()))); }

/// The imaginary part, but 0 where it names no angle and the real part alone decides the result.
Array phase_of(const Parts& z) { return where(isinf(z.real) & !isfinite(z.imag), 0, z.imag); }

/// log |z| in the base whose logarithm is `real_log`, from |z| = larger * sqrt(1 + ratio ** 2).
Array log_of_modulus(const Parts& z, Array (*real_log)(const Array&), double log_of_base) {
  const Array width = abs(z.real);
  const Array height = abs(z.imag);
  const Array larger = maximum(width, height);
  const Array ratio = where(larger == 0, 0, minimum(width, height) / larger);
  return where(has_infinity(z), INFINITY,
               real_log(larger) + log1p(square(ratio)) * (0.5 / log_of_base));
}

Parts logarithm(const Parts& z, Array (*real_log)(const Array&), double log_of_base) {
  const Array angle = atan2(z.imag, z.real);
  return {log_of_modulus(z, real_log, log_of_base), log_of_base == 1 ? angle : angle / log_of_base};
}

/// `(first(x) * cos(y), second(x) * sin(y))`, where one function is sinh and the other cosh.
Parts hyperbolic_products(const Parts& z, bool sinh_is_first) {
  const Array is_huge = abs(z.real) > largest_exponent(z.real);
  const Array x = where(is_huge, z.real * 0.5, z.real);
  const Array even = cosh(x);
  const Array odd = sinh(x);
  const Array rest = where(is_huge, even + even, 1);
  const Array phase = phase_of(z);
  return {(sinh_is_first ? odd : even) * cos(phase) * rest,
          (sinh_is_first ? even : odd) * sin(phase) * rest};
}

/// A product with sinh(x), which is 0 at x = 0 even if the other factor is NaN.
Array vanishing_with(const Array& x, const Array& product) {
  return where((x == 0) & isnan(product), x, product);
}

}  // namespace

Parts exp(const Parts& z) {
  const auto& [x, y] = z;
  const Array is_huge = x > largest_exponent(x);
  const Array size = exp(where(is_huge, x * 0.5, x));
  const Array rest = where(is_huge, size, 1);
  const Array phase = phase_of(z);
  return {size * cos(phase) * rest, where(y == 0, y, size * sin(phase) * rest)};
}

Parts expm1(const Parts& z) {
  const auto& [x, y] = z;
  const Parts power = exp(z);
  const Array cosine_less_one = 0 - 2 * square(sin(y * 0.5));
  const Array near_zero = expm1(x) * (cosine_less_one + 1) + cosine_less_one;
  return {where(abs(x) < 1, near_zero, power.real - 1), power.imag};
}

Parts log(const Parts& z) { return logarithm(z, log, 1); }
Parts log2(const Parts& z) { return logarithm(z, log2, std::numbers::ln2); }
Parts log10(const Parts& z) { return logarithm(z, log10, std::numbers::ln10); }

Parts log1p(const Parts& z) {
  const auto& [x, y] = z;
  const Parts direct = log(Parts{x + 1, y});
  const Array near_zero = log1p(x * (x + 2) + square(y)) * 0.5;
  return {where(maximum(abs(x), abs(y)) < 0.5, near_zero, direct.real), direct.imag};
}

Parts pow(const Parts& base, const Parts& exponent) {
  const Parts power = exp(exponent * log(base));
  const Array is_zeroth = (exponent.real == 0) & (exponent.imag == 0);
  return {where(is_zeroth, 1, power.real), where(is_zeroth, 0, power.imag)};
}

Parts sinh(const Parts& z) {
  const auto& [x, y] = z;
  const Parts products = hyperbolic_products(z, true);
  return {vanishing_with(x, products.real), where(y == 0, y, products.imag)};
}

Parts cosh(const Parts& z) {
  const auto& [x, y] = z;
  const Parts products = hyperbolic_products(z, false);
  return {products.real, where(y == 0, y * copysign(1, x), vanishing_with(x, products.imag))};
}

// Kahan's formula, which does not cancel near the poles.
Parts tanh(const Parts& z) {
  const auto& [x, y] = z;
  const Array tangent = tan(phase_of(z));
  const Array secant_squared = 1 + square(tangent);
  const Array odd = sinh(x);
  const Array odd_squared = square(odd);
  const Array divisor = 1 + secant_squared * odd_squared;

  const Array is_saturated = odd_squared > 2 / epsilon_of(x.dtype());
  const Array one_or_nan = copysign(sign(secant_squared), x);
  const Array real_part =
      where(is_saturated, one_or_nan, secant_squared * sqrt(1 + odd_squared) * odd / divisor);
  const Array imaginary_part =
      where(is_saturated, tangent / secant_squared / odd / odd, tangent / divisor);
  // At an infinite x, C signs the zero as sin(2y), and the standard as y.
  return {where(x == 0, x, real_part), where((y == 0) | isinf(x), copysign(0, y), imaginary_part)};
}

}  // namespace strida
