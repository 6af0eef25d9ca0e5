#pragma once

#include <cstdint>
#include <type_traits>

#include "strida/dtype.hpp"

namespace strida {

/// The dtypes that back ends compute in. They only move and cast a narrow float, and they see a
/// complex array as the real array of its parts.
inline constexpr DType native_dtypes[] = {bool_,  int8,   int16,  int32,   int64,  uint8,
                                          uint16, uint32, uint64, float32, float64};

/// Calls `visitor(T{})` with the C++ type that holds a native dtype.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    case bool_:
      return visitor(bool{});
    case int8:
      return visitor(int8_t{});
    case int16:
      return visitor(int16_t{});
    case int32:
      return visitor(int32_t{});
    case int64:
      return visitor(int64_t{});
    case uint8:
      return visitor(uint8_t{});
    case uint16:
      return visitor(uint16_t{});
    case uint32:
      return visitor(uint32_t{});
    case uint64:
      return visitor(uint64_t{});
    case float32:
      return visitor(float{});
    default:
      break;
  }
  return visitor(double{});
}

/// Calls `visitor(T{})` with the unsigned type of `bytes` bytes, for code that only moves data.
template <class Visitor>
decltype(auto) visit_width(int bytes, Visitor&& visitor) {
  if (bytes == 1) return visitor(uint8_t{});
  if (bytes == 2) return visitor(uint16_t{});
  if (bytes == 4) return visitor(uint32_t{});
  return visitor(uint64_t{});
}

constexpr DType signed_of_width(int bytes) {
  return bytes == 1 ? int8 : bytes == 2 ? int16 : bytes == 4 ? int32 : int64;
}
constexpr DType unsigned_of_width(int bytes) {
  return bytes == 1 ? uint8 : bytes == 2 ? uint16 : bytes == 4 ? uint32 : uint64;
}

/// One real element as it lies in memory, in the low bytes; the rest are zero.
using Bits = uint64_t;

/// Converts as `astype` does: integers wrap, floats saturate, NaN gives 0.
Bits to_bits(Scalar value, DType dtype);
Scalar from_bits(Bits bits, DType dtype);
/// The element of any dtype at a host address.
Scalar read_element(const void* address, DType dtype);

/// The ends of the dtype's order: infinities for the floats that have them.
Scalar lowest_value(DType dtype);
Scalar highest_value(DType dtype);

/// Whether an integer dtype holds this integer exactly.
bool fits(Scalar integer, DType dtype);

}  // namespace strida
