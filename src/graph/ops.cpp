#include "graph/ops.hpp"

namespace strida {

std::string_view to_string(Reduction reduction) {
  constexpr std::string_view names[] = {"sum", "prod", "min", "max", "argmin", "argmax"};
  return names[static_cast<int>(reduction)];
}

Op combining_op(Reduction reduction) {
  constexpr Op ops[] = {Op::add, Op::multiply, Op::minimum, Op::maximum, Op::minimum, Op::maximum};
  return ops[static_cast<int>(reduction)];
}

Scalar identity_of(Reduction reduction, DType dtype) {
  if (reduction == Reduction::sum) return 0;
  if (reduction == Reduction::prod) return 1;
  return combining_op(reduction) == Op::minimum ? highest_value(dtype) : lowest_value(dtype);
}

}  // namespace strida
