#include "strida/numeric.hpp"

#include <cmath>
#include <limits>

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "array/map.hpp"
#include "array/narrow.hpp"
#include "strida/creation.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// In integer arithmetic, since a float does not hold every 64-bit integer.
Array round_integers(const Array& x, int64_t zeros) {
  const bool is_unsigned = is_unsigned_integer(x.dtype());
  const int most_zeros = is_unsigned ? std::numeric_limits<uint64_t>::digits10
                                     : std::numeric_limits<int64_t>::digits10;
  if (zeros > most_zeros) return zeros_like(x);
  uint64_t unit = 1;
  for (; zeros > 0; --zeros) unit *= 10;
  const Array wide = astype(x, is_unsigned ? uint64 : int64);
  const Array units = floor_divide(wide, unit);
  const Array goes_up = wide - units * unit + (units & 1) > unit / 2;
  return astype((units + goes_up) * unit, x.dtype());
}

Array round_floats(const Array& x, int decimals) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  if (decimals < 0) {
    const Array units = round(x / scale);
    return where(isfinite(x), where(units == 0, units, units * scale), x);
  }
  // From 1 / epsilon on, every float is whole already.
  const Array scaled = x * scale;
  return where(abs(scaled) < 1 / epsilon_of(x.dtype()), round(scaled) / scale, x);
}

Array slice_along(const Array& x, int axis, const Slice& slice) {
  std::vector<Index> indices(axis, Slice{});
  indices.emplace_back(slice);
  return x.get(indices);
}

/// What `diff` joins to one end of `x`.
Array end_piece(const Array& x, int axis, const ArrayLike& given) {
  if (given.array() != nullptr && given.array()->ndim() > 0) return *given.array();
  Shape shape = x.shape();
  shape[axis] = 1;
  if (given.array() != nullptr) return broadcast_to(*given.array(), shape);
  const ArrayLike operands[] = {x, given};
  return full(shape, given.scalar(), {result_type(operands), x.device()});
}

}  // namespace

Array round(const Array& x, int decimals) {
  if (decimals == 0 || (decimals > 0 && !is_inexact(x.dtype()))) return round(x);
  if (!is_inexact(x.dtype())) return round_integers(x, -int64_t{decimals});
  return on_each_part(x, [&](const Array& part) {
    return narrowed(round_floats(widened(part), decimals), part.dtype());
  });
}

Array isclose(const ArrayLike& a, const ArrayLike& b, const CloseOptions& options) {
  const ArrayLike operands[] = {a, b,
                                0.0};  // the float keeps a difference of integers from wrapping
  const CreateOptions common{result_type(operands), first_array("isclose", operands).device()};
  common_shape("isclose", operands);
  const Array x = widened(asarray(a, common));
  const Array y = widened(asarray(b, common));
  const Array is_close =
      ((abs(x - y) <= options.atol + options.rtol * abs(y)) & isfinite(y)) | (x == y);
  return options.equal_nan ? is_close | (isnan(x) & isnan(y)) : is_close;
}

bool allclose(const ArrayLike& a, const ArrayLike& b, const CloseOptions& options) {
  return all(isclose(a, b, options)).item<bool>();
}

bool array_equal(const Array& a, const Array& b, const EqualOptions& options) {
  require_same_device("array_equal", a, b);
  if (a.shape() != b.shape()) return false;
  return all(options.equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b).item<bool>();
}

Array nan_to_num(const Array& x, const NanToNumOptions& options) {
  if (!is_inexact(x.dtype())) return copy(x);
  const double largest = largest_finite(part_dtype(x.dtype()));
  return on_each_part(x, [&](const Array& part) {
    Array result = where(isnan(part), options.nan, part);
    result = where(part > largest, options.posinf.value_or(largest), result);
    return where(part < -largest, options.neginf.value_or(-largest), result);
  });
}

Array count_nonzero(const Array& x, const ReduceOptions& options) {
  const int64_t count =
      permuted(x.shape(), checked_axes("count_nonzero", options.axis, x.ndim())).product();
  const DType counter = count <= INT32_MAX ? int32 : int64;  // twice as many fit in a register
  return astype(sum(astype(x, bool_), {options.axis, counter, options.keepdims}), int64,
                {.copy = false});
}

Array diff(const Array& x, const DiffOptions& options) {
  if (options.n < 0) fail<ValueError>("diff: expected an order of at least 0, got {}", options.n);
  const int axis = checked_axis("diff", options.axis, x.ndim());
  std::vector<Array> pieces = {x};
  if (options.prepend) pieces.insert(pieces.begin(), end_piece(x, axis, *options.prepend));
  if (options.append) pieces.push_back(end_piece(x, axis, *options.append));
  Array result = pieces.size() == 1 ? astype(x, x.dtype()) : concat(pieces, {axis});
  for (int64_t order = 0; order < options.n && result.shape(axis) > 0; ++order) {
    const Array later = slice_along(result, axis, {.start = 1});
    const Array earlier = slice_along(result, axis, {.stop = -1});
    result = result.dtype() == bool_ ? later != earlier : later - earlier;
  }
  return result;
}

}  // namespace strida
