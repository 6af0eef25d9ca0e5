// Products, quotients and roots of complex numbers.

#include <cmath>

#include "array/complex_parts.hpp"
#include "strida/creation.hpp"

namespace strida {
namespace {

/// `a` or `b` in the dtype of `model`, where `where` would give the default float.
Array choose(const Array& condition, double a, double b, const Array& model) {
  return where(condition, full({}, a, {model.dtype(), model.device()}), b);
}

}  // namespace

Parts operator*(const Parts& a, const Parts& b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

// Smith's method, which never squares the divisor. Both numbers are first turned by a right angle
// if that makes the divisor's real part its larger, and scaled away from the ends of the range.
Parts operator/(const Parts& a, const Parts& b) {
  const double epsilon = epsilon_of(b.real.dtype());
  const Array width = abs(b.real);
  const Array height = abs(b.imag);
  const Array is_steep = width < height;
  const Array size = where(is_steep, height, width);
  const Array scale = where(size > 1, 0.5, choose(size < epsilon, 1 / epsilon, 1, size));
  const auto prepare = [&](const Parts& z) {
    return Parts{where(is_steep, z.imag, z.real) * scale, where(is_steep, -z.real, z.imag) * scale};
  };
  const auto [x, y] = prepare(a);
  const auto [major, minor] = prepare(b);
  const Array slope = where(minor == 0, 0, minor / major);
  const Array divisor = major + minor * slope;
  return {(x + y * slope) / divisor, (y - x * slope) / divisor};
}

Parts reciprocal(const Parts& z) {
  const CreateOptions like_z{z.real.dtype(), z.real.device()};
  return Parts{ones({}, like_z), zeros({}, like_z)} / z;
}

Parts square(const Parts& z) {
  const auto& [x, y] = z;
  return {(x - y) * (x + y), x * y * 2};
}

// Kahan's formula: the larger part of the root is a sum, and the smaller follows by a division.
Parts sqrt(const Parts& z) {
  const auto& [x, y] = z;
  const Array width = abs(x);
  const Array height = abs(y);
  const Array root_of_scale = choose(width + height <= 1, 1 / epsilon_of(x.dtype()), 0.5, x);
  const Array scale = square(root_of_scale);
  const Array scaled_width = width * scale;
  const Array root = sqrt((scaled_width + hypot(scaled_width, height * scale)) * 0.5);

  const Array is_upright = isinf(y);
  const Array larger = where(is_upright, height, root / root_of_scale);
  const Array smaller = where(is_upright | (larger == 0), larger, height / (larger + larger));
  const Array is_left = x < 0;
  return {where(is_left, smaller, larger), copysign(where(is_left, larger, smaller), y)};
}

Parts sign(const Parts& z) {
  const Array size = maximum(abs(z.real), abs(z.imag));
  const auto shrink = [&](const Array& part) {
    return where(isinf(part), sign(part), part / size);
  };
  const Array x = shrink(z.real);
  const Array y = shrink(z.imag);
  const Array length = sqrt(square(x) + square(y));
  const Array is_zero = size == 0;
  return {where(is_zero, 0, x / length), where(is_zero, 0, y / length)};
}

Parts integer_power(const Parts& z, int exponent) {
  if (exponent < 0) return reciprocal(integer_power(z, -exponent));
  if (exponent == 0) return {ones_like(z.real), zeros_like(z.imag)};
  if (exponent == 1) return z;
  const Parts even = square(integer_power(z, exponent / 2));
  return exponent % 2 == 0 ? even : even * z;
}

}  // namespace strida
