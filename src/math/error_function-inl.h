// The error function, its complement and its inverse.

namespace strida::math::STRIDA_LANES {

template <Floats V>
V erf(V x) {
  const V size = min(abs(x), erf_saturation<Number<V>>);
  const V decay = opaque(fma(size, polynomial(size, erf_series<Number<V>>), size));
  return propagate_nan(x, copysign(minus_one(split_exp(-decay)), x));
}

template <Floats V>
V erfc(V x) {
  const V size = min(abs(x), erfc_underflow<Number<V>>);
  const V place = opaque(divide(size, size + erfc_midpoint<Number<V>>));
  const V excess = opaque(place * polynomial(opaque(place - 0.5), erfc_series<Number<V>>));
  const V gaussian = opaque(exp(exact_product(-size, size)));
  const V tail = divide(opaque(fma(gaussian, excess, gaussian)), opaque(fma(size, 2, 1)));
  return propagate_nan(x, select(signbit(x), 2 - tail, tail));
}

/// erfinv(x) / x, given 1 - x^2. It is smooth in the logarithm of that, as Giles observed.
template <Floats V>
V erfinv_ratio(V one_minus_square) {
  using T = Number<V>;
  const V depth = opaque(-log(one_minus_square));
  V ratio = polynomial(opaque(depth - erfinv_tail_start<T> / 2), erfinv_series<T>);
  const auto in_the_tail = [&] {
    ratio = polynomial(opaque(sqrt(depth) - erfinv_tail_center<T>), erfinv_tail_series<T>);
  };
  rarely(depth > erfinv_tail_start<T>, in_the_tail, ratio);
  return ratio;
}

template <Floats V>
V erfinv(V x) {
  const V inside = x * erfinv_ratio(opaque(1 - x) * opaque(1 + x));
  const V outside = select(is_beyond(x, 1), not_a_number<V>, copysign(V(infinity<V>), x));
  return select(magnitude_bits(x) < pattern<V>(1), inside, outside);
}

}  // namespace strida::math::STRIDA_LANES
