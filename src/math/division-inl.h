// Division that rounds down, and its remainder, as in NumPy.

namespace strida::math::STRIDA_LANES {

template <Numbers V>
struct Division {
  V quotient;
  V remainder;
};

template <Integers V>
Division<V> divide_down(V a, V b) {
  if constexpr (Limits<V>::is_signed) {
    const auto may_trap = (b == 0) | (b == -1);
    const V divisor = select(may_trap, 1, b);
    const V quotient = a / divisor;
    const V rest = a - quotient * divisor;
    const auto rounded_up = (rest != 0) & ((rest ^ b) < 0);
    return {select(may_trap, -a & b, select(rounded_up, quotient - 1, quotient)),
            select(rounded_up, rest + b, rest)};
  } else {
    const V divisor = max(b, 1);
    const V quotient = a / divisor;
    return {select(b == 0, 0, quotient), a - quotient * divisor};
  }
}

/// significand * 2^exponent, with the significand in [1, 2).
template <Floats V>
struct Scientific {
  V significand;
  Signed<V> exponent;
};

/// Of a positive finite float.
template <Floats V>
Scientific<V> to_scientific(V x) {
  constexpr auto smallest_normal = pattern<V>(Limits<V>::min());
  Signed<V> bias = exponent_bias<V>;
  const auto normalize = [&] {
    x = normalize_subnormal(x);
    bias = exponent_bias<V> + subnormal_shift<V>;
  };
  rarely(bits_of(x) < smallest_normal, normalize, x, bias);
  return {reinterpret<V>((bits_of(x) & (smallest_normal - 1)) | pattern<V>(1)),
          bits_of(as_unsigned(x) >> fraction_bits<V>) - bias};
}

/// The exact remainder of a / b, for finite a >= b > 0: long division, many bits a step.
template <Floats V>
V positive_remainder(V a, V b) {
  constexpr int bits_a_step = Limits<V>::digits - 5;  // A rough quotient is still off by under 1.
  const Scientific<V> dividend = to_scientific(a);
  const Scientific<V> divisor = to_scientific(b);
  V rest = dividend.significand;
  Signed<V> bits_left = dividend.exponent - divisor.exponent;
  const auto step = [&] {
    const Signed<V> bits = min(bits_left, bits_a_step);
    const V shifted = opaque(rest * power_of_two<V>(bits));
    rest = residual(shifted, round(shifted / divisor.significand), divisor.significand);
    bits_left = bits_left - bits;
  };
  step();
  repeat_while([&] { return bits_left > 0; }, step, rest, bits_left);
  return scale(select(rest < 0, rest + divisor.significand, rest), divisor.exponent);
}

/// The remainder with the sign of `a`, as in C.
template <Floats V>
V fmod(V a, V b) {
  const auto undefined = is_beyond(a, Limits<V>::max()) | is_zero(b) | isnan(b);
  const auto is_smaller = magnitude_bits(a) < magnitude_bits(b);
  const auto trivial = undefined | is_smaller;
  const V rest = positive_remainder(select(trivial, 1, abs(a)), select(trivial, 1, abs(b)));
  return select(undefined, not_a_number<V>, select(is_smaller, a, copysign(rest, a)));
}

template <Floats V>
Division<V> divide_down(V a, V b) {
  const V rest = fmod(a, b);
  const auto rounded_up = signbit(flip_sign(rest, b)) & !is_zero(rest);
  const V nearly_whole = divide(select(is_zero(b), a, a - rest), b) - select(rounded_up, V(1), 0);
  const V below = floor(opaque(nearly_whole));
  const V quotient = select(nearly_whole - below > 0.5, below + 1, below);
  return {copysign(quotient, flip_sign(a, b)), copysign(select(rounded_up, rest + b, rest), b)};
}

template <Integers V>
V floor_divide(V a, V b) {
  return divide_down(a, b).quotient;
}

/// With an infinity the Array API standard wants `floor(a / b)`, where NumPy gives NaN or -1.
template <Floats V>
V floor_divide(V a, V b) {
  const V rounded = divide_down(a, b).quotient;
  const V extreme = copysign(select(isinf(a), infinity<V>, V(0)), flip_sign(a, b));
  return select((isinf(a) & isfinite(b)) | (isfinite(a) & isinf(b)), extreme, rounded);
}

template <Numbers V>
V remainder(V a, V b) {
  return divide_down(a, b).remainder;
}

}  // namespace strida::math::STRIDA_LANES
