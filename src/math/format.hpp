#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "core/float_format.hpp"

// Facts about the types of numbers, and the names by which formulas speak of lane types.

namespace strida::math {

template <size_t bytes>
using UnsignedOfWidth = std::conditional_t<
    bytes == 1, uint8_t,
    std::conditional_t<bytes == 2, uint16_t, std::conditional_t<bytes == 4, uint32_t, uint64_t>>>;
template <size_t bytes>
using SignedOfWidth = std::make_signed_t<UnsignedOfWidth<bytes>>;
/// What holds a narrow float.
template <DType dtype>
using NarrowBits = UnsignedOfWidth<itemsize(dtype)>;

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// What each lane of `V` holds.
template <class V>
using Number = typename V::Number;
/// What a comparison of two `V` gives. Lanes of one width share it.
template <class V>
using MaskOf = typename V::Mask;
/// As many lanes as `V` has, of `T`.
template <class T, class V>
using LanesOf = typename V::template With<T>;
template <class V>
using Signed = LanesOf<SignedOfWidth<sizeof(Number<V>)>, V>;
template <class V>
using Unsigned = LanesOf<UnsignedOfWidth<sizeof(Number<V>)>, V>;
/// A parameter that takes a `V` or a plain number.
template <class V>
using Like = std::type_identity_t<V>;

template <class V>
concept Numbers = Arithmetic<Number<V>>;
template <class V>
concept Floats = Numbers<V> && std::floating_point<Number<V>>;
template <class V>
concept Integers = Numbers<V> && std::integral<Number<V>>;

template <class V>
using Limits = std::numeric_limits<Number<V>>;
template <class V>
inline constexpr int width = 8 * sizeof(Number<V>);
template <Floats V>
inline constexpr int fraction_bits = Limits<V>::digits - 1;
template <Floats V>
inline constexpr int exponent_bias = Limits<V>::max_exponent - 1;
template <Floats V>
inline constexpr Number<V> infinity = Limits<V>::infinity();
template <Floats V>
inline constexpr Number<V> not_a_number = Limits<V>::quiet_NaN();

/// The bits of `number` as a float of `V`.
template <Floats V>
constexpr auto pattern(double number) {
  return std::bit_cast<Number<Signed<V>>>(static_cast<Number<V>>(number));
}

consteval double two_to_the(int exponent) {
  double power = 1;
  for (; exponent > 0; --exponent) power *= 2;
  for (; exponent < 0; ++exponent) power /= 2;
  return power;
}

template <std::floating_point T>
constexpr auto by_precision(auto for_float32, auto for_float64) {
  if constexpr (std::same_as<T, float>) {
    return for_float32;
  } else {
    return for_float64;
  }
}

}  // namespace strida::math
