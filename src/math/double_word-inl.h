// Numbers held as the sum of two floats, for nearly twice the digits.

namespace strida::math::STRIDA_LANES {

template <Floats V>
struct DoubleWord {
  V high;
  V low;
};

/// For |larger| >= |smaller|, or `larger` zero.
template <Floats V>
DoubleWord<V> exact_sum(V larger, V smaller) {
  const V sum = opaque(larger + smaller);
  return {sum, opaque(smaller - opaque(sum - larger))};
}

/// Two floats of half the digits each, so that their products are exact.
template <Floats V>
DoubleWord<V> split_digits(V x) {
  constexpr int unit = 1 << (Limits<V>::digits + 1) / 2;
  const V high = reinterpret<V>((bits_of(x) + unit / 2) & -unit);
  return {high, opaque(x - high)};
}

template <Floats V>
DoubleWord<V> exact_product(V a, V b) {
  const V product = opaque(a * b);
  if (has_fused_multiply_add()) return {product, fma(a, b, -product)};
  const DoubleWord<V> left = split_digits(a);
  const DoubleWord<V> right = split_digits(b);
  V error = opaque(fma(left.high, right.high, -product));
  error = opaque(fma(left.high, right.low, error));
  error = opaque(fma(left.low, right.high, error));
  return {product, opaque(fma(left.low, right.low, error))};
}

/// x - a * b with one rounding, for a product that is zero or within a factor of two of `x`.
template <Floats V>
V residual(V x, V a, V b) {
  if (has_fused_multiply_add()) return fma(-a, b, x);
  const DoubleWord<V> product = exact_product(a, b);
  return opaque(opaque(x - product.high) - product.low);
}

/// The operands are ordered as for `exact_sum`.
template <Floats V>
DoubleWord<V> operator+(DoubleWord<V> larger, DoubleWord<V> smaller) {
  const DoubleWord<V> sum = exact_sum(larger.high, smaller.high);
  return {sum.high, opaque(sum.low + (larger.low + smaller.low))};
}

template <Floats V>
DoubleWord<V> operator*(DoubleWord<V> a, V b) {
  const DoubleWord<V> product = exact_product(a.high, b);
  return {product.high, opaque(fma(a.low, b, product.low))};
}

template <Floats V>
DoubleWord<V> operator*(DoubleWord<V> a, DoubleWord<V> b) {
  const DoubleWord<V> product = a * b.high;
  return {product.high, opaque(fma(a.high, b.low, product.low))};
}

template <Floats V>
DoubleWord<V> operator/(V a, DoubleWord<V> b) {
  const V inverse = opaque(1 / b.high);
  const V quotient = opaque(a * inverse);
  return {quotient, opaque(fma(-quotient, b.low, residual(a, quotient, b.high)) * inverse)};
}

}  // namespace strida::math::STRIDA_LANES
