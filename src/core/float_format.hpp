#pragma once

#include "core/dtype.hpp"

namespace strida {

/// A float is a sign bit, then an exponent, then a fraction. Its "code" is all but the sign, and
/// codes are ordered as magnitudes are.
struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  bool has_infinity = true;  ///< Without one, only the last code is NaN, and overflow gives it.

  constexpr int width() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  /// The power of two of the smallest subnormal.
  constexpr int lowest_place() const { return 1 - bias() - fraction_bits; }

  constexpr Bits sign_bit() const { return Bits{1} << (width() - 1); }
  constexpr Bits smallest_normal_code() const { return Bits{1} << fraction_bits; }
  /// The first code that is not finite.
  constexpr Bits overflow_code() const {
    return sign_bit() - (has_infinity ? smallest_normal_code() : 1);
  }
  constexpr Bits nan_code() const { return overflow_code() | smallest_normal_code() / 2; }
};

/// Of a real float.
constexpr FloatFormat float_format(DType dtype) {
  switch (dtype) {
    case float8_e4m3fn:
      return {.exponent_bits = 4, .fraction_bits = 3, .has_infinity = false};
    case float8_e5m2:
      return {.exponent_bits = 5, .fraction_bits = 2};
    case float16:
      return {.exponent_bits = 5, .fraction_bits = 10};
    case bfloat16:
      return {.exponent_bits = 8, .fraction_bits = 7};
    case float32:
      return {.exponent_bits = 8, .fraction_bits = 23};
    default:
      return {.exponent_bits = 11, .fraction_bits = 52};
  }
}

/// Calls `visitor.operator()<dtype>()` for a narrow float.
template <class Visitor>
decltype(auto) visit_narrow_float(DType dtype, Visitor&& visitor) {
  if (dtype == float16) return visitor.template operator()<float16>();
  if (dtype == bfloat16) return visitor.template operator()<bfloat16>();
  if (dtype == float8_e4m3fn) return visitor.template operator()<float8_e4m3fn>();
  return visitor.template operator()<float8_e5m2>();
}

}  // namespace strida
