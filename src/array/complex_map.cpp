// Joins each elementwise function to its complex formula.

#include <cmath>

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "array/map.hpp"
#include "strida/creation.hpp"

namespace strida {
namespace {

/// Whole powers up to this one are products, which are exact for small Gaussian integers.
constexpr double largest_multiplied_power = 100;

bool is_real(const ArrayLike& x) {
  return !is_complex(x.array() != nullptr ? x.array()->dtype() : x.scalar().dtype());
}

Parts split(const ArrayLike& x, const CreateOptions& of_parts) {
  if (x.array() == nullptr) {
    return {full({}, x.scalar().as<double>(), of_parts),
            full({}, x.scalar().imaginary(), of_parts)};
  }
  return {asarray(real(*x.array()), of_parts),
          is_real(x) ? zeros({}, of_parts) : asarray(imag(*x.array()), of_parts)};
}

[[noreturn]] void refuse(Op op, const Parts& z) {
  fail<TypeError>("{}: expected real numbers, got {}", info(op).name,
                  to_string(promote_types(z.real.dtype(), complex64)));
}

Array unary(Op op, const Parts& z) {
  switch (op) {
    case Op::abs:
      return hypot(z.real, z.imag);
    case Op::isfinite:
      return isfinite(z.real) & isfinite(z.imag);
    case Op::isinf:
      return has_infinity(z);
    case Op::isnan:
      return isnan(z.real) | isnan(z.imag);
    case Op::negative:
      return assemble({-z.real, -z.imag});
    case Op::positive:
      return assemble(z);
    case Op::round:
      return assemble({round(z.real), round(z.imag)});
#define FORMULA(name) \
  case Op::name:      \
    return assemble(name(z))
      FORMULA(acos);
      FORMULA(acosh);
      FORMULA(asin);
      FORMULA(asinh);
      FORMULA(atan);
      FORMULA(atanh);
      FORMULA(cos);
      FORMULA(cosh);
      FORMULA(exp);
      FORMULA(expm1);
      FORMULA(log);
      FORMULA(log10);
      FORMULA(log1p);
      FORMULA(log2);
      FORMULA(reciprocal);
      FORMULA(sign);
      FORMULA(sin);
      FORMULA(sinh);
      FORMULA(sqrt);
      FORMULA(square);
      FORMULA(tan);
      FORMULA(tanh);
#undef FORMULA
    default:
      refuse(op, z);
  }
}

Parts power(const Parts& base, const Parts& exponent, const ArrayLike& given) {
  if (given.array() == nullptr && given.scalar().imaginary() == 0) {
    const auto number = given.scalar().as<double>();
    if (number == 0.5) return sqrt(base);
    if (number == std::trunc(number) && std::abs(number) <= largest_multiplied_power) {
      return integer_power(base, static_cast<int>(number));
    }
  }
  return pow(base, exponent);
}

Array binary(Op op, const Parts& a, const Parts& b, Operands given) {
  switch (op) {
    case Op::add:
      return assemble({a.real + b.real, a.imag + b.imag});
    case Op::subtract:
      return assemble({a.real - b.real, a.imag - b.imag});
    case Op::multiply:
      if (is_real(given[0])) return assemble({a.real * b.real, a.real * b.imag});
      return assemble(is_real(given[1]) ? Parts{a.real * b.real, a.imag * b.real} : a * b);
    case Op::divide:
      return assemble(is_real(given[1]) ? Parts{a.real / b.real, a.imag / b.real} : a / b);
    case Op::pow:
      return assemble(power(a, b, given[1]));
    case Op::equal:
      return (a.real == b.real) & (a.imag == b.imag);
    case Op::not_equal:
      return (a.real != b.real) | (a.imag != b.imag);
    default:
      refuse(op, a);
  }
}

/// Sums and scalings treat both parts alike, so they need not take them apart.
std::optional<Array> on_interleaved_parts(Op op, Operands operands, DType dtype) {
  const bool is_sum = op == Op::add || op == Op::subtract;
  const bool is_scaling = op == Op::multiply || op == Op::divide;
  if (!is_sum && !is_scaling) return {};
  const auto suits = [dtype](const ArrayLike& x) {
    return x.array() != nullptr && x.array()->dtype() == dtype && is_stored_run(*x.array());
  };
  const bool number_is_first = op == Op::multiply && operands[0].array() == nullptr;
  const ArrayLike& z = operands[number_is_first ? 1 : 0];
  const ArrayLike& other = operands[number_is_first ? 0 : 1];
  const bool matches = is_sum ? suits(other) : other.array() == nullptr && is_real(other);
  if (!matches || !suits(z)) return {};
  if (is_sum && other.array()->shape() != z.array()->shape()) return {};
  const Array parts = as_parts(*z.array());
  const auto combine_with = [&](const ArrayLike& operand) {
    const ArrayLike real_operands[] = {parts, operand};
    return from_parts(apply(op, real_operands), dtype);
  };
  return is_sum ? combine_with(as_parts(*other.array())) : combine_with(other);
}

}  // namespace

Array apply_complex(Op op, Operands operands, DType dtype, Device device) {
  common_shape(info(op).name, operands);  // so that an error names this function
  if (auto direct = on_interleaved_parts(op, operands, dtype)) return *direct;
  const CreateOptions of_parts{part_dtype(dtype), device};
  const Parts last = split(operands.back(), of_parts);
  if (operands.size() == 1) return unary(op, last);
  const Parts first = split(operands[operands.size() - 2], of_parts);
  if (op != Op::where) return binary(op, first, last, operands);
  const Array condition = astype(*operands[0].array(), bool_, {.copy = false});
  return assemble(
      {where(condition, first.real, last.real), where(condition, first.imag, last.imag)});
}

}  // namespace strida
