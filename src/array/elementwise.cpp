#include "strida/elementwise.hpp"

#include <algorithm>
#include <cmath>

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "array/map.hpp"
#include "strida/creation.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

using Inputs = boost::container::small_vector<Input, 3>;

/// NumPy 2's rule: a plain number counts only when it is of a higher kind than every array.
DType promote(Operands operands, Device device) {
  DType strong = bool_;
  DType weak = bool_;
  for (const ArrayLike& operand : operands) {
    if (operand.array() != nullptr) {
      const DType own = operand.array()->dtype();
      strong = strong == bool_ || strong == own ? own : promote_types(strong, own);
    } else {
      weak = std::max(weak, operand.scalar().dtype());
    }
  }
  if (is_inexact(weak) && !is_inexact(strong)) return available_dtype(weak, device);
  if (is_complex(weak)) return promote_types(strong, complex64);
  return available_dtype(strong == bool_ ? weak : strong, device);
}

DType computing_dtype(Op op, Operands operands, Device device) {
  const Domain domain = info(op).domain;
  if (domain == Domain::logical) return bool_;
  const DType common = promote(operands, device);
  if (is_complex(common) || computes_in(domain, common)) return common;
  if (domain == Domain::real && itemsize(common) <= 2) return promote_types(common, float16);
  if (domain == Domain::real || domain == Domain::quotient) return default_float(device);
  if (common == bool_ && domain != Domain::signable) return int8;
  fail<TypeError>("{}: expected {}, got {}", info(op).name,
                  domain == Domain::signable ? "integers or floats" : "integers or bool",
                  to_string(common));
}

/// The order of the axes in memory, when all the operands that are not broadcast agree on one other
/// than C order. The result then takes it too, so `x.T + 1` transposes nothing.
std::optional<Dims> shared_order(const Inputs& inputs, int64_t size) {
  std::optional<Dims> order;
  for (const Input& input : inputs) {
    if (input.array == nullptr || input.array->size() != size) continue;
    if (is_contiguous(input.layout)) return {};
    if (distinct_size(input.layout) != size) continue;
    Dims own = axes_by_stride(input.layout.strides);
    if (order && *order != own) return {};
    order = std::move(own);
  }
  return order;
}

/// Records `op` of operands that are cast to `dtype`, but for the condition of `where`.
Array record_map(Op op, Operands operands, DType dtype, DType result, Device device) {
  const std::string_view function = info(op).name;
  const Shape shape = common_shape(function, operands);
  boost::container::small_vector<Array, 3> casts;
  Inputs inputs;
  for (const ArrayLike& operand : operands) {
    const DType wanted = op == Op::where && inputs.empty() ? bool_ : dtype;
    const Array* array = operand.array();
    if (array == nullptr) {
      inputs.emplace_back(checked_bits(function, operand.scalar(), wanted), wanted, shape);
      continue;
    }
    if (array->dtype() != wanted) array = &casts.emplace_back(astype(*array, wanted));
    if (array->shape() == shape) {
      inputs.emplace_back(*array);
    } else {
      inputs.emplace_back(*array, *broadcast(Handle::layout(*array), shape));
    }
  }
  const auto record_as = [&](const Shape& stored) {
    NodeRef node = make_node(Node::Kind::map, result, device, stored);
    node->op = op;
    return record_array(std::move(node), {inputs.data(), inputs.size()});
  };
  const std::optional<Dims> order =
      shape.size() > 1 ? shared_order(inputs, shape.product()) : std::nullopt;
  if (!order) return record_as(shape);
  for (Input& input : inputs) input.layout = permuted(input.layout, *order);
  return permute_dims(record_as(permuted(shape, *order)), inverse_permutation(*order));
}

Array apply(Op op, const ArrayLike& a, const ArrayLike& b) {
  const ArrayLike operands[] = {a, b};
  return apply(op, operands);
}

/// Compares integers that no one dtype holds, as NumPy does: exactly.
std::optional<Array> compare_across_ranges(Op op, const ArrayLike& a, const ArrayLike& b) {
  const auto dtype = [](const ArrayLike& x) {
    return x.array() ? x.array()->dtype() : x.scalar().dtype();
  };
  if (!is_integer(dtype(a)) || !is_integer(dtype(b))) return {};
  const auto outcome = [op](bool first_is_less) {
    const bool wants_less = op == Op::less || op == Op::less_equal;
    return op == Op::not_equal || (op != Op::equal && wants_less == first_is_less);
  };
  if (a.array() == nullptr || b.array() == nullptr) {
    const Array& array = *(a.array() ? a : b).array();
    const Scalar number = (a.array() ? b : a).scalar();
    if (fits(number, array.dtype())) return {};
    return full_like(array, outcome((number.as<double>() > 0) == (a.array() != nullptr)), {bool_});
  }
  if (promote_types(dtype(a), dtype(b)) != float64) return {};
  const bool first_is_signed = is_signed_integer(dtype(a));
  const Array as_unsigned = apply(op, astype(*a.array(), uint64), astype(*b.array(), uint64));
  return where(less(first_is_signed ? a : b, 0), outcome(first_is_signed), as_unsigned);
}

/// A small constant power as products, which is both faster and the same fused or not.
std::optional<Array> power_by_products(const Array& x, Scalar exponent, DType dtype) {
  const double power = exponent.as<double>();
  if (power < 0 && !is_floating(dtype)) {
    fail<ValueError>("pow: expected a power of at least 0 for integers, got {}", power);
  }
  if (power != 1 && power != 2 && power != 3 && power != 4 && power != -1 && power != 0.5)
    return {};
  const Array base = astype(x, dtype, {.copy = power == 1});
  if (power == 1) return base;
  if (power == -1) return reciprocal(base);
  // Unlike sqrt, pow gives +0 for -0 and +inf for -inf.
  if (power == 0.5) return where(base == -INFINITY, INFINITY, abs(sqrt(base)));
  return power == 2 ? square(base) : power == 3 ? square(base) * base : square(square(base));
}

