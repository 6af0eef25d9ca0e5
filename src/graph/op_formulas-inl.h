// Joins each row of the operation table to the formula of its name. It is included once for each
// kind of lane, as "math/formulas-inl.h" describes, and after "graph/ops.hpp".

#include "math/formulas-inl.h"

namespace strida::math::STRIDA_LANES {

template <Op op>
struct Formula;

#define OPERATION(name, ...)                                               \
  template <>                                                              \
  struct Formula<Op::name> {                                               \
    static auto of(Numbers auto... operands) { return name(operands...); } \
  };
#include "graph/operation_table.inc"

/// Formulas see a bool as a byte that is 0 or 1.
template <class T>
using LaneNumber = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;

/// The operation whose formula on `LaneNumber<T>` does what `op` does on `T`.
template <class T>
constexpr Op lane_op(Op op) {
  if (!std::same_as<T, bool>) return op;
  switch (op) {
    case Op::add:
    case Op::maximum:
      return Op::logical_or;
    case Op::multiply:
    case Op::minimum:
      return Op::logical_and;
    case Op::bitwise_invert:
      return Op::logical_not;
    default:
      return op;
  }
}

/// `Visitor::visit<lane_op, LaneNumber<T>>(arguments...)`, for a row of the table that is computed
/// in `T`.
template <class Visitor, class T, class... Arguments>
typename Visitor::Result visit_formula(Op op, const Arguments&... arguments) {
  switch (op) {
#define OPERATION(name, arity, domain, ...)                                              \
  case Op::name:                                                                         \
    if constexpr (computes_in(Domain::domain, dtype_of<T>)) {                            \
      return Visitor::template visit<lane_op<T>(Op::name), LaneNumber<T>>(arguments...); \
    }                                                                                    \
    break;
#include "graph/operation_table.inc"
    default:
      break;
  }
  fail<TypeError>("{}: there is no formula for {}", info(op).name, to_string(dtype_of<T>));
}

}  // namespace strida::math::STRIDA_LANES
