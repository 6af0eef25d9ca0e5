// Arithmetic, comparisons, operations on bits, and casts. A bool is a byte, 0 or 1.

namespace strida::math::STRIDA_LANES {

// clang-format off
template <Numbers V> V positive(V x) { return x; }
template <Numbers V> V negative(V x) { return -x; }
template <Numbers V> V square(V x) { return x * x; }
template <Numbers V> V add(V a, V b) { return a + b; }
template <Numbers V> V subtract(V a, V b) { return a - b; }
template <Numbers V> V multiply(V a, V b) { return a * b; }
template <Floats V> V reciprocal(V x) { return divide(V(1), x); }

template <Integers V> V bitwise_invert(V x) { return ~x; }
template <Integers V> V bitwise_and(V a, V b) { return a & b; }
template <Integers V> V bitwise_or(V a, V b) { return a | b; }
template <Integers V> V bitwise_xor(V a, V b) { return a ^ b; }
template <Integers V> V logical_not(V x) { return x ^ 1; }
template <Integers V> V logical_and(V a, V b) { return a & b; }
template <Integers V> V logical_or(V a, V b) { return a | b; }
template <Integers V> V logical_xor(V a, V b) { return a ^ b; }
// clang-format on

/// `comparison`, made false where `a` or `b` is NaN.
template <Numbers V>
MaskOf<V> if_ordered(V a, V b, MaskOf<V> comparison) {
  if constexpr (Floats<V>) {
    if (!has_ieee_floats()) return comparison & !is_unordered(a, b);
  }
  return comparison;
}

// clang-format off
template <Numbers V> MaskOf<V> equal(V a, V b) { return if_ordered(a, b, a == b); }
template <Numbers V> MaskOf<V> not_equal(V a, V b) { return !equal(a, b); }
template <Numbers V> MaskOf<V> less(V a, V b) { return if_ordered(a, b, a < b); }
template <Numbers V> MaskOf<V> less_equal(V a, V b) { return if_ordered(a, b, a <= b); }
template <Numbers V> MaskOf<V> greater(V a, V b) { return less(b, a); }
template <Numbers V> MaskOf<V> greater_equal(V a, V b) { return less_equal(b, a); }
// clang-format on

/// `result`, or NaN where `a` or `b` is.
template <Numbers V>
V propagate_nan(V a, V b, V result) {
  if constexpr (Floats<V>) {
    return select(is_unordered(a, b), not_a_number<V>, result);
  } else {
    return result;
  }
}

template <Numbers V>
V propagate_nan(V x, V result) {
  return propagate_nan(x, x, result);
}

template <Numbers V>
V maximum(V a, V b) {
  return propagate_nan(a, b, max(a, b));
}

template <Numbers V>
V minimum(V a, V b) {
  return propagate_nan(a, b, min(a, b));
}

template <Numbers V>
V clamp(V x, Like<V> lowest, Like<V> highest) {
  return min(max(x, lowest), highest);
}

template <Integers V>
V sign(V x) {
  if constexpr (Limits<V>::is_signed) return clamp(x, -1, 1);
  return min(x, 1);
}

template <Floats V>
V sign(V x) {
  return propagate_nan(x, select(is_zero(x), 0, copysign(V(1), x)));
}

template <Integers V>
V bitwise_left_shift(V x, V count) {
  return select(as_unsigned(count) < width<V>, x << (count & (width<V> - 1)), 0);
}

template <Integers V>
V bitwise_right_shift(V x, V count) {
  const V shifted = x >> reinterpret<V>(min(as_unsigned(count), width<V> - 1));
  if constexpr (Limits<V>::is_signed) return shifted;
  return select(count < width<V>, shifted, 0);
}

/// The upper half of the full product of unsigned integers.
template <Integers V>
V multiply_high(V a, V b) {
  constexpr int half = width<V> / 2;
  constexpr Number<V> lower = Limits<V>::max() >> half;
  const V first = (a >> half) * (b & lower) + (((a & lower) * (b & lower)) >> half);
  const V second = (a & lower) * (b >> half) + (first & lower);
  return (a >> half) * (b >> half) + (first >> half) + (second >> half);
}

/// Truncates. What is out of range gives the nearest limit, and NaN gives 0.
template <std::integral To, Floats V>
LanesOf<To, V> saturate(V x) {
  using Range = std::numeric_limits<To>;
  if constexpr (Range::digits <= Limits<V>::digits) {
    return convert<To>(select(isnan(x), 0, clamp(x, Range::min(), Range::max())));
  } else {
    // No float equals the highest integer. It goes in as bits, which may widen where a mask cannot.
    const auto overflows = greater_equal(x, V(two_to_the(Range::digits)));
    const V in_range = select(isnan(x) | overflows, 0, max(x, Range::min()));
    return convert<To>(in_range) |
           (convert<To>(select(overflows, Signed<V>(-1), 0)) & Range::max());
  }
}

/// Gives a mask for bool.
template <Arithmetic To, Numbers V>
auto cast(V x) {
  if constexpr (std::same_as<To, bool>) {
    return !is_zero(x);
  } else if constexpr (Floats<V> && std::integral<To>) {
    return saturate<To>(x);
  } else {
    return convert<To>(x);
  }
}

}  // namespace strida::math::STRIDA_LANES