/// `op` of operands that are promoted to `dtype`.
Array apply_in(DType dtype, Op op, Operands operands, Device device) {
  if (is_narrow_float(dtype)) return apply_narrow(op, operands, dtype);
  if (is_complex(dtype)) return apply_complex(op, operands, dtype, device);
  if (op == Op::pow && operands[1].array() == nullptr) {
    if (auto product = power_by_products(*operands[0].array(), operands[1].scalar(), dtype))
      return *product;
  }
  const bool gives_bool = info(op).result == OpInfo::Result::boolean;
  return record_map(op, operands, dtype, gives_bool ? bool_ : dtype, device);
}

Array cast_complex(const Array& x, DType dtype) {
  if (dtype == bool_) return x != 0;
  if (!is_complex(dtype)) {
    fail<TypeError>(
        "astype: expected a complex dtype or bool for {}, got {}; take real(x) or abs(x)",
        to_string(x.dtype()), to_string(dtype));
  }
  const auto cast = [&](const Array& part) {
    return astype(part, part_dtype(dtype), {.copy = false});
  };
  return assemble({cast(real(x)), cast(imag(x))});
}

/// Back ends cast a narrow float only to and from float32 and float64.
bool needs_float32_between(DType from, DType to) {
  const auto is_wide = [](DType dtype) { return dtype == float32 || dtype == float64; };
  return from != to && (is_narrow_float(from) || is_narrow_float(to)) && !is_wide(from) &&
         !is_wide(to);
}

}  // namespace

const Array& first_array(std::string_view function, Operands operands) {
  const auto found = std::ranges::find_if(operands, &ArrayLike::array);
  if (found == operands.end())
    fail<TypeError>("{}: expected at least one array, got only numbers", function);
  for (const ArrayLike& operand : operands) {
    if (operand.array() != nullptr)
      require_same_device(function, *found->array(), *operand.array());
  }
  return *found->array();
}

Shape common_shape(std::string_view function, Operands operands) {
  Shape shape;
  for (const ArrayLike& operand : operands) {
    if (operand.array() == nullptr) continue;
    const Shape& own = operand.array()->shape();
    if (shape.empty()) {
      shape = own;
    } else if (own != shape) {
      shape = broadcast_pair(function, shape, own);
    }
  }
  return shape;
}

Array apply(Op op, Operands operands) {
  const OpInfo& row = info(op);
  const Array& model = first_array(row.name, operands);
  if (op == Op::where)
    return apply_in(promote(operands.subspan(1), model.device()), op, operands, model.device());
  if (row.domain == Domain::rounding && !is_inexact(model.dtype()))
    return astype(model, model.dtype());
  if (row.result == OpInfo::Result::boolean && row.arity == 2) {
    if (auto exact = compare_across_ranges(op, operands[0], operands[1])) return *exact;
  }
  return apply_in(computing_dtype(op, operands, model.device()), op, operands, model.device());
}

#define UNARY(name, ...)                   \
  Array name(const Array& x) {             \
    const ArrayLike operand(x);            \
    return apply(Op::name, {&operand, 1}); \
  }
#define BINARY(name, ...) \
  Array name(const ArrayLike& a, const ArrayLike& b) { return apply(Op::name, a, b); }
#include "graph/elementwise_table.inc"

Array where(const Array& condition, const ArrayLike& a, const ArrayLike& b) {
  const ArrayLike operands[] = {condition, a, b};
  return apply(Op::where, operands);
}

Array clip(const Array& x, const ClipOptions& options) {
  require_real("clip", x);
  // A number beyond an integer dtype's range on the open side bounds nothing.
  const auto binds = [&](const std::optional<ArrayLike>& bound, double side) {
    if (!bound || bound->array() != nullptr) return bound.has_value();
    const Scalar number = bound->scalar();
    return !is_integer(x.dtype()) || !is_integer(number.dtype()) || fits(number, x.dtype()) ||
           number.as<double>() * side < 0;
  };
  const Array raised = binds(options.min, -1) ? maximum(x, *options.min) : astype(x, x.dtype());
  const Array clipped = binds(options.max, 1) ? minimum(raised, *options.max) : raised;
  // The dtype of `x` cannot hold a bound of a higher kind.
  const auto outranks = [&](const std::optional<ArrayLike>& bound) {
    if (!bound || is_inexact(x.dtype())) return false;
    const Array* array = bound->array();
    return x.dtype() == bool_ ||
           is_inexact(array != nullptr ? array->dtype() : bound->scalar().dtype());
  };
  if (outranks(options.min) || outranks(options.max)) return clipped;
  return astype(clipped, x.dtype(), {.copy = false});
}

Array astype(const Array& x, DType dtype, const CastOptions& options) {
  if (dtype == x.dtype() && !options.copy) return x;
  if (is_complex(x.dtype()) || is_complex(dtype)) return cast_complex(x, dtype);
  if (needs_float32_between(x.dtype(), dtype)) return astype(astype(x, float32), dtype);
  const ArrayLike operand(x);
  return record_map(Op::cast, {&operand, 1}, x.dtype(), dtype, x.device());
}

DType result_type(Operands operands) {
  const auto found = std::ranges::find_if(operands, &ArrayLike::array);
  return promote(operands, found != operands.end() ? found->array()->device() : default_device());
}

}  // namespace strida
