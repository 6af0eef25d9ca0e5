#include "strida/limits.hpp"

#include <climits>
#include <cmath>

#include "core/error.hpp"
#include "core/float_format.hpp"

namespace strida {

FloatInfo finfo(DType dtype) {
  if (!is_inexact(dtype)) {
    fail<ValueError>("finfo: expected a float or complex dtype, got {}", to_string(dtype));
  }
  const DType part = part_dtype(dtype);
  const FloatFormat format = float_format(part);
  const auto value_of = [part](Bits code) { return from_bits(code, part).as<double>(); };
  const double eps = std::ldexp(1, -format.fraction_bits);
  const double largest = value_of(format.overflow_code() - 1);
  return {.dtype = part,
          .bits = format.width(),
          .precision = static_cast<int>(-std::log10(eps)),
          .eps = eps,
          .max = largest,
          .min = -largest,
          .smallest_normal = value_of(format.smallest_normal_code()),
          .smallest_subnormal = value_of(1)};
}

IntegerInfo iinfo(DType dtype) {
  if (!is_integer(dtype)) {
    fail<ValueError>("iinfo: expected an integer dtype, got {}", to_string(dtype));
  }
  return {.dtype = dtype,
          .bits = CHAR_BIT * itemsize(dtype),
          .max = highest_value(dtype).as<uint64_t>(),
          .min = lowest_value(dtype).as<int64_t>()};
}

}  // namespace strida
