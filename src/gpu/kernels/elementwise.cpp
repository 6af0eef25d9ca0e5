#include "gpu/kernels/elementwise.hpp"

#include <algorithm>
#include <string>

#include "core/error.hpp"
#include "gpu/kernels/lanes.hpp"

// After the lanes, which it is written in.
#include "graph/op_formulas-inl.h"

namespace strida::gpu {
namespace {

namespace lanes = math::on_gpu;

/// A device's own library has these under the same name. Its other functions come too near 4 ULP,
/// or miss exact results such as log10(1000).
constexpr Op library_ops[] = {Op::acos,  Op::asin, Op::asinh, Op::atan,  Op::atan2, Op::atanh,
                              Op::cos,   Op::cosh, Op::exp,   Op::expm1, Op::hypot, Op::log,
                              Op::log1p, Op::log2, Op::sin,   Op::sinh,  Op::tanh};

bool is_in_library(Op op) {
  return abilities().math_library && std::ranges::count(library_ops, op) > 0;
}

/// For `visit_formula`.
struct Formulas {
  using Result = Value;

  template <Op op, class T>
  static Value visit(const Values& arguments) {
    using Lane = lanes::Lane<T>;
    if constexpr (info(op).arity == 1) {
      return lanes::Formula<op>::of(Lane(arguments[0])).raw;
    } else {
      return lanes::Formula<op>::of(Lane(arguments[0]), Lane(arguments[1])).raw;
    }
  }
};

template <class T>
Value apply_in(Op op, DType result, const Values& arguments) {
  if (op != Op::cast) return lanes::visit_formula<Formulas, T>(op, arguments);
  const lanes::Lane<lanes::LaneNumber<T>> x = arguments[0];
  return visit_dtype(result, [&]<class To>(To) { return lanes::cast<To>(x).raw; });
}

}  // namespace

Value apply(Op op, DType operand, DType result, const Values& arguments) {
  if (op == Op::where) return select(arguments[0], arguments[1], arguments[2]);
  if (op == Op::cast && operand == result) return arguments[0];
  if (is_in_library(op)) return call_math_library(std::string(info(op).name).c_str(), arguments);

  // Formulas take a bool as 0 or 1, and may give it so.
  Values numbers = arguments;
  if (operand == bool_) {
    for (Value& number : numbers) number = convert(number, Type::u32);
  }
  const Value value =
      visit_dtype(operand, [&]<class T>(T) { return apply_in<T>(op, result, numbers); });
  return result == bool_ && value.type() != Type::boolean ? value != 0 : value;
}

}  // namespace strida::gpu
