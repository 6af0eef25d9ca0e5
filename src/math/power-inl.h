// Powers, roots, and the length of a hypotenuse.

namespace strida::math::STRIDA_LANES {

/// A negative exponent gives the truncated result: 1, -1 or 0.
template <Integers V>
V pow(V base, V exponent) {
  V result = 1;
  if constexpr (Limits<V>::is_signed) {
    result = select((exponent < 0) & (abs(base) != 1), 0, result);
    exponent = select(exponent < 0, exponent & 1, exponent);
  }
  const auto take_lowest_bit = [&] {
    result = select((exponent & 1) == 0, result, result * base);
    base = base * base;
    exponent = exponent >> 1;
  };
  repeat_while([&] { return exponent != 0; }, take_lowest_bit, result, base, exponent);
  return result;
}

/// C's special cases, given `magnitude` = |base|^exponent for a finite nonzero base.
template <Floats V>
V unusual_pow(V base, V exponent, V magnitude) {
  const auto is_extreme = is_zero(base) | isinf(base);
  const V extreme = select(is_zero(base) ^ signbit(exponent), V(0), infinity<V>);
  const auto is_whole = floor(exponent) == exponent;
  const auto is_odd = is_whole & (floor(exponent * 0.5) != exponent * 0.5);

  V result = select(signbit(base) & !is_whole, not_a_number<V>, magnitude);
  result = select(is_extreme, extreme, result);
  result = propagate_nan(base, exponent, select(is_odd, copysign(result, base), result));
  return select(is_zero(exponent) | (bits_of(base) == pattern<V>(1)), 1, result);
}

template <Floats V>
V pow(V base, V exponent) {
  // From here on a power of anything but 1 is 0 or infinite, and products stay finite.
  constexpr double huge = two_to_the(2 * Limits<V>::digits);
  V result = exp(precise_log(abs(base)) * clamp(exponent, -huge, huge));
  const auto unusual = [&] { result = unusual_pow(base, exponent, result); };
  rarely(is_not_positive_normal(base) | isnan(exponent), unusual, result);
  return result;
}

template <Floats V>
V rsqrt(V x) {
  return reciprocal(sqrt(x));
}

/// For `x` from 1/2 to 4. Newton's method needs no division for the reciprocal of the root.
template <Floats V>
V moderate_cbrt(V x) {
  constexpr double third = 1.0 / 3;
  V inverse = polynomial(x, inverse_cbrt_estimate<Number<V>>);
  for (int step = 0; step < by_precision<Number<V>>(1, 2); ++step) {
    inverse = fma(inverse * third, fma(-x * inverse, inverse * inverse, 1), inverse);
  }
  const V root = opaque(x * inverse * inverse);
  return opaque(fma(residual(x, opaque(root * root), root), inverse * inverse * third, root));
}

template <Floats V>
V cbrt(V x) {
  const Scientific<V> parts = to_scientific(reinterpret<V>(magnitude_bits(x)));
  const V exponent = convert<Number<V>>(convert<int32_t>(parts.exponent));
  const Signed<V> thirds = round_product(exponent, 1.0 / 3).as_integer;
  const Signed<V> left_over = parts.exponent - (thirds + thirds + thirds);
  const V root = moderate_cbrt(opaque(parts.significand * power_of_two<V>(left_over)));
  return select(isfinite(x) & !is_zero(x), flip_sign(root * power_of_two<V>(thirds), x), x);
}

template <Floats V>
V hypot(V a, V b) {
  // Past `extreme` either way, a square needs `shift` to stay a normal float.
  constexpr double extreme = two_to_the(exponent_bias<V> * 2 / 5);
  constexpr double shift = two_to_the(exponent_bias<V> * 5 / 7);
  const V larger = max(abs(a), abs(b));
  const auto is_huge = larger > extreme;
  const auto is_tiny = larger < 1 / extreme;
  const V factor = select(is_huge, 1 / shift, select(is_tiny, V(shift), 1));
  const V inverse = select(is_huge, shift, select(is_tiny, V(1 / shift), 1));
  const V x = opaque(a * factor);
  const V y = opaque(b * factor);
  return select(isinf(a) | isinf(b), infinity<V>, sqrt(fma(x, x, y * y)) * inverse);
}

}  // namespace strida::math::STRIDA_LANES
