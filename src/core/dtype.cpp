#include "core/dtype.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/float_format.hpp"

namespace strida {
namespace {

/// The code nearest to a magnitude, halves to even.
Bits nearest_code(double magnitude, FloatFormat format) {
  if (std::isnan(magnitude)) return format.nan_code();
  if (std::isinf(magnitude)) return format.overflow_code();
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias());
  const double significand = std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent));
  // A normal significand's leading one adds the last 1 to the exponent.
  const Bits below = static_cast<Bits>(exponent + format.bias() - 1) << format.fraction_bits;
  return std::min(below + static_cast<Bits>(significand), format.overflow_code());
}

double magnitude_of_code(Bits code, FloatFormat format) {
  if (code == format.overflow_code() && format.has_infinity) return INFINITY;
  if (code >= format.overflow_code()) return NAN;
  const Bits doublings = std::max<Bits>(code >> format.fraction_bits, 1) - 1;
  const Bits significand = code - (doublings << format.fraction_bits);
  return std::ldexp(significand, format.lowest_place() + static_cast<int>(doublings));
}

}  // namespace

std::string_view to_string(DType dtype) {
  constexpr std::string_view names[] = {
      "bool",     "int8",          "int16",       "int32",     "int64",     "uint8",
      "uint16",   "uint32",        "uint64",      "float32",   "float64",   "float16",
      "bfloat16", "float8_e4m3fn", "float8_e5m2", "complex64", "complex128"};
  return names[static_cast<int>(dtype)];
}

DType promote_types(DType a, DType b) {
  if (a > b) std::swap(a, b);  // now bool < signed < unsigned < float < narrow float < complex
  if (a == bool_ || a == b) return b;
  if (is_complex(b))
    return promote_types(part_dtype(a), part_dtype(b)) == float64 ? complex128 : complex64;
  if (is_narrow_float(b)) {
    // The smallest float that holds both. Those of 16 bits hold every number of 8 bits.
    if (itemsize(a) == 1) return itemsize(b) == 1 ? float16 : b;
    if (is_narrow_float(a)) return itemsize(b) == 1 ? a : float32;
    return promote_types(a, float32);
  }
  if (is_floating(b)) return b == float32 && itemsize(a) <= 2 ? float32 : float64;
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  return b == uint64 ? float64 : signed_of_width(std::max(itemsize(a), 2 * itemsize(b)));
}

Bits to_bits(Scalar value, DType dtype) {
  const double real = value.as<double>();
  if (is_narrow_float(dtype)) {
    const FloatFormat format = float_format(dtype);
    return nearest_code(std::abs(real), format) | (std::signbit(real) ? format.sign_bit() : 0);
  }
  return visit_dtype(dtype, [&]<class T>(T element) {
    using Limits = std::numeric_limits<T>;
    if (!is_integer(dtype) || !is_inexact(value.dtype())) {
      element = value.as<T>();
    } else if (real <= static_cast<double>(Limits::lowest())) {
      element = Limits::lowest();
    } else if (real >= static_cast<double>(Limits::max())) {
      element = Limits::max();
    } else if (!std::isnan(real)) {
      element = value.as<T>();
    }
    Bits bits = 0;
    std::memcpy(&bits, &element, sizeof element);
    return bits;
  });
}

Scalar from_bits(Bits bits, DType dtype) {
  if (is_narrow_float(dtype)) {
    const FloatFormat format = float_format(dtype);
    const double magnitude = magnitude_of_code(bits & (format.sign_bit() - 1), format);
    return (bits & format.sign_bit()) != 0 ? -magnitude : magnitude;
  }
  return visit_dtype(dtype, [&](auto element) {
    std::memcpy(&element, &bits, sizeof element);
    return Scalar(element);
  });
}

Scalar read_element(const void* address, DType dtype) {
  const DType part = part_dtype(dtype);
  const auto read = [&](int place) {
    Bits bits = 0;
    std::memcpy(&bits, static_cast<const char*>(address) + ptrdiff_t{place} * itemsize(part),
                itemsize(part));
    return from_bits(bits, part);
  };
  return is_complex(dtype) ? Scalar(read(0).as<double>(), read(1).as<double>()) : read(0);
}

Scalar lowest_value(DType dtype) {
  if (is_floating(dtype)) return -highest_value(dtype).as<double>();
  return visit_dtype(dtype, []<class T>(T) { return Scalar(std::numeric_limits<T>::lowest()); });
}

Scalar highest_value(DType dtype) {
  if (is_floating(dtype)) {
    const FloatFormat format = float_format(dtype);
    return magnitude_of_code(format.overflow_code() - (format.has_infinity ? 0 : 1), format);
  }
  return visit_dtype(dtype, []<class T>(T) { return Scalar(std::numeric_limits<T>::max()); });
}

bool fits(Scalar integer, DType dtype) {
  if (integer.dtype() == uint64) return dtype == uint64;
  const auto value = integer.as<int64_t>();
  return value < 0 ? value >= lowest_value(dtype).as<int64_t>()
                   : static_cast<uint64_t>(value) <= highest_value(dtype).as<uint64_t>();
}

}  // namespace strida
