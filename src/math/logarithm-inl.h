// Logarithms.

namespace strida::math::STRIDA_LANES {

/// (1 + excess) * 2^exponent, with 1 + excess between sqrt(1/2) and sqrt(2).
template <Floats V>
struct NearOne {
  V excess;
  V exponent;
};

/// Where log(x) is not finite, the exponent is that logarithm, and sums carry it to the result.
template <Floats V>
NearOne<V> split_near_one(V x) {
  constexpr double integer_unit = two_to_the(fraction_bits<V>);  // Its last bit is worth 1.
  V bias = integer_unit + exponent_bias<V>;
  const auto unusual = [&] {
    bias = select(isinf(x), -infinity<V>, bias + subnormal_shift<V>);
    bias = select(signbit(x) | isnan(x), not_a_number<V>, bias);
    bias = select(is_zero(x), infinity<V>, bias);
    x = normalize_subnormal(x);
  };
  rarely(is_not_positive_normal(x), unusual, x, bias);

  constexpr auto lowest = pattern<V>(std::numbers::sqrt2 / 2);
  constexpr auto fraction_mask = pattern<V>(Limits<V>::min()) - 1;
  const Unsigned<V> shifted = as_unsigned(x) + (pattern<V>(1) - lowest);
  const V significand = reinterpret<V>((shifted & fraction_mask) + lowest);
  const V biased = reinterpret<V>((shifted >> fraction_bits<V>) | pattern<V>(integer_unit));
  return {opaque(significand - 1), opaque(biased - bias)};
}

/// log(1 + x) for the excess of a `NearOne`.
template <Floats V>
V log_near_one(V x) {
  // With s = x / (2 + x) it is 2 s + s^3 P(s^2), and 2 s = x - s x keeps the first term exact.
  const V s = x / (2 + x);
  const V square = s * s;
  return opaque(fma(s, fma(square, polynomial(square, log_series<Number<V>>), -x), x));
}

/// exponent * unit + rest
template <Floats V>
V add_multiple(V exponent, const std::array<Number<V>, 2>& unit, V rest) {
  return fma(exponent, unit[0], opaque(fma(exponent, unit[1], rest)));
}

template <Floats V>
V log(V x) {
  const NearOne<V> parts = split_near_one(x);
  return add_multiple(parts.exponent, ln2_pieces<Number<V>>, log_near_one(parts.excess));
}

template <Floats V>
V log2(V x) {
  const NearOne<V> parts = split_near_one(x);
  return fma(log_near_one(parts.excess), std::numbers::log2e, parts.exponent);
}

template <Floats V>
V log10(V x) {
  const NearOne<V> parts = split_near_one(x);
  const V rest = log_near_one(parts.excess) * std::numbers::log10e;
  return add_multiple(parts.exponent, log10_of_2_pieces<Number<V>>, rest);
}

template <Floats V>
V log1p(V x) {
  const DoubleWord<V> sum = exact_sum(V(1), x);  // Inexact only where the low word is negligible.
  const V correction = sum.low / sum.high;
  return copysign(opaque(log(sum.high)) + select(isfinite(correction), correction, 0), x);
}

/// With about ten more bits than a float has, for a positive finite `x`.
template <Floats V>
DoubleWord<V> precise_log(V x) {
  constexpr auto ln2 = ln2_pieces<Number<V>>;
  constexpr auto two_thirds = two_thirds_pieces<Number<V>>;
  const NearOne<V> parts = split_near_one(x);
  const DoubleWord<V> s = parts.excess / exact_sum(V(2), parts.excess);
  const DoubleWord<V> square = s * s;
  const V series = polynomial(square.high, precise_log_series<Number<V>>);
  const DoubleWord<V> cubic_factor =
      exact_sum(V(two_thirds[0]), opaque(fma(square.high, series, two_thirds[1])));
  const DoubleWord<V> doublings{opaque(parts.exponent * ln2[0]), parts.exponent * ln2[1]};
  return doublings + DoubleWord<V>{opaque(2 * s.high), 2 * s.low} + square * s * cubic_factor;
}

template <Floats V>
V logaddexp(V a, V b) {
  const V gap = select(equal(a, b), 0, abs(a - b));  // inf - inf would be NaN.
  return max(a, b) + log1p(exp(-gap));
}

}  // namespace strida::math::STRIDA_LANES
