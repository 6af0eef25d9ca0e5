#include "array/narrow.hpp"

#include <boost/container/static_vector.hpp>

#include "array/map.hpp"
#include "strida/creation.hpp"

namespace strida {
namespace {

/// This share of `epsilon * |x|` is between half a gap and a gap and a half, on either side of x.
constexpr double share_of_gap = 0.625;

/// Steps in float32 to a number that rounds to the neighbour in `dtype`.
Array step_towards(const Array& from, const Array& to, DType dtype) {
  const double smallest = from_bits(1, dtype).as<double>();
  const Array size = abs(from);
  const Array step = maximum(size * (share_of_gap * epsilon_of(dtype)), smallest);
  const Array shrinks = where(from > 0, to < from, (from < 0) & (to > from));
  const Array moved =
      where(shrinks, where(isinf(from), largest_finite(dtype), size - step), size + step);
  return where((from == to) | isnan(to), to, copysign(moved, where(from == 0, to, from)));
}

}  // namespace

Array apply_narrow(Op op, Operands operands, DType dtype) {
  boost::container::static_vector<Array, 3> arrays;
  boost::container::static_vector<ArrayLike, 3> wide;
  for (const ArrayLike& operand : operands) {
    if (op == Op::where && wide.empty()) {
      wide.push_back(operand);  // the condition
    } else if (operand.array() == nullptr) {
      wide.emplace_back(from_bits(to_bits(operand.scalar(), dtype), dtype));
    } else {
      wide.emplace_back(arrays.emplace_back(astype(*operand.array(), float32)));
    }
  }
  if (op != Op::nextafter) return narrowed(apply(op, {wide.data(), wide.size()}), dtype);
  common_shape("nextafter", operands);
  const CreateOptions options{float32, arrays.front().device()};
  return astype(step_towards(asarray(wide[0], options), asarray(wide[1], options), dtype), dtype);
}

}  // namespace strida
