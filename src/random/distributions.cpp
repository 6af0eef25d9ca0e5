// Each distribution, as an elementwise function of the stream's bits.

#include <cmath>

#include "array/map.hpp"
#include "core/error.hpp"
#include "core/float_format.hpp"
#include "random/parameters.hpp"
#include "random/places.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"

namespace strida::random {
namespace {

DType computing_dtype(DType dtype) { return is_narrow_float(dtype) ? float32 : dtype; }

Array as_dtype(const Array& x, DType dtype) { return astype(x, dtype, {.copy = false}); }

/// Multiples of half the dtype's epsilon below 1, all of which it holds exactly.
Array unit_floats(const Places& places, DType dtype) {
  const int digits = float_format(dtype).fraction_bits + 1;
  const Array bits = as_dtype(places.bits(), dtype == float64 ? int64 : int32);
  const Array whole = bits & ((int64_t{1} << digits) - 1);
  return as_dtype(as_dtype(whole, computing_dtype(dtype)) * std::ldexp(1, -digits), dtype);
}

Array normal_floats(const Places& places, DType dtype) {
  const Array bits = as_dtype(places.bits(), dtype);
  const ArrayLike operand(bits);
  return apply(Op::normal_from_bits, {&operand, 1});
}

/// An integer parameter modulo 2^64.
Array wrapped(const ArrayLike& bound, Device device) {
  if (bound.array() != nullptr) return as_dtype(*bound.array(), int64);
  return full({}, bound.scalar().as<int64_t>(), {int64, device});
}

void check_integer_range(const ArrayLike& low, const ArrayLike& high,
                         const IntegerOptions& options) {
  const DType dtype = options.dtype;
  for (const DType given : {dtype, parameter_dtype(low), parameter_dtype(high)}) {
    if (is_inexact(given)) {
      fail<TypeError>("integers: expected integers or bool, got {}", to_string(given));
    }
  }
  if (!(options.endpoint ? is_at_most(low, high) : is_below(low, high))) {
    fail<ValueError>("integers: expected low {} high, got {} and {}", options.endpoint ? "<=" : "<",
                     describe(low), describe(high));
  }
  const bool may_exceed = !options.endpoint && dtype != uint64;
  const uint64_t highest = highest_value(dtype).as<uint64_t>() + (may_exceed ? 1 : 0);
  if (!is_at_most(lowest_value(dtype), low) || !is_at_most(high, highest)) {
    fail<ValueError>("integers: expected a range that {} holds, got {} to {}", to_string(dtype),
                     describe(low), describe(high));
  }
}

}  // namespace

Array Generator::random(const DrawOptions& options) const {
  const DType dtype = float_dtype("random", *this, options.dtype);
  return unit_floats({*this, draw_shape("random", *this, options.size)}, dtype);
}

Array Generator::uniform(const ArrayLike& low, const ArrayLike& high,
                         const DrawOptions& options) const {
  const DType dtype = float_dtype("uniform", *this, options.dtype);
  const Shape shape = draw_shape("uniform", *this, options.size, {low, high});
  if (!is_below(-INFINITY, low) || !is_at_most(low, high) || !is_below(high, INFINITY)) {
    fail<ValueError>("uniform: expected finite bounds with low <= high, got {} and {}",
                     describe(low), describe(high));
  }
  const CreateOptions computed{computing_dtype(dtype), device_};
  // In halves, since the width may overflow.
  const Array start = asarray(low, computed) * 0.5;
  const Array width = asarray(high, computed) * 0.5 - start;
  return as_dtype((start + width * unit_floats({*this, shape}, start.dtype())) * 2, dtype);
}

Array Generator::standard_normal(const DrawOptions& options) const {
  const DType dtype = float_dtype("standard_normal", *this, options.dtype);
  const Shape shape = draw_shape("standard_normal", *this, options.size);
  return as_dtype(normal_floats({*this, shape}, computing_dtype(dtype)), dtype);
}

Array Generator::normal(const ArrayLike& loc, const ArrayLike& scale,
                        const DrawOptions& options) const {
  const DType dtype = float_dtype("normal", *this, options.dtype);
  const Shape shape = draw_shape("normal", *this, options.size, {loc, scale});
  if (!is_at_most(0, scale)) {
    fail<ValueError>("normal: expected a scale of at least 0, got {}", describe(scale));
  }
  const CreateOptions computed{computing_dtype(dtype), device_};
  const Array standard = normal_floats({*this, shape}, computing_dtype(dtype));
  return as_dtype(asarray(loc, computed) + asarray(scale, computed) * standard, dtype);
}

Array Generator::integers(const ArrayLike& low, const ArrayLike& high,
                          const IntegerOptions& options) const {
  const Shape shape = draw_shape("integers", *this, options.size, {low, high});
  check_integer_range(low, high, options);
  const Array first = wrapped(low, device_);
  const Array last = wrapped(high, device_) - (options.endpoint ? 0 : 1);
  return as_dtype(first + Places(*this, shape).up_to(last - first), options.dtype);
}

}  // namespace strida::random
