// Casts to and from the floats of 16 and 8 bits, which lanes hold as unsigned integers. A NaN keeps
// its sign, but perhaps not its payload.

namespace strida::math::STRIDA_LANES {

/// The code of the narrow float nearest to a magnitude that is not NaN, halves to even.
template <DType dtype, Floats V>
Signed<V> nearest_code(Signed<V> magnitude) {
  constexpr FloatFormat format = float_format(dtype);
  constexpr int dropped_bits = fraction_bits<V> - format.fraction_bits;
  constexpr Bits under_half = (Bits{1} << (dropped_bits - 1)) - 1;
  constexpr Bits bias_gap = static_cast<Bits>(exponent_bias<V> - format.bias()) << fraction_bits<V>;
  const Signed<V> odd = (magnitude >> dropped_bits) & 1;
  const Signed<V> code = (magnitude + odd + (under_half - bias_gap)) >> dropped_bits;
  if constexpr (bias_gap == 0) {
    return code;
  } else {
    // This float's last bit is worth the smallest subnormal, so an addition does the rounding.
    constexpr double anchor = two_to_the(format.lowest_place() + fraction_bits<V>);
    const Signed<V> subnormal = bits_of(reinterpret<V>(magnitude) + anchor) - pattern<V>(anchor);
    const auto is_subnormal = magnitude < pattern<V>(two_to_the(1 - format.bias()));
    return select(is_subnormal, subnormal, min(code, format.overflow_code()));
  }
}

template <DType dtype, Floats V>
LanesOf<NarrowBits<dtype>, V> to_narrow_float(V x) {
  if constexpr (dtype == float16 && std::same_as<Number<V>, float>) {
    if (has_float16_conversion()) return convert_to_float16(x);
  }
  constexpr FloatFormat format = float_format(dtype);
  const Signed<V> magnitude = magnitude_bits(x);
  const Signed<V> code = select(magnitude > pattern<V>(infinity<V>), format.nan_code(),
                                nearest_code<dtype, V>(magnitude));
  const Unsigned<V> sign = (as_unsigned(x) >> (width<V> - format.width())) & format.sign_bit();
  return convert<NarrowBits<dtype>>(as_unsigned(code) | sign);
}

/// The magnitude that a code stands for, in a float with a wider exponent.
template <DType dtype, Floats V>
V magnitude_of_code(Signed<V> code) {
  constexpr FloatFormat format = float_format(dtype);
  constexpr Bits bias_gap = static_cast<Bits>(exponent_bias<V> - format.bias()) << fraction_bits<V>;
  constexpr double anchor = two_to_the(format.lowest_place() + fraction_bits<V>);
  constexpr auto overflow = pattern<V>(format.has_infinity ? infinity<V> : not_a_number<V>);
  const Signed<V> aligned = code << (fraction_bits<V> - format.fraction_bits);
  const V normal =
      reinterpret<V>(select(code < format.overflow_code(), aligned + bias_gap, aligned | overflow));
  const V subnormal = reinterpret<V>(code | pattern<V>(anchor)) - anchor;
  return select(code < format.smallest_normal_code(), subnormal, normal);
}

template <DType dtype, std::floating_point To, Integers Narrow>
LanesOf<To, Narrow> from_narrow_float(Narrow bits) {
  using V = LanesOf<To, Narrow>;
  constexpr FloatFormat format = float_format(dtype);
  if constexpr (format.bias() == float_format(float16).bias() && std::same_as<To, float>) {
    constexpr int missing_bits = float_format(float16).width() - format.width();
    if (has_float16_conversion()) {
      return convert_from_float16(convert<uint16_t>(bits) << missing_bits);
    }
  }
  const Signed<V> wide = convert<Number<Signed<V>>>(bits);
  const V at_the_top = reinterpret<V>(wide << (width<V> - format.width()));
  if constexpr (format.bias() == exponent_bias<V>) {
    return at_the_top;
  } else {
    return flip_sign(magnitude_of_code<dtype, V>(wide & (format.sign_bit() - 1)), at_the_top);
  }
}

}  // namespace strida::math::STRIDA_LANES
