// The hyperbolic functions and their inverses.

namespace strida::math::STRIDA_LANES {

/// exp(x) / 2, which is finite a little further than exp(x).
template <Floats V>
V half_exp(V x, Exponential<V> parts) {
  return assemble_exp(x, 1 + parts.excess, parts.exponent - 1);
}

template <Floats V>
V cosh(V x) {
  const V half = half_exp(abs(x), split_exp(abs(x)));
  return half + divide(V(0.25), half);
}

template <Floats V>
V sinh(V x) {
  const Exponential<V> parts = split_exp(abs(x));
  const V growth = minus_one(parts);
  V result = 0.5 * (growth + divide(growth, growth + 1));
  const auto huge = [&] { result = half_exp(abs(x), parts); };
  rarely(is_beyond(x, ordinary_exp_limit<V>), huge, result);
  return copysign(result, x);
}

template <Floats V>
V tanh(V x) {
  constexpr double saturated = 20;  // tanh rounds to 1 from here, even in float64.
  const V growth = minus_one(split_exp(2 * min(abs(x), saturated)));
  return propagate_nan(x, copysign(divide(growth, growth + 2), x));
}

/// log1p(excess), or log(2 x) where x is so large that they agree and `excess` may have overflowed.
template <Floats V>
V log1p_or_log_of_twice(V excess, V x) {
  const auto is_huge = is_beyond(x, two_to_the(Limits<V>::digits));
  return log1p(select(is_huge, x, excess)) + select(is_huge, V(std::numbers::ln2), 0);
}

template <Floats V>
V asinh(V x) {
  const V excess = abs(x) + divide(x * x, 1 + sqrt(fma(x, x, 1)));
  return copysign(log1p_or_log_of_twice(excess, abs(x)), x);
}

template <Floats V>
V acosh(V x) {
  const V above_one = opaque(x - 1);
  const V excess = above_one + sqrt(fma(above_one, above_one, 2 * above_one));
  return select(x < 1, not_a_number<V>, log1p_or_log_of_twice(excess, x));
}

template <Floats V>
V atanh(V x) {
  return copysign(0.5 * log1p(divide(2 * abs(x), 1 - abs(x))), x);
}

}  // namespace strida::math::STRIDA_LANES
