// The parts of a float, its classes, and polynomials.

namespace strida::math::STRIDA_LANES {

// A plain number on the left of an operator.
// clang-format off
template <Numbers V> V operator+(Arithmetic auto a, V b) { return V(a) + b; }
template <Numbers V> V operator-(Arithmetic auto a, V b) { return V(a) - b; }
template <Numbers V> V operator*(Arithmetic auto a, V b) { return V(a) * b; }
template <Numbers V> V operator/(Arithmetic auto a, V b) { return V(a) / b; }
// clang-format on

template <Numbers V>
Signed<V> bits_of(V x) {
  return reinterpret<Signed<V>>(x);
}

template <Numbers V>
Unsigned<V> as_unsigned(V x) {
  return reinterpret<Unsigned<V>>(x);
}

/// Ordered as |x| is, with NaN above infinity.
template <Floats V>
Signed<V> magnitude_bits(V x) {
  return bits_of(x) & Limits<Signed<V>>::max();
}

template <Floats V>
Signed<V> sign_bit_of(V x) {
  return bits_of(x) & Limits<Signed<V>>::min();
}

/// |x| > limit, or x is NaN.
template <Floats V>
MaskOf<V> is_beyond(V x, double limit) {
  return magnitude_bits(x) > pattern<V>(limit);
}

template <Floats V>
MaskOf<V> isnan(V x) {
  return is_unordered(x, x);
}

template <Floats V>
MaskOf<V> isinf(V x) {
  return magnitude_bits(x) == pattern<V>(infinity<V>);
}

template <Floats V>
MaskOf<V> isfinite(V x) {
  return magnitude_bits(x) < pattern<V>(infinity<V>);
}

template <Floats V>
MaskOf<V> signbit(V x) {
  return bits_of(x) < 0;
}

template <Numbers V>
MaskOf<V> is_zero(V x) {
  if constexpr (Floats<V>) {
    return magnitude_bits(x) == 0;
  } else {
    return x == 0;
  }
}

/// Negative, zero, subnormal, infinite or NaN.
template <Floats V>
MaskOf<V> is_not_positive_normal(V x) {
  constexpr auto smallest = pattern<V>(Limits<V>::min());
  return bits_of(x) + smallest < 2 * smallest;  // Infinity and NaN wrap round.
}

template <Floats V>
V copysign(V magnitude, V sign) {
  return reinterpret<V>(magnitude_bits(magnitude) | sign_bit_of(sign));
}

/// `x`, negated where `sign` has its sign bit set.
template <Floats V>
V flip_sign(V x, V sign) {
  return reinterpret<V>(bits_of(x) ^ sign_bit_of(sign));
}

template <Floats V>
V nextafter(V from, V to) {
  const Signed<V> size = magnitude_bits(from);
  const auto grows = (magnitude_bits(to) > size) & !signbit(flip_sign(from, to));
  const V next = reinterpret<V>(bits_of(from) + select(grows, Signed<V>(1), -1));
  const V moved = select(size == 0, reinterpret<V>(sign_bit_of(to) | 1), next);
  const auto arrived = (bits_of(from) == bits_of(to)) | ((size | magnitude_bits(to)) == 0);
  return select(is_unordered(from, to), not_a_number<V>, select(arrived, to, moved));
}

/// For the exponent of a normal float.
template <Floats V>
V power_of_two(Signed<V> exponent) {
  return reinterpret<V>((exponent + exponent_bias<V>) << fraction_bits<V>);
}

/// x * 2^exponent, for up to twice the exponent of a normal float.
template <Floats V>
V scale(V x, Signed<V> exponent) {
  const Signed<V> half = exponent >> 1;
  return opaque(x * power_of_two<V>(half)) * power_of_two<V>(exponent - half);
}

/// A positive subnormal times 2^subnormal_shift, which is normal. No device flushes it.
template <Floats V>
V normalize_subnormal(V x) {
  return convert<Number<V>>(bits_of(x));
}
template <Floats V>
inline constexpr int subnormal_shift = exponent_bias<V> + fraction_bits<V> - 1;

template <Floats V>
struct Whole {
  V as_float;
  Signed<V> as_integer;
};

/// The whole number nearest to x * factor, if that is below 2^(fraction_bits - 1).
template <Floats V>
Whole<V> round_product(V x, double factor) {
  constexpr double shift = 1.5 * two_to_the(fraction_bits<V>);  // Leaves no bit for a fraction.
  const V shifted = opaque(fma(x, factor, shift));
  return {opaque(shifted - shift), bits_of(shifted) - pattern<V>(shift)};
}

/// Takes the terms from `first` on in pairs, which halves the chain of dependent operations.
template <size_t first = 0, Floats V, size_t count>
V polynomial(V x, const std::array<Number<V>, count>& coefficients) {
  if constexpr (first + 1 == count) {
    return coefficients[first];
  } else if constexpr (first + 3 >= count) {
    return fma(polynomial<first + 1>(x, coefficients), x, coefficients[first]);
  } else {
    const V pair = fma(x, coefficients[first + 1], coefficients[first]);
    return fma(polynomial<first + 2>(x, coefficients), x * x, pair);
  }
}

/// x + x^3 P(x^2)
template <Floats V, size_t count>
V odd_polynomial(V x, const std::array<Number<V>, count>& coefficients) {
  const V square = x * x;
  return fma(x * square, polynomial(square, coefficients), x);
}

}  // namespace strida::math::STRIDA_LANES
