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
/// overflow early (hypot), or miss exact results such as log10(1000).
constexpr Op library_ops[] = {Op::acos,  Op::asin, Op::asinh, Op::atan, Op::atan2, Op::atanh,
                              Op::cos,   Op::cosh, Op::erf,   Op::exp,  Op::expm1, Op::log,
                              Op::log1p, Op::sin,  Op::sinh,  Op::tanh};

bool is_in_library(Op op) {
  return abilities().math_library && std::ranges::count(library_ops, op) > 0;
}

/// For `visit_formula`.
struct Formulas {
  using Result = Value;

  template <Op op, class T>
  static Value visit(const Values& arguments) {
    const auto with_positions = [&]<size_t... position>(std::index_sequence<position...>) {
      return lanes::Formula<op>::of(lanes::Lane<T>(arguments[position])...).raw;
    };
    return with_positions(std::make_index_sequence<info(op).arity>());
  }
};

template <class T>
Value apply_in(Op op, DType result, const Values& arguments) {
  if (op != Op::cast) return lanes::visit_formula<Formulas, T>(op, arguments);
  const lanes::Lane<lanes::LaneNumber<T>> x = arguments[0];
  return visit_dtype(result, [&]<class To>(To) { return lanes::cast<To>(x).raw; });
}

/// Between a narrow float and `Wide`, either way.
template <class Wide>
Value cast_narrow_float(const Value& x, DType from, DType to) {
  return visit_narrow_float(is_narrow_float(from) ? from : to, [&]<DType narrow>() {
    using Narrow = lanes::Lane<math::NarrowBits<narrow>>;
    if (from == narrow) return lanes::from_narrow_float<narrow, Wide>(Narrow(x)).raw;
    return lanes::to_narrow_float<narrow>(lanes::Lane<Wide>(x)).raw;
  });
}

Value apply_to_narrow_float(Op op, DType operand, DType result, const Value& x) {
  if (op == Op::cast && (operand == float32 || result == float32)) {
    return cast_narrow_float<float>(x, operand, result);
  }
  if (op == Op::cast && (operand == float64 || result == float64)) {
    return cast_narrow_float<double>(x, operand, result);
  }
  fail<TypeError>("{}: there is no formula from {} to {}", info(op).name, to_string(operand),
                  to_string(result));
}

}  // namespace

Value apply(Op op, DType operand, DType result, const Values& arguments) {
  if (op == Op::where) return select(arguments[0], arguments[1], arguments[2]);
  if (op == Op::cast && operand == result) return arguments[0];
  if (is_narrow_float(operand) || is_narrow_float(result)) {
    return apply_to_narrow_float(op, operand, result, arguments[0]);
  }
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

Values random_bits(const Values& places, const Value& key) {
  using Lane = lanes::Lane<int64_t>;
  Values bits;
  for (size_t i = 0; i + 1 < places.size(); i += 2) {
    for (const Lane& lane : lanes::random_bits_of_pair<Lane>(places[i], places[i + 1], key)) {
      bits.push_back(lane.raw);
    }
  }
  if (bits.size() < places.size()) bits.push_back(lanes::random_bits<Lane>(places.back(), key).raw);
  return bits;
}

}  // namespace strida::gpu
