// The exponential.

namespace strida::math::STRIDA_LANES {

/// Up to this |x|, exp(x) and its half are normal floats.
template <Floats V>
inline constexpr double ordinary_exp_limit = (exponent_bias<V> - 3) * std::numbers::ln2;

/// (1 + excess) * 2^exponent
template <Floats V>
struct Exponential {
  V excess;
  Signed<V> exponent;
};

/// exp(x) - 1 - x, for |x| <= log(2) / 2.
template <Floats V>
V exp_curvature(V x) {
  return x * x * polynomial(x, exp_series<Number<V>>);
}

template <Floats V>
Exponential<V> split_exp(V x) {
  constexpr auto ln2 = ln2_pieces<Number<V>>;
  const Whole<V> doublings = round_product(x, std::numbers::log2e);
  const V rough = opaque(fma(doublings.as_float, -ln2[0], x));
  const V rest = opaque(fma(doublings.as_float, -ln2[1], rough));
  const V excess = fma(rest * rest, polynomial(rest, exp_series<Number<V>>), rest);
  return {opaque(excess), doublings.as_integer};
}

/// significand * 2^exponent, where both come from the exponential of `x`, which may be any float.
template <Floats V>
V assemble_exp(V x, V significand, Signed<V> exponent) {
  V result = reinterpret<V>(bits_of(significand) + (exponent << fraction_bits<V>));
  const auto at_the_ends = [&] {
    const V saturated = propagate_nan(x, select(signbit(x), V(0), infinity<V>));
    const auto saturates = is_beyond(x, 1.5 * ordinary_exp_limit<V>);
    // Scaling garbage could make subnormals, which are slow.
    result = select(saturates, saturated, scale(significand, select(saturates, 0, exponent)));
  };
  rarely(is_beyond(x, ordinary_exp_limit<V>), at_the_ends, result);
  return result;
}

template <Floats V>
V exp(V x) {
  const Exponential<V> parts = split_exp(x);
  return assemble_exp(x, 1 + parts.excess, parts.exponent);
}

template <Floats V>
V exp2(V x) {
  const Whole<V> doublings = round_product(x, 1);
  const V rest = opaque(opaque(x - doublings.as_float) * std::numbers::ln2);
  const V excess = opaque(rest + exp_curvature(rest));
  return assemble_exp(x * std::numbers::ln2, 1 + excess, doublings.as_integer);
}

/// Under one ULP off, so a result that a float can hold is exact.
template <Floats V>
V exp(DoubleWord<V> x) {
  constexpr auto ln2 = ln2_pieces<Number<V>>;
  const Whole<V> doublings = round_product(x.high, std::numbers::log2e);
  const DoubleWord<V> rest = exact_sum(opaque(fma(doublings.as_float, -ln2[0], x.high)),
                                       opaque(fma(doublings.as_float, -ln2[1], x.low)));
  const DoubleWord<V> line = exact_sum(V(1), rest.high);
  const V correction = opaque(exp_curvature(rest.high) + fma(rest.low, line.high, line.low));
  return assemble_exp(x.high, line.high + correction, doublings.as_integer);
}

/// exp(x) - 1, within `ordinary_exp_limit`.
template <Floats V>
V minus_one(Exponential<V> parts) {
  const V power = power_of_two<V>(parts.exponent);
  return opaque(fma(parts.excess, power, opaque(power - 1)));
}

template <Floats V>
V expm1(V x) {
  const Exponential<V> parts = split_exp(x);
  V result = copysign(minus_one(parts), x);
  const auto at_the_ends = [&] { result = assemble_exp(x, 1 + parts.excess, parts.exponent) - 1; };
  rarely(is_beyond(x, ordinary_exp_limit<V>), at_the_ends, result);
  return result;
}

}  // namespace strida::math::STRIDA_LANES
